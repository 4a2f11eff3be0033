"""The report for a terminal."""

import textwrap

from linecheck.prose import printable, shorten
from linecheck.render import figures
from linecheck.render.figures import STATUS_WORDS
from linecheck.schemas.report import Report

WIDTH = 100


def text_report(report: Report) -> str:
    verdict = report.verdict
    trust = [
        f"{getattr(verdict.trust, key).replace('not_assessed', 'n/a'):5}{use:25}" for key, use in figures.USES.items()
    ]
    lines = [
        *_wrapped(f"{STATUS_WORDS[verdict.status].upper()}  ", report.fit.formula),
        figures.fit_line(report),
        *(line for reading in figures.readings(report) for line in _wrapped("Data: ", reading)),
        "",
        *_wrapped("", verdict.summary),
        "",
        f"Trust: {trust[0]}{trust[1]}".rstrip(),
        f"       {trust[3]}{trust[2]}".rstrip(),
        "",
        *_table(report),
        *_wrapped("rec.: ", report.fit.standard_errors.reason),
        "",
    ]
    for title, check in figures.titled_checks(report):
        is_said_above = check.summary in verdict.summary and verdict.primary_issue is not None
        summary = "Repair this first: see above." if is_said_above else check.summary
        lines += _wrapped(f"{'n/a' if check.status == 'not_assessed' else check.status:5}{title:16}", summary)
    extras = [line for step in figures.next_steps(report)[:2] for line in _wrapped("Next: ", step)]
    extras += [line for setting in figures.next_settings(report) for line in _wrapped("Set:  ", setting)]
    extras += [line for remark in figures.remarks(report) for line in _wrapped("Note: ", remark)]
    return "\n".join([*lines, *[""] * bool(extras), *extras, ""])


def _wrapped(head: str, text: str) -> list[str]:
    return textwrap.wrap(
        printable(text), WIDTH, initial_indent=head, subsequent_indent=" " * len(head), break_on_hyphens=False
    )


def _table(report: Report) -> list[str]:
    rows = [figures.COEFFICIENT_HEADINGS, *map(figures.coefficient_cells, report.fit.coefficients)]
    rows = [[shorten(term), *cells] for term, *cells in rows]
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    return ["  ".join([term.ljust(first), *map(str.rjust, cells, widths)]).rstrip() for term, *cells in rows]
