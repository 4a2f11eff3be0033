"""What each answer shows, where it has no report of its own."""

from collections.abc import Sequence
from typing import Any

from linecheck.prose import count, shorten
from linecheck.render import figures
from linecheck.render.batch import overview_of_rows
from linecheck.render.display import Display
from linecheck.render.effects import model_line
from linecheck.render.image import titled_plots
from linecheck.render.tidy import Columns, tidy
from linecheck.schemas.batch import Batch, Brief
from linecheck.schemas.compare import Comparison
from linecheck.schemas.coverage import Coverage
from linecheck.schemas.lineup import Lineup
from linecheck.schemas.predict import Prediction
from linecheck.schemas.remedies import Remedies, Remedy
from linecheck.schemas.report import CheckReport

BRIEF_HEADINGS = ["term", "estimate", "std. error", "p", "rec. error", "rec. p", "recommended interval"]
COMPARED = ["formula", "n", "status", "primary_issue", "aic", "delta_aic", "cross_validated_error"]
REMEDIED = ["effect", "effect_low", "effect_high", "delta_aic", "remaining"]


def display_of(answer: Any) -> Display | None:
    notes = [note.message for note in answer.notes]
    match answer:
        case Brief():
            lead = f"{figures.STATUS_WORDS[answer.verdict.headline].upper()}, on {count(answer.n, 'row')}."
            coefficients = figures.both_parts(answer.coefficients, answer.zero_coefficients)
            cells = zip(*map(figures.coefficient_cells, coefficients), strict=True)
            table = dict(zip(BRIEF_HEADINGS, cells, strict=False))
            return Display("Verdict", [f"{lead} {answer.verdict.summary}"], table, notes=notes)
        case Batch():
            return Display("Batch", [answer.summary.text], overview_of_rows(answer), notes=notes)
        case CheckReport():
            lead = f"{figures.STATUS_WORDS[answer.check.status].upper()}. {answer.check.summary}"
            return Display("Check", [lead, *answer.check.advice], None, titled_plots(answer), notes)
        case Remedies():
            found = [_remedy(place, remedy) for place, remedy in enumerate(answer.remedies, 1)]
            return Display(
                "Remedies", [answer.verdict.summary, *found], _remedy_table(answer), titled_plots(answer), notes
            )
        case Comparison():
            held_out = [answer.cross_validation.summary] if answer.cross_validation else []
            # The summary counts the models from 1.
            numbers: Columns = {"model": range(1, len(answer.table) + 1)}
            shown = numbers | {name: cells for name, cells in tidy(answer).items() if name in COMPARED}
            return Display("Comparison", [answer.summary, *held_out], shown, notes=notes)
        case Prediction():
            return of_prediction(answer, range(len(answer.predictions.estimate)))
        case Coverage():
            return Display("Groups", [answer.summary], tidy(answer), titled_plots(answer), notes)
        case Lineup():
            return Display("Lineup", [answer.instructions], None, titled_plots(answer), notes)
    return None


def _remedy(place: int, remedy: Remedy) -> str:
    return f"{place}. {remedy.summary} Model: {model_line(remedy.model)}"


def _remedy_table(answer: Remedies) -> Columns | None:
    if not answer.remedies:
        return None
    columns = tidy(answer)
    table: Columns = {"remedy": range(1, len(answer.remedies) + 1)}
    table["change"] = [shorten(remedy.change, 44) for remedy in answer.remedies]
    return table | {name: columns[name] for name in REMEDIED if name in columns}


def of_prediction(answer: Prediction, row_names: Sequence[Any]) -> Display:
    columns, estimates = tidy(answer), answer.predictions.estimate
    table: Columns = {"row": row_names}
    if answer.original_scale:
        best, lead = "original_scale_", "The recommended intervals, on the scale of the data:"
    else:
        best, lead, table["estimate"] = "recommended_", "The recommended intervals:", estimates
    table |= {name.removeprefix(best): cells for name, cells in columns.items() if name.startswith(best)}
    table["extrapolated"] = answer.predictions.extrapolated
    held_out = [f"On the new rows: {answer.validation.verdict.summary}"] if answer.validation else []
    notes = [note.message for note in answer.notes if note.code != "validation_alarm"]
    return Display("Predictions", [answer.verdict.summary, *held_out, lead], table, notes=notes)
