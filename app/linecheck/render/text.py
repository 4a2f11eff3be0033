"""The report for a terminal."""

import textwrap

from linecheck.prose import count, printable, shorten
from linecheck.render import definition, effects, figures, validation
from linecheck.render.figures import STATUS_WORDS
from linecheck.schemas.effects import Effects, Focus
from linecheck.schemas.report import Report
from linecheck.schemas.validate import Validation

WIDTH = 100
PLOT_NOTES = frozenset({"levels_left_out", "plot_not_drawn", "plots_left_out", "thinned"})


def text_report(report: Report | Effects | Validation, with_advice: bool = True) -> str:
    """Advice is left out where a remedy that was tried will follow, or a focus has said what to do."""
    if isinstance(report, Validation):
        return "\n".join([*_validation(report), ""])
    return "\n".join([*(_diagnosis(report, with_advice) if isinstance(report, Report) else _effects(report)), ""])


def advice(report: Report | Validation) -> list[str]:
    return [line for step in figures.next_steps(report)[:2] for line in _wrapped("Next: ", step)]


def _diagnosis(report: Report, with_advice: bool) -> list[str]:
    coefficients = map(figures.coefficient_cells, report.fit.coefficients)
    headings = figures.coefficient_headings(report.options.confidence)
    lines = [
        *_opening(report, report.fit.formula, figures.fit_line(report)),
        *aligned([headings, *([shorten(term), *cells] for term, *cells in coefficients)]),
        *_zero_part(report),
        *_wrapped("", figures.mark_legend(report.fit.coefficients + report.fit.zero_coefficients)),
        *_wrapped("", figures.ratios(report)),
        *_wrapped("rec.: ", report.fit.standard_errors.reason),
        "",
    ]
    return [*lines, *_checks(report, with_advice and not report.focus)]


def _validation(report: Validation) -> list[str]:
    return [
        *_heading(report, validation.title(report), validation.size(report)),
        *aligned(validation.scores(report)),
        "",
        *_checks(report, with_advice=True),
    ]


def _checks(report: Report | Validation, with_advice: bool) -> list[str]:
    lines = []
    for title, check in figures.titled_checks(report):
        is_unassessed = check.status == "not_assessed"
        summary = "See above." if is_unassessed and check.summary in report.verdict.summary else check.summary
        lines += _wrapped(f"{'n/a' if is_unassessed else check.status:5}{title:16}", summary)
    extras = (advice(report) if with_advice else []) + _remarks(report)
    return [*lines, *[""] * bool(extras), *extras]


def _zero_part(report: Report) -> list[str]:
    cells = [[shorten(term), *rest] for term, *rest in map(figures.coefficient_cells, report.fit.zero_coefficients)]
    headings = figures.coefficient_headings(report.options.confidence)
    return ["", figures.zero_part_heading(report), *aligned([headings, *cells])] if cells else []


def _effects(report: Effects) -> list[str]:
    return [
        *_opening(report, report.formula, count(report.data.rows_used, "row")),
        *(line for effect in report.effects for line in _wrapped("- ", effect.summary)),
        "",
        *aligned(effects.table(report.effects, report.options.confidence)),
        *(["", *aligned(effects.table(report.means, report.options.confidence))] if report.means else []),
        *_wrapped("rec.: ", report.standard_errors.reason),
        *_remarks(report),
    ]


def _opening(report: Report | Effects, formula: str, size: str) -> list[str]:
    verdict = report.verdict
    trust = [
        f"{getattr(verdict.trust, key).replace('not_assessed', 'n/a'):5}{use:25}" for key, use in figures.USES.items()
    ]
    return [
        *_heading(report, figures.question(report, formula), size),
        *(_focus(report.focus, report.options.confidence) if report.focus else []),
        f"Trust: {trust[0]}{trust[1]}".rstrip(),
        f"       {trust[3]}{trust[2]}".rstrip(),
        "",
    ]


def _heading(report: Report | Effects | Validation, title: str, size: str) -> list[str]:
    verdict, spec = report.verdict, report.predictions if isinstance(report, Validation) else report.model
    return [
        *_wrapped(f"{STATUS_WORDS[figures.headline(verdict)].upper()}  ", title),
        *_wrapped("", size),
        *(line for heading, phrase in definition.settings(spec) for line in _wrapped(f"{heading}: ", phrase)),
        *(line for reading in figures.readings(report) for line in _wrapped("Data: ", reading)),
        "",
        *_wrapped("", verdict.summary),
        "",
    ]


def _focus(focus: Focus, confidence: float) -> list[str]:
    """Its own summary is in the verdict's."""
    return [
        *map(printable, aligned(effects.stress_table(focus, confidence))),
        *(_wrapped("Repaired: ", effects.model_line(focus.repaired_model)) if focus.repaired_model else []),
        *_wrapped("Fragility: ", focus.fragility.summary or ""),
        "",
        "For other uses of the model:",
    ]


def _remarks(report: Report | Effects | Validation) -> list[str]:
    unseen = figures.READING_NOTES | figures.IN_THE_LEGEND | PLOT_NOTES
    return [line for note in report.notes if note.code not in unseen for line in _wrapped("Note: ", note.message)]


def _wrapped(head: str, text: str) -> list[str]:
    return textwrap.wrap(
        printable(text), WIDTH, initial_indent=head, subsequent_indent=" " * len(head), break_on_hyphens=False
    )


def aligned(rows: list[list[str]]) -> list[str]:
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    return ["  ".join([term.ljust(first), *map(str.rjust, cells, widths)]).rstrip() for term, *cells in rows]
