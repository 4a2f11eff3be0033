"""The /v1 endpoints. Bodies are read by the workers, so `openapi` describes them rather than FastAPI."""

from typing import Annotated, Literal

from fastapi import APIRouter, HTTPException, Path, Query, Request, Response
from fastapi.routing import APIRoute

from linecheck import examples
from linecheck.checks.registry import CHECKS
from linecheck.prose import suggestion
from linecheck.schemas.base import CheckName, described_as
from linecheck.schemas.compare import Comparison
from linecheck.schemas.coverage import Coverage
from linecheck.schemas.effects import Effects
from linecheck.schemas.examples import Examples
from linecheck.schemas.files import FileTable
from linecheck.schemas.lineup import Lineup
from linecheck.schemas.predict import Prediction
from linecheck.schemas.remedies import Remedies
from linecheck.schemas.report import CheckReport, Report
from linecheck.schemas.validate import Validation
from linecheck.server.dispatch import accepted_format, dispatch
from linecheck.services.use_cases import USE_CASES, Format

router = APIRouter()
KnownCheck = Annotated[str, described_as(Literal[*map(str, CHECKS)]), Path(description="The check to report.")]
FormatChoice = Annotated[
    Format | None, Query(description="The answer's format. Otherwise `Accept` decides, then JSON.")
]


@router.post("/v1/diagnose", response_model=Report, tags=["Diagnose"])
async def diagnose(request: Request, format: FormatChoice = None) -> Response:
    """Fit the model, run every check, and return the verdict with plot-ready arrays."""
    return await dispatch(request, "diagnose", format or accepted_format(request))


@router.post("/v1/diagnose/file", response_model=Report, tags=["Diagnose"], summary="Diagnose a file")
async def diagnose_file(request: Request, format: FormatChoice = None) -> Response:
    """The same report from an uploaded CSV, TSV, workbook, Parquet, SPSS or Stata file."""
    return await dispatch(request, "diagnose_file", format or accepted_format(request))


@router.post("/v1/checks/{check}", response_model=CheckReport, tags=["Diagnose"], summary="Run one check")
async def check(request: Request, check: KnownCheck) -> Response:
    """The report cut to one check, with the plots that show it."""
    return await dispatch(request, "check", check=CheckName(check))


@router.post("/v1/remedies", response_model=Remedies, tags=["Repair"], summary="Find remedies")
async def remedies(request: Request) -> Response:
    """Changed models for the problems found, each refitted and checked again, best first."""
    return await dispatch(request, "remedies")


@router.post("/v1/compare", response_model=Comparison, tags=["Repair"], summary="Compare models")
async def compare(request: Request) -> Response:
    """Up to ten models of one data set, with likelihoods on the original response scale."""
    return await dispatch(request, "compare")


@router.post("/v1/effects", response_model=Effects, tags=["Use"])
async def effects(request: Request, format: FormatChoice = None) -> Response:
    """Average slopes, contrasts and means in the response's own units, each with its intervals and a sentence."""
    return await dispatch(request, "effects", format or accepted_format(request))


@router.post("/v1/effects/file", response_model=Effects, tags=["Use"], summary="Effects from a file")
async def effects_file(request: Request, format: FormatChoice = None) -> Response:
    """As `/v1/effects`, with the data in an uploaded file."""
    return await dispatch(request, "effects_file", format or accepted_format(request))


@router.post("/v1/predict", response_model=Prediction, tags=["Use"])
async def predict(request: Request) -> Response:
    """Estimates and intervals for new rows: R's, and recommended ones that follow the spread and skew found."""
    return await dispatch(request, "predict")


@router.post("/v1/validate", response_model=Validation, tags=["Diagnose"], summary="Validate predictions")
async def validate(request: Request, format: FormatChoice = None) -> Response:
    """Judge predictions that were made elsewhere, by any model. Nothing is refitted."""
    return await dispatch(request, "validate", format or accepted_format(request))


@router.post("/v1/validate/file", response_model=Validation, tags=["Diagnose"], summary="Validate a file")
async def validate_file(request: Request, format: FormatChoice = None) -> Response:
    """As `/v1/validate`, with the data in an uploaded file."""
    return await dispatch(request, "validate_file", format or accepted_format(request))


@router.post("/v1/coverage", response_model=Coverage, tags=["Use"], summary="Compare groups")
async def coverage(request: Request) -> Response:
    """One fit for each group. Do their intervals hold the pooled estimate as often as random groups' do?"""
    return await dispatch(request, "coverage")


@router.post("/v1/lineup", response_model=Lineup, tags=["Use"], summary="Make a lineup")
async def lineup(request: Request) -> Response:
    """The real residual plot, hidden among 19 simulated under the fitted model."""
    return await dispatch(request, "lineup")


def _add_upload(route: APIRoute) -> None:
    name = f"{route.name}_file"

    async def upload(request: Request) -> Response:
        return await dispatch(request, name)

    router.post(
        f"{route.path}/file",
        name=name,
        response_model=route.response_model,
        tags=route.tags,
        summary=f"{route.summary or route.name.title()} from a file",
        description=f"As `{route.path}`, with the data in an uploaded file.",
    )(upload)


# Each use case also takes a file. Those that have formats have their own routes for that above.
for route in list(router.routes):
    if isinstance(route, APIRoute) and route.name in USE_CASES.keys() - {"diagnose", "effects", "validate"}:
        _add_upload(route)


@router.post("/v1/tables", response_model=FileTable, tags=["Data"], summary="Read a file")
async def tables(request: Request) -> Response:
    """A file as JSON columns, with their types and how the file was read."""
    return await dispatch(request, "tables")


@router.get("/v1/examples", tags=["Data"], summary="List the examples")
async def list_examples() -> Examples:
    """Data sets that each teach one thing."""
    return Examples(examples=list(examples.catalogue().values()))


@router.get("/v1/examples/{name}", tags=["Data"], summary="Get an example")
async def get_example(name: Annotated[str, Path(description="A name from the list.", examples=["curved"])]) -> Response:
    """A request that can be posted as it is to /v1/diagnose."""
    if name not in examples.catalogue():
        raise HTTPException(404, f"There is no such example. {suggestion(name, examples.catalogue(), 'examples')}")
    return Response(examples.request_body(name), media_type="application/json")
