"""The manual's pages and the examples in them."""

import re

from tests.support import ROOT

PAGES = ["README.md", "CHANGELOG.md", *sorted(f"docs/{path.name}" for path in (ROOT / "docs").glob("*.md"))]


def text_of(page):
    return (ROOT / page).read_text(encoding="utf-8")


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", text_of(page), re.DOTALL | re.MULTILINE)


def commands(page):
    """Each shell command, with what the page shows that it prints."""
    pattern = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)
    return [example for block in blocks(page, "console") for example in pattern.findall(block)]


def like_a_clone(folder):
    """Lets examples read the manual's data files as they would from the root, and write elsewhere."""
    (folder / "docs").symlink_to(ROOT / "docs")
    return folder
