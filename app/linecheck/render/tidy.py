"""Answers as tidy tables: the columns of a frame, or of a CSV file."""

import csv
import io
import math
from collections.abc import Callable, Container, Iterable, Iterator
from typing import Any

import numpy as np
import orjson

from linecheck.data.cells import read_number
from linecheck.errors import InputError
from linecheck.prose import listing, quote
from linecheck.render.effects import model_line
from linecheck.schemas.batch import Batch, BatchCoefficient, BatchRow, Brief
from linecheck.schemas.compare import Comparison
from linecheck.schemas.coverage import Coverage
from linecheck.schemas.effects import AverageEffect, Effects
from linecheck.schemas.encoding import json_bytes
from linecheck.schemas.predict import Prediction
from linecheck.schemas.remedies import Remedies
from linecheck.schemas.report import Report
from linecheck.schemas.validate import Validation

Columns = dict[str, Any]
"""Lists or arrays of one length, by name."""
# A program that reads a batch each night finds these, whether or not anything went wrong.
ALWAYS_IN_A_BATCH = ("n", "ok", "headline", "status", "primary_issue", "error_cause", "error")
# A spreadsheet would run a cell that starts with one of these.
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def tidy(answer: Any, part: str | None = None) -> Columns:
    """Without a `part`, the answer's main table. Columns that hold nothing are left out."""
    parts = TABLES[type(answer)]
    check_part(type(answer), part)
    return parts[part or next(iter(parts))](answer)


def check_part(answer: type, part: str | None) -> None:
    if part is not None and part not in TABLES[answer]:
        raise InputError(
            f"There is no part {quote(part)}. Choose {listing(list(map(quote, TABLES[answer])), 9, 'or')}."
        )


def records_as_columns(records: Iterable[Any], always: Container[str] = ()) -> Columns:
    """A nested record's fields become columns such as `recommended_p_value`."""
    rows = [dict(_flattened(record)) for record in orjson.loads(json_bytes(list(records)))]
    names = dict.fromkeys(name for row in sorted(rows, key=len, reverse=True) for name in row)
    columns = {name: [row.get(name) for row in rows] for name in names}
    return {name: cells for name, cells in columns.items() if name in always or cells.count(None) < len(cells)}


def arrays_as_columns(fields: dict[str, Any]) -> Columns:
    arrays = {name: cells for name, cells in fields.items() if isinstance(cells, np.ndarray | list)}
    return {name: cells for name, cells in arrays.items() if isinstance(cells, list) or not np.isnan(cells).all()}


def csv_text(columns: Columns) -> str:
    file = io.StringIO()
    writer = csv.writer(file)
    writer.writerow(map(_csv_cell, columns))
    lists = (cells.tolist() if isinstance(cells, np.ndarray) else cells for cells in columns.values())
    writer.writerows(zip(*(map(_csv_cell, cells) for cells in lists), strict=True))
    return file.getvalue()


def _csv_cell(value: Any) -> Any:
    if isinstance(value, list):
        value = "; ".join(map(str, value))
    if isinstance(value, str) and value.startswith(FORMULA_STARTS) and read_number(value) is None:
        return f"'{value}"
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _flattened(record: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in record.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{name}_")
        else:
            yield prefix + name, value


def key_name(column: str) -> str:
    """What a batch's table calls a column of `by`, which may have the name of one of its own."""
    is_taken = column in _OWN_COLUMNS or column.startswith(("recommended_", "ratio_", "focus_"))
    return f"by_{column}" if is_taken else column


def keys_of(row: BatchRow) -> dict[str, str]:
    keys = {key_name(column): level for column, level in (row.by or {}).items()}
    return keys if row.response is None else keys | {"response": row.response}


def _judged(row: BatchRow) -> dict[str, Any]:
    judged = {name: getattr(row.verdict, name, None) for name in ("ok", "headline", "status", "primary_issue")}
    return {**keys_of(row), "n": row.n, **judged}


def _error_of(row: BatchRow) -> dict[str, Any]:
    return {"error_cause": row.error and (row.error.cause or row.error.code), "error": row.error and row.error.detail}


def _batch_coefficients(batch: Batch, field: str = "coefficients") -> Columns:
    """A model that could not be fitted has one line, with its error."""
    lines = [
        _judged(row) | coefficient | _error_of(row)
        for row in batch.rows
        for coefficient in [vars(each) for each in getattr(row, field) or ()] or [{}]
    ]
    return records_as_columns(lines, ALWAYS_IN_A_BATCH)


def _batch_models(batch: Batch) -> Columns:
    lines = []
    for row in batch.rows:
        line: dict[str, Any] = _judged(row) | {"issues": ", ".join(row.issues or ()) or None}
        if row.focus:
            effect = (row.focus.repaired or row.focus.effects)[0]
            figures = {name: getattr(effect.recommended, name) for name in ("ci_low", "ci_high", "p_value")}
            about = {"status": row.focus.status, "level": effect.level, "estimate": effect.estimate}
            line["focus"] = about | figures | {"q_value": row.focus.q_value}
        lines.append(line | {"summary": row.verdict and row.verdict.summary} | _error_of(row))
    return records_as_columns(lines, ALWAYS_IN_A_BATCH)


def _checks(report: Report | Validation) -> Columns:
    return records_as_columns(
        {"check": name, **{field: getattr(check, field) for field in ("status", "explained_by", "effect", "summary")}}
        for name, check in report.checks.items()
    )


def _remedies(answer: Remedies) -> Columns:
    return records_as_columns(
        {"kind": remedy.kind, "change": remedy.change, "model": model_line(remedy.model)}
        | _first_effect(remedy.effects)
        | {"delta_aic": remedy.delta_aic, "status": remedy.verdict.status}
        | {"repairs": ", ".join(remedy.repairs) or None, "remaining": ", ".join(remedy.remaining) or None}
        | {"rows_lost": remedy.rows_lost, "summary": remedy.summary}
        for remedy in answer.remedies
    )


def _first_effect(effects: list[AverageEffect] | None) -> dict[str, Any]:
    if not effects:
        return {}
    bounds = effects[0].recommended
    return {"effect": effects[0].estimate, "effect_low": bounds.ci_low, "effect_high": bounds.ci_high}


def _predictions(answer: Prediction) -> Columns:
    columns = dict(vars(answer.predictions))
    for part in ("recommended", "original_scale"):
        if bounds := getattr(answer, part):
            columns |= {f"{part}_{name}": values for name, values in vars(bounds).items()}
    return {"estimate": answer.predictions.estimate} | arrays_as_columns(columns)


_OWN_COLUMNS = {
    *ALWAYS_IN_A_BATCH,
    "response",
    "issues",
    "summary",
    "focus",
    "q",
    *BatchCoefficient.__dataclass_fields__,
}
# Each answer's tables, the main one first.
TABLES: dict[type, dict[str, Callable[[Any], Columns]]] = {
    Report: {
        "coefficients": lambda report: records_as_columns(report.fit.coefficients),
        "zero_coefficients": lambda report: records_as_columns(report.fit.zero_coefficients),
        "checks": _checks,
    },
    Brief: {
        "coefficients": lambda brief: records_as_columns(brief.coefficients),
        "zero_coefficients": lambda brief: records_as_columns(brief.zero_coefficients),
    },
    Batch: {
        "coefficients": _batch_coefficients,
        "zero_coefficients": lambda batch: _batch_coefficients(batch, "zero_coefficients"),
        "models": _batch_models,
    },
    Effects: {
        "effects": lambda answer: records_as_columns(answer.effects),
        "means": lambda answer: records_as_columns(answer.means),
    },
    Remedies: {"remedies": _remedies},
    Comparison: {"models": lambda answer: records_as_columns(answer.table)},
    Prediction: {"predictions": _predictions},
    Validation: {
        "checks": _checks,
        "scores": lambda answer: records_as_columns([answer.scores]),
        "segments": lambda answer: records_as_columns(
            {"check": name, **vars(segment)} for name, check in answer.checks.items() for segment in check.segments
        ),
    },
    Coverage: {"groups": lambda answer: records_as_columns(answer.groups)},
}
