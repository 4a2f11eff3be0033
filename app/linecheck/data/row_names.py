"""How sentences name rows, so that the reader can find them in their own file or frame."""

import re

from linecheck.arrays import Ints
from linecheck.data.cells import read_date, read_number
from linecheck.data.column import Category
from linecheck.data.content import Coded, Content, Typed
from linecheck.prose import listing, row_name

LETTER = re.compile(r"[^\W\d_]")
# Labels take more room in a sentence than numbers do.
MOST_LABELLED, MOST_NUMBERED = 3, 5


def name_rows(rows: Ints, labels: list[str], source_rows: Ints | None, is_index: bool) -> str:
    """`labels` are those of the first few rows, if any, and `is_index` says that they are a frame's index."""
    shown = rows[: len(labels) or MOST_NUMBERED]
    noun = "row" if len(rows) == 1 else "rows"
    if source_rows is not None:
        names = [str(number) for number in source_rows[shown]]
        lead, names = noun, [f"{name} ({text})" for name, text in zip(names, labels, strict=False)] or names
    elif labels and is_index and not _are_words(labels):
        # To someone with a frame, "index 2" would mean the label 2.
        lead = f"the {noun} labelled"
        names = [f"{text} (position {row})" for text, row in zip(labels, shown, strict=True)]
    elif labels:
        lead, names = f"the {noun}", [f"{text} (index {row})" for text, row in zip(labels, shown, strict=True)]
    elif len(rows) == 1:
        lead, names = "the row at", [row_name(int(rows[0]))]
    else:
        lead, names = "the rows at 0-based indices", [str(row) for row in shown]
    more = [f"{len(rows) - len(names):,} more"] if len(rows) > len(names) else []
    return f"{lead} {listing(names + more, most=MOST_NUMBERED + 1)}"


def holds_names(content: Content) -> bool:
    """Whether every cell is a different piece of text, and not a number or a date."""
    if isinstance(column := content.column if isinstance(content, Typed) else content, Category):
        content = column.texts()
    if isinstance(content, Coded):
        content = content.values if len(content.values) == len(content) else [None]
    if not isinstance(content, list | tuple) or not all(isinstance(cell, str) for cell in content):
        return False
    return _are_words([cell.strip() for cell in content[:100]]) and len(set(content)) == len(content)


def _are_words(texts: list[str]) -> bool:
    return all(LETTER.search(text) and read_number(text) is None and read_date(text) is None for text in texts)
