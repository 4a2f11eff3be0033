"""The /v1 endpoints. Bodies are read by the workers, so `openapi` describes them rather than FastAPI."""

from typing import Annotated, Literal

from fastapi import APIRouter, HTTPException, Path, Request, Response

from linecheck import examples
from linecheck.checks.registry import CHECKS
from linecheck.prose import suggestion
from linecheck.schemas.base import CheckName, described_as
from linecheck.schemas.examples import Examples
from linecheck.schemas.files import FileTable
from linecheck.schemas.report import CheckReport
from linecheck.server.dispatch import dispatch
from linecheck.server.jobs import ENDPOINTS
from linecheck.server.negotiation import check_query

router = APIRouter()
KnownCheck = Annotated[str, described_as(Literal[*map(str, CHECKS)]), Path(description="The check to report.")]


def _add(name: str, tag: str, summary: str, description: str) -> None:
    """Serves a use case, both with JSON and with a file."""
    path = f"/v1/{name}"
    _post(name, path, tag, summary, description)
    _post(f"{name}_file", f"{path}/file", tag, f"{summary} from a file", f"As `{path}`, with the data in a file.")


def _post(name: str, path: str, tag: str, summary: str, description: str) -> None:
    async def answer(request: Request) -> Response:
        return await dispatch(request, name)

    model = ENDPOINTS[name].answer
    router.post(path, name=name, response_model=model, tags=[tag], summary=summary, description=description)(answer)


_add("diagnose", "Diagnose", "Diagnose", "Fit the model, run every check, and return the verdict with plots.")
_add("verdict", "Diagnose", "Get the verdict", "Only the verdict and the coefficients: the answer for a program.")
_add("batch", "Diagnose", "Fit many models", "The brief answer for each group or response, with q-values.")
_add("validate", "Diagnose", "Validate predictions", "Judge predictions made elsewhere. Nothing is refitted.")
_add("remedies", "Repair", "Find remedies", "Changed models for the problems found, each checked again, best first.")
_add("compare", "Repair", "Compare models", "Up to ten models, with likelihoods on the original response scale.")
_add("effects", "Use", "Effects", "Average slopes, contrasts and means in the response's own units, with sentences.")
_add("predict", "Use", "Predict", "Estimates and intervals for new rows: R's, and ones that follow what was found.")
_add("regression_table", "Use", "Make a regression table", "Models side by side, as Markdown, LaTeX and HTML.")
_add("coverage", "Use", "Compare groups", "Do the groups' intervals hold the pooled estimate as random groups' do?")
_add("lineup", "Use", "Make a lineup", "The real residual plot, hidden among 19 simulated under the fitted model.")


@router.post("/v1/checks/{check}", response_model=CheckReport, tags=["Diagnose"], summary="Run one check")
async def check(request: Request, check: KnownCheck) -> Response:
    """The report cut to one check, with the plots that show it."""
    return await dispatch(request, "check", CheckName(check))


@router.post("/v1/tables", response_model=FileTable, tags=["Data"], summary="Read a file")
async def tables(request: Request) -> Response:
    """A file as JSON columns, with their types and how the file was read."""
    return await dispatch(request, "tables")


@router.get("/v1/examples", tags=["Data"], summary="List the examples")
async def list_examples(request: Request) -> Examples:
    """Data sets that each teach one thing."""
    check_query(request)
    return Examples(examples=list(examples.catalogue().values()))


@router.get("/v1/examples/{name}", tags=["Data"], summary="Get an example")
async def get_example(
    request: Request, name: Annotated[str, Path(description="A name from the list.", examples=["curved"])]
) -> Response:
    """A request that can be posted as it is to the example's `endpoint`."""
    check_query(request)
    if name not in examples.catalogue():
        raise HTTPException(404, f"There is no such example. {suggestion(name, examples.catalogue(), 'examples')}")
    return Response(examples.request_body(name), media_type="application/json")
