"""Calls the service as a worker does, without HTTP."""

from typing import Any

import orjson

from linecheck.server import jobs


def call(endpoint: str, request: dict[str, Any]) -> Any:
    return orjson.loads(jobs.answer(jobs.Job(endpoint, orjson.dumps(request))).body)
