"""What can be asked of a table. The server and the library both answer through this list."""

from dataclasses import dataclass
from importlib import import_module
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


@dataclass(frozen=True)
class UseCase:
    schema: type[requests.DataRequest]
    answer: type
    place: str
    """Its function in `services`, which is loaded on first use, as a command needs only one."""
    fields: tuple[str, ...] = ()
    """Those of the request that the function takes after the table. With none, it takes the whole request."""

    @property
    def module(self) -> str:
        return f"linecheck.services.{self.place.partition(':')[0]}"

    def serve(self, table: Table, request: requests.DataRequest) -> Any:
        function = getattr(import_module(self.module), self.place.partition(":")[2])
        return function(table, *([getattr(request, name) for name in self.fields] or [request]))


ONE_MODEL = ("model", "options")
USE_CASES = {
    "diagnose": UseCase(requests.DiagnoseRequest, Report, "diagnose:diagnose", ONE_MODEL),
    "remedies": UseCase(requests.DiagnoseRequest, Remedies, "remedies.answer:remedies", ONE_MODEL),
    "compare": UseCase(requests.CompareRequest, Comparison, "compare.answer:compare", ("models", "options")),
    "predict": UseCase(requests.PredictRequest, Prediction, "predict:predict"),
    "effects": UseCase(requests.EffectsRequest, Effects, "effects.answer:effects"),
    "validate": UseCase(ValidateRequest, Validation, "validate:validate", ("predictions", "options")),
    "coverage": UseCase(requests.CoverageRequest, Coverage, "coverage:coverage"),
    "lineup": UseCase(requests.LineupRequest, Lineup, "lineup:lineup"),
    "verdict": UseCase(requests.DiagnoseRequest, Brief, "verdict:verdict", ONE_MODEL),
    "batch": UseCase(requests.BatchRequest, Batch, "batch.answer:batch"),
    "regression_table": UseCase(requests.RegressionTableRequest, RegressionTable, "regression_table:regression_table"),
}
