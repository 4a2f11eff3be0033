"""The examples in the OpenAPI document. The answers are the service's own, shortened."""

import json
from typing import Any

import orjson

from linecheck import examples
from linecheck.server import jobs
from linecheck.services.use_cases import USE_CASES

# The first twelve of Ezekiel's (1930) stopping distances, and a made-up grouping.
CARS = {"speed": [4, 4, 7, 7, 8, 9, 10, 10, 10, 11, 11, 12], "dist": [2, 10, 4, 22, 16, 10, 18, 26, 34, 17, 28, 14]}
PLAIN: dict[str, Any] = {"data": CARS, "model": {"formula": "dist ~ speed"}}
SAMPLE_REQUESTS: dict[str, dict[str, Any]] = {
    "diagnose": PLAIN,
    "check": PLAIN,
    "remedies": {
        "data": {
            "dose": list(range(1, 13)),
            "growth": [5.1, 8.8, 12.3, 14.1, 16.2, 17.0, 17.4, 17.9, 16.8, 15.9, 13.7, 11.2],
        },
        "model": {"formula": "growth ~ dose"},
    },
    "compare": {"data": CARS, "models": [PLAIN["model"], {"formula": "sqrt(dist) ~ speed"}]},
    "predict": PLAIN | {"new_data": {"speed": [6, 20]}},
    "coverage": PLAIN | {"data": CARS | {"track": ["north", "south"] * 6}, "by": "track"},
    "effects": PLAIN | {"variables": ["speed"]},
    "lineup": PLAIN,
    "validate": {
        "data": CARS | {"forecast": [4 * speed - 7 for speed in CARS["speed"]]},
        "predictions": {"observed": "dist", "predicted": "forecast"},
    },
    "verdict": PLAIN,
    "batch": PLAIN | {"data": CARS | {"track": ["north", "south"] * 6}, "by": "track", "responses": ["dist"]},
    "regression_table": {
        "data": CARS,
        "models": [PLAIN["model"], {"formula": "sqrt(dist) ~ speed"}],
        "names": ["Plain", "Root"],
    },
}
MOST_ITEMS, DIGITS = 2, 4


def _as_upload(request: dict[str, Any]) -> dict[str, Any]:
    rows = [request["data"], *zip(*request["data"].values(), strict=True)]
    fields = {"file": "".join(",".join(map(str, row)) + "\n" for row in rows)} | request.get("model", {})
    return fields | {name: value for name, value in request.items() if name not in ("data", "model")}


SAMPLE_REQUESTS |= {f"{name}_file": _as_upload(SAMPLE_REQUESTS[name]) for name in USE_CASES}
SAMPLE_REQUESTS["tables"] = _as_upload({"data": CARS})


def sample_answer(operation: str) -> Any:
    if operation == "list_examples":
        return _shortened(orjson.loads(orjson.dumps({"examples": list(examples.catalogue().values())})))
    if operation not in SAMPLE_REQUESTS:
        return {"get_example": PLAIN, "healthz": {"status": "ok"}, "readyz": {"status": "ok"}}.get(operation)
    request = SAMPLE_REQUESTS[operation]
    job = jobs.Job(operation, orjson.dumps(request))
    if jobs.ENDPOINTS[operation].takes_form:
        texts = {name: value if isinstance(value, str) else json.dumps(value) for name, value in request.items()}
        parts = [
            f'--_\r\nContent-Disposition: form-data; name="{name}"\r\n\r\n{text}\r\n' for name, text in texts.items()
        ]
        job = jobs.Job(operation, "".join([*parts, "--_--\r\n"]).encode(), "multipart/form-data; boundary=_")
    body = jobs.answer(job).body
    assert isinstance(body, bytes)
    return _shortened(orjson.loads(body))


def _shortened(value: Any) -> Any:
    """Rounded too, so that the document is the same on every machine."""
    if isinstance(value, dict):
        return {key: _shortened(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_shortened(item) for item in value[:MOST_ITEMS]]
    return float(f"{round(value, 9) + 0.0:.{DIGITS}g}") if isinstance(value, float) else value
