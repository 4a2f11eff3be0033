"""Where the rows were observed."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from linecheck.arrays import Floats, Ints
from linecheck.data.column import Numeric
from linecheck.data.table import Table
from linecheck.errors import DataError, ModelError
from linecheck.memo import cached_property
from linecheck.models.groups import Groups
from linecheck.models.variables import check_magnitudes
from linecheck.prose import count, number, quote
from linecheck.schemas.requests import Coordinates
from linecheck.schemas.ways_out import NAME_CLUSTER
from linecheck.stats.multiway import is_nested
from linecheck.stats.neighbours import Sites, on_sphere, over_ground
from linecheck.stats.spatial_errors import Regions

POINTER = "/model/coordinates"
# Among fewer places, nothing is near or far: each is just a cluster.
FEWEST_PLACES = 5
DEGREES = {"longitude": (-180, 360), "latitude": (-90, 90)}


@dataclass(frozen=True)
class Places:
    names: tuple[str, ...]
    """The columns that hold `east` and `north`."""
    east: Floats
    north: Floats
    is_on_globe: bool
    occasions: Ints | None = None
    """Each row's time, if absorbed levels leave the places nothing to share but what happens at one time."""

    @cached_property
    def points(self) -> Floats:
        return on_sphere(self.east, self.north) if self.is_on_globe else np.column_stack([self.east, self.north])

    @cached_property
    def sites(self) -> Sites:
        return Sites.of(self.points)

    @cached_property
    def compared(self) -> Sites:
        """The sites whose neighbours are compared: with occasions, a map for each."""
        return self.sites if self.occasions is None else Sites.of(self.points, self.occasions)

    @cached_property
    def regions(self) -> Regions:
        return Regions.of(self.sites)

    def take(self, positions: Ints) -> "Places":
        occasions = None if self.occasions is None else np.unique(self.occasions[positions], return_inverse=True)[1]
        return replace(self, east=self.east[positions], north=self.north[positions], occasions=occasions)

    def distances(self, between_points: Floats) -> Floats:
        """Returns straight distances between `points` as people measure them: on the globe, in km over the ground."""
        return over_ground(between_points) if self.is_on_globe else between_points


def coordinate_columns(table: Table, coordinates: Coordinates | None) -> dict[str, Numeric]:
    """Returns the two columns, east first, or none without coordinates."""
    if coordinates is None:
        return {}
    named = coordinates.columns
    if list(named) not in (["x", "y"], list(DEGREES)) or len(set(named.values())) < 2:
        raise ModelError("Coordinates are two different columns: x and y, or longitude and latitude.", POINTER)
    found = {}
    for axis, name in named.items():
        table.require(name, f"{POINTER}/{axis}")
        column = table.column(name, "number")
        assert isinstance(column, Numeric)
        found[name] = column
    return found


def places_of(
    table: Table, coordinates: Coordinates | None, rows: Ints, absorbed: Sequence[Groups], times: Numeric | None
) -> Places | None:
    if coordinates is None:
        return None
    columns = {name: column.values[rows] for name, column in coordinate_columns(table, coordinates).items()}
    for axis, name in coordinates.columns.items():
        check_magnitudes(columns[name][:, None], [name])
        low, high = DEGREES.get(axis, (-np.inf, np.inf))
        if (is_outside := (columns[name] < low) | (columns[name] > high)).any():
            first = int(is_outside.argmax())
            raise DataError(
                f"A {axis} lies between {low} and {high} degrees, but {quote(name)} is "
                f"{number(columns[name][first], 6)} at {table.row_name(int(rows[first]))}. Check that the two are not "
                "swapped; projected coordinates go in x and y.",
                f"{POINTER}/{axis}",
                cause="impossible_value",
            )
    east, north = columns.values()
    places = Places(tuple(columns), east, north, coordinates.longitude is not None)
    if len(places.sites) < FEWEST_PLACES:
        raise ModelError(
            f"The rows lie at {count(len(places.sites), 'place')}, and it takes {FEWEST_PLACES} to tell near from far. "
            "Name a column that identifies the place as the cluster instead.",
            POINTER,
            [NAME_CLUSTER],
            cause="too_few_rows",
        )
    occasions = _occasions(places.sites, absorbed, times)
    return places if occasions is None else replace(places, occasions=occasions)


def _occasions(sites: Sites, absorbed: Sequence[Groups], times: Numeric | None) -> Ints | None:
    others = [groups.codes for groups in absorbed if not is_nested(groups.codes, sites.codes)]
    if len(others) == len(absorbed):
        return None
    occasions = next(iter(others), None) if times is None else np.unique(times.values, return_inverse=True)[1]
    return None if occasions is None or (occasions.max() + 1) * FEWEST_PLACES > len(occasions) else occasions
