"""Named groups of rows, such as clusters and absorbed levels, and which of them play which part."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from linecheck.arrays import Ints
from linecheck.data.column import Category, Numeric
from linecheck.data.table import Table
from linecheck.errors import InputError, ModelError
from linecheck.formula.evaluate import Scope
from linecheck.formula.groups import Grouping
from linecheck.formula.syntax import Name
from linecheck.formula.values import as_category
from linecheck.models.rows import order_column
from linecheck.models.series import Series, has_many_ties
from linecheck.models.specification import Specification
from linecheck.models.variables import checked
from linecheck.prose import quote
from linecheck.schemas.requests import ModelSpec

# With fewer absorbed levels than this, errors clustered by them would be too uncertain to impose unasked.
FEWEST_IMPLIED_CLUSTERS = 10
# Numbers that all lie in this range are taken for years.
YEARS = (1800, 2100)
TIME_NAMES = frozenset({"t", "time", "year", "yr", "wave", "period"})


@dataclass(frozen=True, kw_only=True)
class Groups(Category):
    """A category that has a name, no gaps and no empty levels."""

    name: str
    columns: frozenset[str]
    """The columns of the data that it is made from."""

    def among(self, positions: Ints) -> "Groups":
        kept = self.take(positions).compact()
        return replace(self, codes=kept.codes, levels=kept.levels)


def groups_of(grouping: Grouping, scope: Scope, rows: Ints) -> Groups:
    """Returns one group for each combination of the grouping's values. `rows` are for error messages."""
    found, *others = (as_category(checked(node, scope, rows), node).compact() for node in grouping.nodes)
    for other in others:
        pairs, codes = np.unique(found.codes * len(other.levels) + other.codes, return_inverse=True)
        parts = (divmod(pair, len(other.levels)) for pair in pairs.tolist())
        found = Category(codes, tuple(f"{found.levels[first]}:{other.levels[second]}" for first, second in parts))
    name = grouping.nodes[0].title if len(grouping.nodes) == 1 else grouping.label
    columns = frozenset[str]().union(*(node.columns for node in grouping.nodes))
    return Groups(found.codes, found.levels, name=name, columns=columns)


def declared_clusters(table: Table, spec: ModelSpec, rows: Ints) -> list[Groups]:
    found = []
    for name in spec.cluster_columns:
        category = table.category(name).take(rows).compact()
        if len(category.levels) < 2:
            raise ModelError(
                f"It takes at least two clusters, but {quote(name)} has one value in the rows used.",
                "/model/cluster_by",
                cause="no_variation",
            )
        found.append(Groups(category.codes, category.levels, name=name, columns=frozenset({name})))
    return found


def implied_clusters(absorbed: Sequence[Groups], spec: ModelSpec, times: Numeric | None) -> list[Groups]:
    """Returns a panel's units. Their own intercepts leave their rows dependent in time (Bertrand et al. 2004)."""
    units = [groups for groups in absorbed if len(groups.levels) > 1 and spec.order_by not in groups.columns]
    if times is not None and not has_many_ties(np.diff(times.values)):
        return []
    if times is not None and (series := series_among(units, times)):
        return [series]
    if spec.rows_in_time_order:
        return [groups for groups in units if np.count_nonzero(np.diff(groups.codes)) < len(groups.levels)][:1]
    return [groups for groups in units if len(groups.levels) >= FEWEST_IMPLIED_CLUSTERS][:1]


def series_among(candidates: Iterable[Groups], times: Numeric) -> Groups | None:
    """Returns the first of these groupings whose rows follow one another in time, with few ties."""
    return next((g for g in candidates if not has_many_ties(Series(times.size, g.codes).steps(times))), None)


def with_implied_order(table: Table, specification: Specification) -> Specification:
    """Takes the time in `y ~ x | firm + year` as the order, unless the request says anything about it."""
    spec, absorbed = specification.spec, specification.formula.absorbed
    if len(absorbed) < 2 or spec.order_by or spec.rows_in_time_order or spec.one_per or spec.every_nth:
        return specification
    names = [node.name for grouping in absorbed for node in grouping.nodes if isinstance(node, Name)]
    times = [name for name in dict.fromkeys(names) if name in table and _holds_times(table, spec, name)]
    if len(times) != 1:
        return specification
    return replace(specification, spec=spec.model_copy(update={"order_by": times[0]}), is_order_implied=True)


def _holds_times(table: Table, spec: ModelSpec, name: str) -> bool:
    try:
        column = order_column(table, spec, name)
    except InputError:
        return False
    if column.is_date or name.lower() in TIME_NAMES:
        return True
    return bool(((column.values >= YEARS[0]) & (column.values <= YEARS[1]) | column.missing()).all())
