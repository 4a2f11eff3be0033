"""A formula's random terms, evaluated and gathered by the groups that they vary between."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from linecheck.arrays import Floats, Ints
from linecheck.data.column import Category
from linecheck.errors import ModelError
from linecheck.formula.design import INTERCEPT, Design, Frame, plan_design
from linecheck.formula.evaluate import Scope
from linecheck.formula.syntax import Node
from linecheck.formula.terms import Formula, RandomTerm
from linecheck.limits import check_limit
from linecheck.memo import cached_property
from linecheck.models.groups import Groups, groups_of
from linecheck.models.mixed.random_design import RandomDesign
from linecheck.models.variables import check_magnitudes, usable
from linecheck.prose import count, quote
from linecheck.stats.multiway import is_nested

# The time of a fit grows with the number of variances and correlations, and no data estimate more than these.
MOST_PARAMETERS = 80
# A column of a random term must have this share that the earlier ones do not explain.
LEAST_NEW_SHARE = 1e-9
# Errors clustered by fewer groups than this say almost nothing, so a finer grouping serves if there is one.
FEWEST_CLUSTERS = 5


@dataclass(frozen=True)
class RandomGrouping:
    """One grouping of the rows, with all the terms that vary between its groups."""

    groups: Groups
    terms: tuple[RandomTerm, ...]
    plans: tuple[Design, ...]
    variables: Frame
    has_residual_variance: bool
    """Whether the rows have a variance of their own to estimate, which an effect for each row would repeat."""

    @cached_property
    def effects(self) -> list[str]:
        """R's name for each effect that a group has."""
        return [name for plan in self.plans for name in plan.names]

    @property
    def nodes(self) -> dict[str, Node]:
        """The variables whose effects vary between the groups, by their text."""
        return {variable.text: variable for term in self.terms for variable in term.variables}

    @property
    def slope_columns(self) -> frozenset[str]:
        """The columns of the data that those are made from."""
        return frozenset[str]().union(*(node.columns for node in self.nodes.values()))

    @cached_property
    def has_intercepts(self) -> bool:
        """Whether each group has its own level, through an intercept or a mean for each level of a category."""
        return INTERCEPT in self.effects or any(
            all(isinstance(self.variables[variable.text], Category) for variable in part)
            for term in self.terms
            for part in term.terms
        )

    @cached_property
    def standardizer(self) -> Floats:
        """Turns the columns as written into those of `design`, and the effects of `design` into those as written."""
        return self._as_written.standardizer()

    @cached_property
    def design(self) -> RandomDesign:
        return replace(self._as_written, columns=self._as_written.columns @ self.standardizer)

    def take(self, positions: Ints) -> "RandomGrouping":
        variables = {text: value.take(positions) for text, value in self.variables.items()}
        return replace(self, groups=self.groups.among(positions), variables=variables)

    def columns_at(self, variables: Frame, n: int) -> Floats:
        """Return the random design, as written, for these values of the terms' variables."""
        return np.hstack([plan.matrix(variables, n) for plan in self.plans])

    @cached_property
    def _as_written(self) -> RandomDesign:
        groups, widths = self.groups, tuple(len(plan.names) for plan in self.plans)
        what = f"products of random effects ({groups.size:,} rows by {sum(widths):,} squared)"
        check_limit(
            "max_design_cells", groups.size * sum(widths) ** 2, what, way_out="Use fewer rows or random slopes."
        )
        columns = self.columns_at(self.variables, groups.size)
        check_magnitudes(columns, self.effects)
        design = RandomDesign(groups.name, groups.codes, len(groups.levels), columns, widths)
        for term, own in zip(self.terms, design.terms, strict=True):
            _check_term(term, columns[:, own], self.effects[own], groups, self.has_residual_variance)
        return design


def random_groupings(
    formula: Formula, fixed: Frame, scope: Scope, rows: Ints, has_residual_variance: bool
) -> tuple[RandomGrouping, ...]:
    """Return them in lme4's order, most groups first. A variable that is also `fixed` keeps its reference level."""
    by_grouping: dict[frozenset[str], list[RandomTerm]] = {}
    for term in formula.random:
        by_grouping.setdefault(frozenset(node.text for node in term.grouping.nodes), []).append(term)
    found = []
    for terms in by_grouping.values():
        nodes = [variable for term in terms for variable in term.variables]
        variables = {node.text: fixed.get(node.text) or usable(node, scope, rows) for node in nodes}
        plans = tuple(plan_design(term, variables) for term in terms)
        groups = groups_of(terms[0].grouping, scope, rows)
        _check_groups(groups, has_residual_variance)
        found.append(RandomGrouping(groups, tuple(terms), plans, variables, has_residual_variance))
    widths = [len(plan.names) for grouping in found for plan in grouping.plans]
    if (parameters := sum(width * (width + 1) // 2 for width in widths)) > MOST_PARAMETERS:
        raise ModelError(
            f"The random terms have {parameters:,} variances and correlations, where the limit is {MOST_PARAMETERS}. "
            "For a category whose effect differs between groups, write (1 | group) + (1 | group:category)."
        )
    return tuple(sorted(found, key=lambda grouping: -len(grouping.groups.levels)))


def outermost_groups(groupings: Sequence[RandomGrouping]) -> list[Groups]:
    """Return the groups by which to cluster errors: the one outermost grouping, or the two smallest that cross."""
    every = [grouping.groups for grouping in reversed(groupings)]
    enough = [groups for groups in every if len(groups.levels) >= FEWEST_CLUSTERS] or every[-1:]
    outermost: list[Groups] = []
    for groups in enough:
        if not any(is_nested(groups.codes, outer.codes) for outer in outermost):
            outermost.append(groups)
    return outermost[1::-1]


def _check_groups(groups: Groups, has_residual_variance: bool) -> None:
    name = quote(groups.name)
    if len(groups.levels) < 2:
        raise ModelError(
            f"{name} has one value in the rows used, so it has no variance. Remove its random term.",
            cause="no_variation",
        )
    if len(groups.levels) == groups.size and has_residual_variance:
        raise ModelError(
            f"Each value of {name} has one row, so the variance between its groups cannot be told from that between "
            "rows. Remove its random term."
        )


def _check_term(
    term: RandomTerm, columns: Floats, names: list[str], groups: Groups, has_residual_variance: bool
) -> None:
    if columns.shape[1] * len(groups.levels) + has_residual_variance > groups.size:
        raise ModelError(
            f"{term.text} gives each of {len(groups.levels):,} groups {count(columns.shape[1], 'effect')}, which "
            f"{groups.size:,} rows cannot tell from the variance between rows. Remove a random slope, or add rows to "
            "each group."
        )
    is_new = np.abs(np.diagonal(np.linalg.qr(columns, mode="r"))) > LEAST_NEW_SHARE * np.linalg.norm(columns, axis=0)
    if not is_new.all():
        raise ModelError(
            f"In {term.text}, {quote(names[int(is_new.argmin())])} is constant or repeats the effects before it. "
            "Remove it from the term."
        )
