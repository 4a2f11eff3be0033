"""An answer → JSON."""

from typing import Any

import orjson
from pydantic import BaseModel


def json_bytes(answer: Any) -> bytes:
    return orjson.dumps(answer, default=_as_json, option=orjson.OPT_SERIALIZE_NUMPY)


def _as_json(value: Any) -> Any:
    """orjson writes only contiguous arrays itself."""
    return value.model_dump() if isinstance(value, BaseModel) else value.tolist()
