"""Python's, NumPy's and pandas' values → those that JSON has."""

from collections.abc import Iterable, Mapping
from datetime import date, datetime, time, timedelta
from enum import Enum
from typing import Any

import numpy as np
from pydantic import BaseModel


def plain(value: Any) -> Any:
    """Containers are copied, so the result can be changed. What has no such form becomes its text."""
    if value is None or type(value) in (str, bool, int, float):
        return value
    if type(value) in (list, tuple):
        return [plain(item) for item in value]
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, BaseModel):
        return value.model_dump(exclude_defaults=True)
    import pandas as pd  # The command never gets this far, and it is slow to load.

    if value is pd.NA or value is pd.NaT:
        return None
    if isinstance(value, np.datetime64):
        return plain(pd.Timestamp(value))
    if isinstance(value, timedelta | np.timedelta64):
        return pd.Timedelta(value).total_seconds()
    if isinstance(value, np.float16 | np.float32):
        return float(str(value))  # A float32 0.1 becomes what 0.1 is in a formula.
    if isinstance(value, np.generic):
        return plain(value.item())
    if isinstance(value, datetime | date | time):
        return value.isoformat().removesuffix("T00:00:00")
    if isinstance(value, Enum):
        return plain(value.value)
    if isinstance(value, Iterable) and not isinstance(value, str | bytes):
        return [plain(item) for item in value]
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)
