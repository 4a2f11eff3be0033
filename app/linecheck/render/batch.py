"""A batch's rows, as people scan them."""

from typing import Any

from linecheck.prose import shorten
from linecheck.render import figures
from linecheck.render.tidy import Columns, keys_of, records_as_columns
from linecheck.schemas.base import check_title
from linecheck.schemas.batch import Batch, BatchRow
from linecheck.schemas.fit import Recommended

WORST_FIRST = ["error", "fail", "warn", "not assessed", "pass"]


def model_name(row: BatchRow) -> str:
    group = ", ".join(f"{shorten(column, 20)} {shorten(level, 20)}" for column, level in (row.by or {}).items())
    return " in ".join(filter(None, [shorten(row.response or ""), group]))


def overview_of_rows(batch: Batch) -> Columns:
    """One line for each model, the worst first, with the effect in focus or else the first term's."""
    term = next((found.term for found in batch.summary.discoveries), "(Intercept)")
    lines = [keys_of(row) | _line(row, term) for row in batch.rows]
    return records_as_columns(sorted(lines, key=lambda line: WORST_FIRST.index(line["status"])))


def _line(row: BatchRow, term: str) -> dict[str, Any]:
    status = figures.STATUS_WORDS[row.verdict.headline] if row.verdict else "error"
    line = {"n": row.n, "status": status, "problem": check_title(row.issues[0]) if row.issues else None}
    interval: Recommended
    if row.focus:
        effect, q = (row.focus.repaired or row.focus.effects)[0], row.focus.q_value
        name, estimate, interval = row.focus.variable, effect.estimate, effect.recommended
        name += f" {effect.level}" if effect.level else ""
    elif found := next((c for c in row.coefficients or () if c.term == term), None):
        name, estimate, interval, q = term, found.estimate, found.recommended, found.q_value
    else:
        return line
    bounds = f"{figures.figure(interval.ci_low)} to {figures.figure(interval.ci_high)}"
    return line | {f"effect of {shorten(name, 20)}": estimate, "recommended interval": bounds, "q": figures.p_value(q)}
