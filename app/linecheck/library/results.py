"""What the functions return: the service's answers, with ways to print them and to take them into pandas."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import orjson

from linecheck.errors import InputError
from linecheck.library.display import Display, framed
from linecheck.render.html import html_report
from linecheck.render.text import text_report
from linecheck.schemas import compare, coverage, effects, lineup, predict, remedies, report
from linecheck.schemas.encoding import json_bytes
from linecheck.schemas.fit import Observations

if TYPE_CHECKING:
    import pandas as pd


class Result:
    """Its attributes are the fields of the HTTP answer."""

    def __init__(self, answer: Any) -> None:
        vars(self).update(vars(answer))
        self._answer = answer

    def to_json(self) -> str:
        return json_bytes(self._answer).decode()

    def to_dict(self) -> dict[str, Any]:
        """Return the HTTP answer, in plain Python values."""
        return orjson.loads(json_bytes(self._answer))

    def __repr__(self) -> str:
        return self._display().text()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Result) and self.to_json() == other.to_json()

    def _repr_html_(self) -> str:
        return self._display().html()

    def _display(self) -> Display:
        raise NotImplementedError

    @property
    def _messages(self) -> list[str]:
        return [note.message for note in self._answer.notes]


class Printable(Result):
    """A result that has a report of its own, as text and as a page."""

    def to_html(self) -> str:
        """Return the report as one self-contained page."""
        return html_report(self._answer)

    def to_text(self, with_advice: bool = True) -> str:
        return text_report(self._answer, with_advice).rstrip("\n")

    def __repr__(self) -> str:
        return self.to_text()

    def _repr_html_(self) -> str:
        return framed(self.to_html())


class Report(Printable, report.Report):
    """The fit, every check, the verdict and the plots."""

    def __init__(self, answer: report.Report, every_row: Observations | None, data: Any) -> None:
        super().__init__(answer)
        self._every_row = every_row
        self._labels = None if every_row is None else _row_labels(data, answer.data.rows_received)[every_row.row]

    @property
    def coefficients(self) -> "pd.DataFrame":
        """One row for each coefficient. The columns named `recommended_…` are the ones to report."""
        return _records(self.fit.coefficients).set_index("term")

    @property
    def observations(self) -> "pd.DataFrame":  # type: ignore[override]
        """One row for every fitted row, never a sample, under the index of the frame that was given."""
        if self._every_row is None:
            raise InputError('This report does not hold every row. Ask for them with observations="all".')
        return _arrays(vars(self._every_row), self._labels)


class Effects(Printable, effects.Effects):
    """What each predictor does to the response, in the response's own units."""

    def to_frame(self, part: Literal["effects", "means"] = "effects") -> "pd.DataFrame":
        """One row for each effect, or for each mean. The columns named `recommended_…` are the ones to report."""
        return _records(getattr(self, part))


class Remedies(Result, remedies.Remedies):
    """Repairs for the problems found, best first. Pass one's `model` to any function in place of the formula."""

    def _display(self) -> Display:
        found = [
            " ".join([f"{place}.", remedy.summary, *(effect.summary for effect in (remedy.effects or [])[:3])])
            + f" Model: {remedy.model.model_dump(exclude_defaults=True)}"
            for place, remedy in enumerate(self.remedies, 1)
        ]
        plots = [(plot.title, plot) for plot in self.plots]
        return Display([self.verdict.summary, *found], plots=plots, notes=self._messages)


class Comparison(Result, compare.Comparison):
    """Several models of one data set, side by side."""

    def __init__(self, answer: compare.Comparison, data: Any) -> None:
        super().__init__(answer)
        self.reports = [Report(each, _unless_sampled(each.observations), data) for each in answer.reports]

    def to_frame(self) -> "pd.DataFrame":
        """One row for each model."""
        return _records(self.table)

    def _display(self) -> Display:
        shown = ["formula", "n", "status", "primary_issue", "aic", "delta_aic", "cross_validated_error"]
        held_out = [self.cross_validation.summary] if self.cross_validation else []
        # The summary counts the models from 1.
        table = self.to_frame()[shown].rename(index=lambda position: position + 1)
        return Display([self.summary, *held_out], table, notes=self._messages)


class Prediction(Result, predict.Prediction):
    """Predictions for new rows."""

    def __init__(self, answer: predict.Prediction, new_data: Any) -> None:
        super().__init__(answer)
        self._labels = _row_labels(new_data, len(answer.predictions.estimate))

    def to_frame(self) -> "pd.DataFrame":
        """One row for each of `new_data`, under its index: R's figures, then `recommended_…` and `original_scale_…`."""
        columns = dict(vars(self.predictions))
        for part in ("recommended", "original_scale"):
            if bounds := getattr(self, part):
                columns |= {f"{part}_{name}": values for name, values in vars(bounds).items()}
        return _arrays(columns, self._labels)

    def _display(self) -> Display:
        table = self.to_frame()
        best = "original_scale_" if self.original_scale else "recommended_"
        shown = [name for name in table.columns if name.startswith(best) and table[name].notna().any()]
        table = table[[*["estimate"] * (self.original_scale is None), *shown, "extrapolated"]]
        table = table.rename(columns=lambda name: name.removeprefix(best))
        scale = ", on the scale of the data" * bool(self.original_scale)
        return Display([self.verdict.summary, f"The recommended intervals{scale}:"], table, notes=self._messages)


class Coverage(Result, coverage.Coverage):
    """Whether groups behave like random samples of one population."""

    def to_frame(self) -> "pd.DataFrame":
        """One row for each group."""
        return _records(self.groups).set_index("level")

    def _display(self) -> Display:
        return Display([self.summary], self.to_frame(), [(plot.title, plot) for plot in self.plots], self._messages)


class Lineup(Result, lineup.Lineup):
    """The real plot among decoys. A notebook shows them numbered from 0, and keeps `real_index` out of sight."""

    def _display(self) -> Display:
        panels = [(str(place), panel) for place, panel in enumerate(self.panels)]
        return Display([self.instructions], plots=panels, notes=self._messages)


def _unless_sampled(rows: Observations | None) -> Observations | None:
    return None if rows is None or rows.sampled else rows


def _records(items: Iterable[Any]) -> "pd.DataFrame":
    """A nested record's fields become columns such as `recommended_p_value`."""
    import pandas as pd

    return pd.json_normalize(orjson.loads(json_bytes(list(items))), sep="_")


def _arrays(fields: dict[str, Any], index: Any) -> "pd.DataFrame":
    import pandas as pd

    return pd.DataFrame({name: cells for name, cells in fields.items() if isinstance(cells, np.ndarray | list)}, index)


def _row_labels(data: Any, n_rows: int) -> Any:
    from linecheck.data.frames import row_labels

    return row_labels(data, n_rows)
