"""What can be asked of a table. The server and the library both answer through this list."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from linecheck.data.table import Table
from linecheck.schemas import requests
from linecheck.schemas.batch import Batch, Brief
from linecheck.schemas.compare import Comparison
from linecheck.schemas.coverage import Coverage
from linecheck.schemas.effects import Effects
from linecheck.schemas.lineup import Lineup
from linecheck.schemas.predict import Prediction
from linecheck.schemas.regression_table import RegressionTable
from linecheck.schemas.remedies import Remedies
from linecheck.schemas.report import Report
from linecheck.schemas.validate import ValidateRequest, Validation
from linecheck.services.batch.answer import batch
from linecheck.services.compare.answer import compare
from linecheck.services.coverage import coverage
from linecheck.services.diagnose import diagnose
from linecheck.services.effects.answer import effects
from linecheck.services.lineup import lineup
from linecheck.services.predict import predict
from linecheck.services.regression_table import regression_table
from linecheck.services.remedies.answer import remedies
from linecheck.services.validate import validate
from linecheck.services.verdict import verdict


@dataclass(frozen=True)
class UseCase:
    schema: type[requests.DataRequest]
    answer: type
    serve: Callable[[Table, Any], Any]
    """Takes the table and a request of the schema's type, and returns the answer."""


USE_CASES = {
    "diagnose": UseCase(requests.DiagnoseRequest, Report, lambda table, r: diagnose(table, r.model, r.options)),
    "remedies": UseCase(requests.DiagnoseRequest, Remedies, lambda table, r: remedies(table, r.model, r.options)),
    "compare": UseCase(requests.CompareRequest, Comparison, lambda table, r: compare(table, r.models, r.options)),
    "predict": UseCase(requests.PredictRequest, Prediction, predict),
    "effects": UseCase(requests.EffectsRequest, Effects, effects),
    "validate": UseCase(ValidateRequest, Validation, lambda table, r: validate(table, r.predictions, r.options)),
    "coverage": UseCase(requests.CoverageRequest, Coverage, coverage),
    "lineup": UseCase(requests.LineupRequest, Lineup, lineup),
    "verdict": UseCase(requests.DiagnoseRequest, Brief, lambda table, r: verdict(table, r.model, r.options)),
    "batch": UseCase(requests.BatchRequest, Batch, batch),
    "regression_table": UseCase(requests.RegressionTableRequest, RegressionTable, regression_table),
}
