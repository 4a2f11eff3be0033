"""The web page, and what operators poll."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from fastapi import APIRouter, Request, Response
from fastapi.responses import FileResponse, PlainTextResponse
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from linecheck.schemas.base import AnswerPart

WEB = Path(__file__).parent / "web"
PAGE_POLICY = "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; frame-ancestors 'none'"

router = APIRouter(tags=["Operate"])


@dataclass(kw_only=True)
class Health(AnswerPart):
    """The service is answering."""

    status: Literal["ok"] = "ok"
    """Always `ok`."""


@router.get("/", include_in_schema=False)
async def page() -> Response:
    return FileResponse(
        WEB / "index.html", headers={"content-security-policy": PAGE_POLICY, "cache-control": "no-cache"}
    )


@router.get("/healthz", summary="Liveness")
async def healthz() -> Health:
    """Answers while the process is alive, however busy the workers are."""
    return Health()


@router.get("/readyz", summary="Readiness")
async def readyz(request: Request) -> Health:
    """Answers 200 while a request would be taken, and 503 while the queue is full."""
    request.state.workers.check_room(is_long=False)
    return Health()


@router.get("/metrics", response_class=PlainTextResponse)
async def metrics() -> Response:
    """Prometheus metrics."""
    return Response(generate_latest(), media_type=CONTENT_TYPE_LATEST)
