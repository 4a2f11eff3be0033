"""Names for the array types used throughout."""

from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Bools = NDArray[np.bool_]
Element = TypeVar("Element", bound=np.generic)

NO_ROWS: Ints = np.zeros(0, np.intp)
