"""What the functions return: the service's answers, with ways to print them and to take them into pandas."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import orjson

from linecheck.errors import InputError
from linecheck.library.images import Panel, Plot
from linecheck.library.statsmodels_results import is_result, rows_of
from linecheck.render import formats
from linecheck.render.display import framed
from linecheck.render.displays import display_of, of_prediction
from linecheck.render.image import chosen_plots, titled_plots
from linecheck.render.regression_table import TabledModel, table_of_models
from linecheck.render.text import text_report
from linecheck.render.tidy import Columns, arrays_as_columns, key_name, tidy
from linecheck.schemas import batch, compare, coverage, effects, lineup, predict, regression_table, remedies, report
from linecheck.schemas import validate as validation
from linecheck.schemas.encoding import json_bytes
from linecheck.schemas.fit import Observations

if TYPE_CHECKING:
    import pandas as pd

Rows = TypeVar("Rows", Observations, validation.PredictedRows)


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

    def to_text(self) -> str:
        return formats.as_text(self._answer).rstrip("\n")

    def to_html(self) -> str:
        """Return it as one self-contained page."""
        return formats.as_page(self._answer)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write it in the format that the path's ending names, such as .html, .csv or, for the overview, .pdf."""
        file = Path(path).expanduser()
        file.write_bytes(self.to_bytes(formats.wanted_of(type(self._answer), formats.format_of_file(file))))

    def to_bytes(self, wanted: formats.Wanted) -> bytes:
        return formats.written(self._answer, wanted)

    def __repr__(self) -> str:
        return self.to_text()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Result) and self.to_json() == other.to_json()

    def _repr_html_(self) -> str:
        return display.html() if (display := display_of(self._answer)) else framed(self.to_html())


class Tabular(Result):
    def to_frame(self, part: str | None = None) -> "pd.DataFrame":
        """Return the answer's main table, or another `part`. The columns named `recommended_…` are those to report."""
        return _frame(tidy(self._answer, part))


class Plotted(Result):
    """A result whose plots show themselves, and save."""

    def __init__(self, answer: Any) -> None:
        super().__init__(answer)
        vars(self)["plots" if hasattr(answer, "plots") else "panels"] = [Plot(*pair) for pair in titled_plots(answer)]

    def overview(self) -> Panel:
        """Return the most telling plots as one image."""
        return Panel(chosen_plots(self._answer))

    def plot(self, name: str) -> Panel:
        """Return the plot with this id, or those of this kind, as one image."""
        return Panel(chosen_plots(self._answer, name))


class Report(Tabular, Plotted, report.Report):
    """The fit, every check, the verdict and the plots. Its frames are `coefficients` and `checks`."""

    plots: list[Plot]  # type: ignore[assignment]

    def __init__(self, answer: report.Report, every_row: Observations | None, data: Any) -> None:
        super().__init__(answer)
        self._every_row = every_row
        self._labels = None if every_row is None else _row_labels(data, answer.data.rows_received)[every_row.row]

    @property
    def coefficients(self) -> "pd.DataFrame":
        """One row for each coefficient. The columns named `recommended_…` are the ones to report."""
        return self.to_frame().set_index("term")

    @property
    def zero_coefficients(self) -> "pd.DataFrame":
        """The same for the zero part of a hurdle or zero-inflated model."""
        if not self.fit.zero_coefficients:
            raise InputError('This model has no zero part. Ask for one with zeros="hurdle" or zeros="inflated".')
        return self.to_frame("zero_coefficients").set_index("term")

    @property
    def observations(self) -> "pd.DataFrame":  # type: ignore[override]
        """One row for every fitted row, never a sample, under the index of the frame that was given."""
        if self._every_row is None:
            raise InputError('This report does not hold every row. Ask for them with observations="all".')
        return _frame(arrays_as_columns(vars(self._every_row)), self._labels)

    def to_text(self, with_advice: bool = True) -> str:
        return text_report(self._answer, with_advice).rstrip("\n")

    def to_table(
        self, *others: "Report", names: Sequence[str] | None = None, standardized: bool = False, digits: int = 3
    ) -> "RegressionTable":
        """Return a regression table of this report and any others, which may be of other data."""
        models = [TabledModel(r.model, r.fit, r.verdict, r.options.confidence) for r in (self, *others)]
        return RegressionTable(table_of_models(models, names, standardized, digits, []))


class Brief(Tabular, batch.Brief):
    """The verdict and the coefficients."""


class Batch(Tabular, batch.Batch):
    """One model for each group or response. Its frames are `coefficients` and `models`."""

    def __init__(self, answer: batch.Batch, data: Any) -> None:
        super().__init__(answer)
        self._values = {key_name(name): _values_by_level(data, name) for name in answer.rows[0].by or ()}

    def to_frame(self, part: str | None = None) -> "pd.DataFrame":
        """One row for each coefficient of each model, or with "models" for each model.

        The columns of `by` hold the values that a pandas frame had there, so that the two can be merged.
        """
        frame = super().to_frame(part)
        for name, values in self._values.items():
            if values.keys() >= set(frame[name]):
                frame[name] = frame[name].map(values)
        return frame


class RegressionTable(Result, regression_table.RegressionTable):
    """Models side by side. `markdown`, `latex` and `html` are the table, ready to paste."""

    def to_frame(self) -> "pd.DataFrame":
        """The cells as they are printed, with a column for each model."""
        import pandas as pd

        return pd.DataFrame([row.cells for row in self.rows], [row.label for row in self.rows], self.headings)

    def _repr_html_(self) -> str:
        return self.html


class Effects(Tabular, Plotted, effects.Effects):
    """What each predictor does to the response, in its own units. Its frames are `effects` and `means`."""

    plots: list[Plot]  # type: ignore[assignment]


class Remedies(Tabular, Plotted, remedies.Remedies):
    """Repairs for the problems found, best first. Pass one's `model` to any function in place of the formula."""

    plots: list[Plot]  # type: ignore[assignment]


class Comparison(Tabular, compare.Comparison):
    """Several models of one data set, side by side."""

    reports: list[Report]  # type: ignore[assignment]

    def __init__(self, answer: compare.Comparison, data: Any) -> None:
        super().__init__(answer)
        self.reports = [Report(each, _unless_sampled(each.observations), data) for each in answer.reports]


class Validation(Tabular, Plotted, validation.Validation):
    """The judgement on predictions that were made elsewhere. Its frames are `checks`, `scores` and `segments`."""

    plots: list[Plot]  # type: ignore[assignment]

    def __init__(self, answer: validation.Validation, data: Any, every_row: validation.PredictedRows | None) -> None:
        super().__init__(answer)
        self._every_row = every_row
        self._labels = None if every_row is None else _row_labels(data, answer.data.rows_received)[every_row.row]

    @property
    def observations(self) -> "pd.DataFrame":  # type: ignore[override]
        """One row for every row judged, never a sample, under the index of the frame that was given."""
        if self._every_row is None:
            raise InputError('This report does not hold every row. Ask for them with observations="all".')
        return _frame(arrays_as_columns(vars(self._every_row)), self._labels)


class Prediction(Tabular, predict.Prediction):
    """Predictions for new rows."""

    validation: Validation | None

    def __init__(self, answer: predict.Prediction, new_data: Any) -> None:
        super().__init__(answer)
        self._labels = _row_labels(new_data, len(answer.predictions.estimate))
        if judged := answer.validation:
            self.validation = Validation(judged, new_data, _unless_sampled(judged.observations))

    def to_frame(self, part: str | None = None) -> "pd.DataFrame":
        """One row for each of `new_data`, under its index: R's figures, then `recommended_…` and `original_scale_…`."""
        return _frame(tidy(self._answer, part), self._labels)

    def to_text(self) -> str:
        return of_prediction(self._answer, self._labels).text()

    def _repr_html_(self) -> str:
        return of_prediction(self._answer, self._labels).html()


class Coverage(Tabular, Plotted, coverage.Coverage):
    """Whether groups behave like random samples of one population."""

    plots: list[Plot]  # type: ignore[assignment]

    def to_frame(self, part: str | None = None) -> "pd.DataFrame":
        """One row for each group."""
        return super().to_frame(part).set_index("level")


class Lineup(Plotted, lineup.Lineup):
    """The real plot among decoys. A notebook shows them numbered from 0, and keeps `real_index` out of sight."""

    panels: list[Plot]  # type: ignore[assignment]


def _unless_sampled(rows: Rows | None) -> Rows | None:
    return None if rows is None or rows.sampled else rows


def _frame(columns: Columns, index: Any = None) -> "pd.DataFrame":
    import pandas as pd

    return pd.DataFrame(columns, index)


def _values_by_level(data: Any, name: str) -> dict[str, Any]:
    import pandas as pd

    from linecheck.data.frames import table_from_python

    if not isinstance(data, pd.DataFrame) or list(data.columns).count(name) != 1:
        return {}
    distinct = data[name].drop_duplicates()
    return dict(zip(table_from_python({name: distinct}).category(name).texts(), distinct, strict=True))


def _row_labels(data: Any, n_rows: int) -> Any:
    from linecheck.data.frames import row_labels

    return row_labels(rows_of(data, n_rows) if is_result(data) else data, n_rows)
