"""What can be asked of a table. The server and the library both answer through this list."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from linecheck.data.table import Table
from linecheck.schemas import requests
from linecheck.schemas.validate import ValidateRequest
from linecheck.services.compare.answer import compare
from linecheck.services.coverage import coverage
from linecheck.services.diagnose import diagnose
from linecheck.services.effects.answer import effects
from linecheck.services.lineup import lineup
from linecheck.services.predict import predict
from linecheck.services.remedies.answer import remedies
from linecheck.services.validate import validate

Format = Literal["json", "text", "html"]
# As text or HTML, a diagnosis skips what its report would not show.
NOT_SHOWN: dict[Format, dict[str, Any]] = {
    "json": {},
    "text": {"observations": "none", "plots": []},
    "html": {"observations": "none", "plot_format": "arrays"},
}


@dataclass(frozen=True)
class UseCase:
    schema: type[requests.DataRequest]
    serve: Callable[[Table, Any], Any]
    """Takes the table and a request of the schema's type, and returns the answer."""


USE_CASES = {
    "diagnose": UseCase(requests.DiagnoseRequest, lambda table, r: diagnose(table, r.model, r.options)),
    "remedies": UseCase(requests.DiagnoseRequest, lambda table, r: remedies(table, r.model, r.options)),
    "compare": UseCase(requests.CompareRequest, lambda table, r: compare(table, r.models, r.options)),
    "predict": UseCase(requests.PredictRequest, predict),
    "effects": UseCase(requests.EffectsRequest, effects),
    "validate": UseCase(ValidateRequest, lambda table, r: validate(table, r.predictions, r.options)),
    "coverage": UseCase(requests.CoverageRequest, coverage),
    "lineup": UseCase(requests.LineupRequest, lineup),
}
