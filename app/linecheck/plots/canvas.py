"""What all plots of one fit share: the rows shown, those flagged, and which variables to draw."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

import numpy as np

from linecheck.arrays import Bools, Floats, Ints
from linecheck.data.column import Category
from linecheck.inference.errors import Inference
from linecheck.limits import check_answer_size
from linecheck.memo import cached_property
from linecheck.models.context import Context
from linecheck.models.frame import ModelFrame
from linecheck.models.predictors import Grouping, Predictor
from linecheck.models.protocol import FittedModel
from linecheck.models.working import WorkingModel
from linecheck.plots import layers
from linecheck.prose import listing, shorten
from linecheck.schemas.base import Action, CheckName, Note
from linecheck.schemas.plots import Axis, Layer, Legend, Line, Plot, Points
from linecheck.schemas.requests import Options
from linecheck.stats.deletion import largest
from linecheck.stats.groups import Partition, SortedGroups

MOST_VARIABLES = 4
MOST_BOXES = 30
MOST_COLOURS = 8
# Of `max_points`, for each kind of extreme.
EXTREMES_SHARE = 0.02
BYTES_A_POINT = {"arrays": 50, "vega_lite": 250}

Item = TypeVar("Item")


@dataclass(frozen=True)
class Judged:
    """An alarm along one variable or an interaction of two, and the residuals in which it was found."""

    check: CheckName
    variables: tuple[Predictor | Grouping, ...]
    allowed_for: str
    """The other problems that were repaired first, in words. It is empty for the model as given."""
    working: Callable[[], WorkingModel]
    within: tuple[str, Ints] | None
    """The name and the codes of the groups, where the alarm is that they differ along the variable."""

    @property
    def variable(self) -> Predictor | Grouping:
        """The one to lay out along: a number, if either is."""
        return min(self.variables, key=lambda variable: isinstance(variable, Grouping))


@dataclass(frozen=True)
class Emphasis:
    """What the checks found, so that the plots can show it."""

    flagged: Ints
    outlying: Ints
    """The flagged rows if they are a problem of their own, and so should not bend the smooths."""
    variable_p: dict[str, float] = field(default_factory=dict)
    level_p: dict[tuple[str, str], float] = field(default_factory=dict)
    plot_kinds: frozenset[str] = frozenset()
    """Kinds that are usually left out, but that would show an alarm."""
    groups: dict[str, Ints] = field(default_factory=dict)
    """The flagged groups of a mixed model, by their grouping's name."""
    named: frozenset[str] = frozenset()
    """The variables that an alarm's sentence names."""
    judged: Sequence[Judged] = ()


class RowCanvas(ABC):
    """What takes no fitted model."""

    def __init__(self, frame: ModelFrame, options: Options, emphasis: Emphasis) -> None:
        self.frame, self.options, self.emphasis = frame, options, emphasis
        self.notes: dict[str, Note] = {}
        self._points_drawn = 0

    @abstractmethod
    def kept_in_sight(self) -> tuple[Sequence[Floats], Sequence[Floats]]:
        """Returns the measures whose largest few rows survive thinning, and the axes whose two ends do."""

    @cached_property
    def shown(self) -> Ints:
        """Positions among the frame's rows, in the order sent. One sample for all plots lets a row be followed."""
        frame, most = self.frame, self.options.max_points
        if frame.n <= most:
            return frame.selection.without_repeats(np.argsort(frame.rows))
        few, (extremes, ends) = max(int(most * EXTREMES_SHARE), 1), self.kept_in_sight()
        wanted = [self.emphasis.flagged, *(largest(values, few) for values in extremes)]
        wanted += [np.array([values.argmin(), values.argmax()]) for values in ends]
        chosen = np.array(list(dict.fromkeys(np.concatenate(wanted).tolist())))
        drawn = np.random.default_rng(self.options.seed).choice(frame.n, most, replace=False)
        chosen = np.append(chosen, drawn[np.isin(drawn, chosen, invert=True, kind="table")])[:most]
        return frame.selection.without_repeats(chosen[np.argsort(frame.rows[chosen])])

    @cached_property
    def _identities(self) -> tuple[Ints, Bools, list[str] | None]:
        rows, flagged = self.frame.rows[self.shown], np.zeros(self.frame.n, bool)
        flagged[self.emphasis.flagged] = True
        return rows, flagged[self.shown], self.frame.table.labels(rows, self.options.label)

    def points(
        self,
        name: str,
        x: Floats,
        y: Floats,
        only: Bools | None = None,
        by: Category | None = None,
        by_name: str | None = None,
    ) -> Points:
        """`x`, `y` and `only` are for the rows shown; `by` is for every row of the fit, and colours them."""
        self._points_drawn += len(x)
        check_answer_size(self._points_drawn * BYTES_A_POINT[self.options.plot_format])
        (row, flagged, label), group = self._identities, by.take(self.shown).texts() if by else None
        points = Points(role="data", name=name, x=x, y=y, row=row, flagged=flagged, group=group, label=label)
        if by and len(by.levels) <= MOST_COLOURS:
            points.legend = Legend(title=by_name and shorten(by_name), groups=list(by.levels))
        if (source_rows := self.frame.table.source_rows) is not None:
            points.source_row = source_rows[row]
        if only is not None and not only.all():
            kept = np.flatnonzero(only)
            for key, values in vars(points).items():
                if isinstance(values, np.ndarray):
                    setattr(points, key, values[kept])
                elif isinstance(values, list):
                    setattr(points, key, [values[i] for i in kept.tolist()])
        return points

    def telling(self, items: Sequence[Item], name: Callable[[Item], str]) -> list[Item]:
        """Those asked for in `plot_variables`, or else those that a sentence names and the few most suspect."""
        if (asked := self.options.plot_variables) is not None:
            return [item for item in items if name(item) in asked]
        names, named, p_values = [name(item) for item in items], self.emphasis.named, self.emphasis.variable_p
        ranked = sorted(range(len(items)), key=lambda i: (names[i] not in named, p_values.get(names[i], 1.0)))
        most = max(MOST_VARIABLES, len(named.intersection(names)))
        self.note_left_out("plot_variables", [names[i] for i in ranked[most:]])
        return [items[i] for i in sorted(ranked[:most])]

    def note_left_out(self, option: str, names: list[str]) -> None:
        if names:
            self.notes.setdefault(option, left_out_note(option, names))

    def notes_on(self, plots: list[Plot]) -> list[Note]:
        notes, most = list(self.notes.values()), self.options.max_points
        if plots and self.frame.n > most:
            message = (
                f"Plots show {most:,} of {self.frame.n:,} rows: the flagged, the extreme and a random sample. "
                "Statistics, smooths and boxes come from all the rows."
            )
            notes.append(Note(code="thinned", message=message))
        return notes


class Canvas(RowCanvas):
    def __init__(self, context: Context, inference: Inference, emphasis: Emphasis) -> None:
        super().__init__(context.frame, context.options, emphasis)
        self.context, self.inference = context, inference
        self.model: FittedModel = context.model
        self._smoothers: dict[Predictor, Callable[[Floats], list[Line]]] = {}

    def kept_in_sight(self) -> tuple[Sequence[Floats], Sequence[Floats]]:
        residuals, measures = self.model.residuals.plotted, self.model.row_measures
        extremes = residuals, -residuals, measures.leverage, np.fmax(measures.cooks_distance, 0)
        predictors = (predictor.column.values for predictor in self.context.predictors[:20])
        return extremes, [self.model.fitted, self.frame.observed, *predictors]

    @cached_property
    def colouring(self) -> Category | None:
        """The model's one category, if it has one with few levels."""
        factors = self.context.factors
        return factors[0].category if len(factors) == 1 and len(factors[0].category.levels) <= MOST_COLOURS else None

    @cached_property
    def row_numbers(self) -> tuple[str, Floats]:
        """What an axis calls the fit's rows, and their numbers as the sentences give them."""
        if (source_rows := self.frame.table.source_rows) is None:
            return "row index", self.frame.rows.astype(float)
        return "row of the file", source_rows[self.frame.rows].astype(float)

    @cached_property
    def residual_axis(self) -> Axis:
        return layers.axis_for(self.model.residuals.label, self.model.residuals.plotted)

    def against(
        self, variable: Predictor | Grouping, y: Floats, name: str, smooth: bool = True, only: Bools | None = None
    ) -> tuple[Axis, list[Layer]]:
        """`y`, for every row, laid out along a number or by a category. With `only`, other rows are left out."""
        if isinstance(variable, Grouping):
            return self._by_group(variable, y, name, only)
        axis = layers.axis_along(variable)
        x = layers.coordinates(variable, variable.column.values[self.shown])
        by_name = self.context.factors[0].name if self.colouring else None
        among_shown = None if only is None else only[self.shown]
        drawn: list[Layer] = [self.points(name, x, y[self.shown], among_shown, by=self.colouring, by_name=by_name)]
        if variable.has_few_values:
            places, by = layers.coordinates(variable, variable.tops), variable.partition
            groups = by.sorted(y) if only is None else _sorted_among(y, by.codes, only)
            drawn.insert(0, layers.boxes(groups, places[groups.partition.groups]))
            if axis.scale == "linear":
                room = float(np.diff(places).min()) / 2
                axis.domain = (axis.domain[0] - room, axis.domain[1] + room)
        return axis, drawn + (list(self.smooth(variable, y)) if smooth else [])

    def smooth(self, predictor: Predictor, y: Floats) -> list[Line]:
        if predictor not in self._smoothers:
            self._smoothers[predictor] = layers.smoother(predictor, self.emphasis.outlying)
        return self._smoothers[predictor](y)

    def _by_group(self, grouping: Grouping, y: Floats, name: str, only: Bools | None) -> tuple[Axis, list[Layer]]:
        label, category = grouping.name, grouping.category.with_missing_level().compact()
        if (count := len(category.levels)) > MOST_BOXES:
            by_mean = np.argsort(np.bincount(category.codes, y) / category.sizes, kind="stable")
            chosen = by_mean[np.linspace(0, count - 1, MOST_BOXES).astype(np.intp)]
            category = category.recoded([category.levels[i] for i in chosen.tolist()])
            self.notes[f"boxes {label}"] = Note(
                code="levels_left_out",
                message=f"Plots by {shorten(label)} show {MOST_BOXES} of its {count:,} levels, from lowest to highest.",
            )
        present = (category.codes >= 0) if only is None else only & (category.codes >= 0)
        is_whole = only is None and category is grouping.category
        groups = grouping.partition.sorted(y) if is_whole else _sorted_among(y, category.codes, present)
        points = self.points(name, category.codes[self.shown].astype(float), y[self.shown], present[self.shown])
        return layers.category_axis(label, list(category.levels)), [
            layers.boxes(groups, groups.partition.groups.astype(float)),
            points,
        ]

    @cached_property
    def variables(self) -> list[Predictor | Grouping]:
        """The model's variables to draw."""
        every: list[Predictor | Grouping] = [*self.context.predictors, *self.context.factors]
        return self.telling(every, lambda variable: variable.name)

    @cached_property
    def coefficients(self) -> list[int]:
        """The coefficients to draw."""
        coefficients = self.model.coefficients
        return self.telling(range(coefficients.rank)[coefficients.slopes], coefficients.names.__getitem__)


def _sorted_among(values: Floats, codes: Ints, only: Bools) -> SortedGroups:
    return Partition.of(codes.compress(only)).sorted(values.compress(only))


def left_out_note(option: str, names: list[str]) -> Note:
    message = f"To keep the answer small, some plots leave out {listing([shorten(name) for name in names], 8)}."
    return Note(code="plots_left_out", message=message, actions=[Action("Choose what to plot", f"/options/{option}")])


@dataclass
class Drawing:
    """A plot, short of what its kind supplies."""

    title: str
    x: Axis
    y: Axis
    layers: list[Layer]
    variable: str | None = None
    level: str | None = None
    n_total: int | None = None
    remark: str = ""
    """What this plot has to add to its kind's sentence."""

    def as_plot(self, kind: str, how_to_read: str, n: int) -> Plot:
        return Plot(
            id=":".join(part for part in (kind, self.variable, self.level) if part is not None),
            kind=kind,
            variable=self.variable,
            level=self.level,
            title=shorten(self.title, 120),
            how_to_read=f"{how_to_read} {self.remark}".strip(),
            n_total=self.n_total or n,
            x=self.x,
            y=self.y,
            layers=self.layers,
        )
