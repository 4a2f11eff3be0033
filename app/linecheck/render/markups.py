"""A regression table as text, Markdown, LaTeX and HTML. In each, a name stays text whatever it holds."""

import re
from itertools import pairwise

from markupsafe import Markup

from linecheck.prose import printable
from linecheck.render.display import wrapped
from linecheck.render.text import aligned
from linecheck.schemas.regression_table import RegressionTable, TableRow

# An underscore inside a word marks nothing, and most column names have one.
MARKDOWN_MARKS = re.compile(r"[\\`*\[\]<>|~^$&@!#{}]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.")
LATEX_MARKS = str.maketrans(
    {mark: f"\\{mark}" for mark in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "²": r"\textsuperscript{2}", "…": r"\ldots{}", "`": r"\`{}"}
    # At the start of a line, these would be read as arguments of the line break before them.
    | {"[": "{[}", "]": "{]}", "*": "{*}"}
)
MINUS = re.compile(r"(?<![\w)])-(?=\d)")
RULE = "1px solid black"


def text(table: RegressionTable) -> str:
    lines = aligned([list(map(printable, row)) for row in _grid(table)])
    rule, first_of_fit = "-" * max(map(len, lines)), 1 + sum(row.kind != "fit" for row in table.rows)
    notes = [wrapped(note.message, "Note: ") for note in table.notes]
    body = [lines[0], rule, *lines[1:first_of_fit], rule, *lines[first_of_fit:], rule]
    return "\n".join([*body, *map(wrapped, table.footnotes), *notes, ""])


def markdown(table: RegressionTable) -> str:
    def escaped(words: str) -> str:
        return MARKDOWN_MARKS.sub(r"\\\g<0>", printable(words))

    rows = [["", *map(escaped, table.headings)]]
    rows += [[escaped(row.label), *(map(escaped, row.cells) if row.kind == "fit" else row.cells)] for row in table.rows]
    first, *widths = (max(3, *map(len, column)) for column in zip(*rows, strict=True))
    rows.insert(1, [":" + "-" * (first - 1), *("-" * (width - 1) + ":" for width in widths)])
    lines = [f"| {' | '.join([label.ljust(first), *map(str.rjust, cells, widths)])} |" for label, *cells in rows]
    return "\n".join([*lines, "", escaped(" ".join(table.footnotes)), ""])


def latex(table: RegressionTable) -> str:
    def escaped(words: str) -> str:
        return printable(words).translate(LATEX_MARKS).replace("--", "-{}-")

    def line(label: str, cells: list[str]) -> str:
        return " & ".join([escaped(label), *(MINUS.sub("$-$", escaped(cell)) for cell in cells)]) + r" \\"

    lines = [r"\begin{table}", r"\centering", rf"\begin{{tabular}}{{l{'c' * len(table.headings)}}}", r"\toprule"]
    lines.append(" & ".join(["", *map(escaped, table.headings)]) + r" \\")
    for row, is_ruled in _with_rules(table):
        lines += [r"\midrule", line(row.label, row.cells)] if is_ruled else [line(row.label, row.cells)]
    lines += [r"\bottomrule", r"\end{tabular}", r"\par\smallskip"]
    lines.append(rf"\parbox{{\linewidth}}{{\footnotesize {escaped(' '.join(table.footnotes))}}}")
    return "\n".join([*lines, r"\end{table}", ""])


def html(table: RegressionTable) -> str:
    """Word reads borders and alignment only from each cell's own style."""

    def line(tag: str, label: str, cells: list[str], border: str) -> Markup:
        cell = Markup('<{0} style="padding: 2px 10px; white-space: nowrap; text-align: {1}{2}">{3}</{0}>')
        parts = [cell.format(tag, "left", border, printable(label))]
        parts += [cell.format(tag, "center", border, printable(words)) for words in cells]
        return Markup("<tr>{}</tr>").format(Markup().join(parts))

    above = f"; border-top: {RULE}"
    lines = [line("th", "", table.headings, above)]
    for row, is_ruled in _with_rules(table):
        cells = row.cells if row.kind == "fit" else [MINUS.sub("−", cell) for cell in row.cells]
        lines.append(line("td", row.label, cells, above if is_ruled else ""))
    foot = Markup('<tr><td colspan="{}" style="padding: 4px 10px; text-align: left; font-size: 9pt{}">{}</td></tr>')
    lines.append(foot.format(len(table.headings) + 1, above, printable(" ".join(table.footnotes))))
    whole = Markup('<table style="border-collapse: collapse; max-width: 50em">\n{}\n</table>\n')
    # As entities, letters survive a file that is opened with no word on its encoding.
    return whole.format(Markup("\n").join(lines)).encode("ascii", "xmlcharrefreplace").decode()


def _grid(table: RegressionTable) -> list[list[str]]:
    return [["", *table.headings], *([row.label, *row.cells] for row in table.rows)]


def _with_rules(table: RegressionTable) -> list[tuple[TableRow, bool]]:
    """Each row, and whether a rule lies above it."""
    later = [(row, row.kind == "fit" and above.kind != "fit") for above, row in pairwise(table.rows)]
    return [(table.rows[0], True), *later]
