"""The report as one self-contained HTML file."""

from datetime import UTC, datetime
from functools import cache
from typing import TYPE_CHECKING

from linecheck.prose import printable
from linecheck.render import definition, effects, figures, svg, validation
from linecheck.render.methods import methods_paragraph
from linecheck.schemas.effects import Effects
from linecheck.schemas.plots import Plot
from linecheck.schemas.report import Report
from linecheck.schemas.validate import Validation

if TYPE_CHECKING:
    from jinja2 import Template


def _visible(value: object) -> object:
    """Escaping makes markup harmless, but not characters that reverse the text around them."""
    return printable(value) if type(value) is str else value


@cache
def template(name: str) -> "Template":
    from jinja2 import Environment, PackageLoader, StrictUndefined  # Most commands write no HTML.

    templates = Environment(
        loader=PackageLoader("linecheck.render", "."),
        autoescape=True,
        finalize=_visible,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.globals |= {"definition": definition, "effects": effects, "figures": figures, "svg": svg}
    templates.globals |= {"methods_paragraph": methods_paragraph, "today": lambda: datetime.now(UTC).date()}
    return templates.get_template(name)


def html_report(report: Report | Effects | Validation) -> str:
    if isinstance(report, Effects):
        return template("effects.html").render(report=report, formula=report.formula)
    unplaced: dict[str, Plot] = {plot.id: plot for plot in report.plots}
    # A plot that shows two checks is drawn once, under the first.
    sections = [
        (title, check, [unplaced.pop(plot_id) for plot_id in check.plots if plot_id in unplaced])
        for title, check in figures.titled_checks(report)
    ]
    if isinstance(report, Validation):
        return template("validation.html").render(
            report=report, formula=validation.title(report), sections=sections, validation=validation
        )
    tables = {
        name: list(map(figures.coefficient_cells, getattr(report.fit, name)))
        for name in ("coefficients", "zero_coefficients")
    }
    return template("report.html").render(report=report, formula=report.fit.formula, sections=sections, **tables)
