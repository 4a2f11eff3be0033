"""A request id, a JSON log line and metrics for each request. None of them holds anything the caller sent as data."""

import logging
import re
import sys
import time
import uuid
from datetime import UTC, datetime

import orjson
from prometheus_client import Counter, Gauge, Histogram
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from linecheck.server.jobs import crash
from linecheck.server.problems import ProblemResponse
from linecheck.server.worker import Reply
from linecheck.server.workers import Workers

REQUEST_ID = re.compile(r"[A-Za-z0-9_-]{1,64}")
METHODS = ("GET", "HEAD", "POST", "OPTIONS")
QUIET_ROUTES = ("/healthz", "/readyz", "/metrics")
SECONDS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 120)

REQUESTS = Counter("linecheck_requests", "Requests answered.", ["route", "status"])
PROBLEMS = Counter("linecheck_problems", "Requests refused or failed.", ["code"])
VERDICTS = Counter("linecheck_verdicts", "Verdicts given, one for each model.", ["status"])
DURATION = Histogram("linecheck_request_seconds", "Time to answer.", ["route"], buckets=SECONDS)
IN_FLIGHT = Gauge("linecheck_jobs_in_flight", "Requests running in a worker or queued for one.")
HELD_BYTES = Gauge("linecheck_held_bytes", "Bytes of bodies and unread answers held.")

log = logging.getLogger("linecheck")


class JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        moment = datetime.fromtimestamp(record.created, UTC)
        entry = {"time": moment, "level": record.levelname.lower(), "message": record.getMessage()}
        return orjson.dumps(entry | getattr(record, "fields", {})).decode()


def set_up_logging(level: str) -> None:
    handler = logging.StreamHandler(sys.stdout)
    handler.setFormatter(JsonLines())
    for logger in (log, logging.getLogger("uvicorn")):
        logger.handlers, logger.propagate = [handler], False
        logger.setLevel(level.upper())
    # Uvicorn's own line would repeat ours, with the caller's query string in it.
    logging.getLogger("uvicorn.access").disabled = True


def watch(workers: Workers) -> None:
    IN_FLIGHT.set_function(lambda: workers.in_flight)
    HELD_BYTES.set_function(lambda: workers.held_bytes)


def count_verdicts(reply: Reply) -> None:
    for status, number in reply.verdicts.items():
        VERDICTS.labels(status).inc(number)


class Observed:
    """Also turns a bug into a problem here, inside the CORS layer, so that a browser can read it."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self.app(scope, receive, send)
            return
        given = Headers(scope=scope).get("x-request-id", "")
        request_id = given if REQUEST_ID.fullmatch(given) else uuid.uuid4().hex
        started, status, state = time.perf_counter(), 0, scope.setdefault("state", {})

        async def send_marked(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                marks = [(b"x-request-id", request_id.encode()), (b"x-content-type-options", b"nosniff")]
                message["headers"] = [*message["headers"], *marks]
            await send(message)

        try:
            await self.app(scope, receive, send_marked)
        except Exception as error:
            refusal = crash(error)
            state |= {"code": refusal.problem.code, "trace": refusal.trace}
            if not status:
                await ProblemResponse(refusal.problem, refusal.trace)(scope, receive, send_marked)
        seconds, route = time.perf_counter() - started, getattr(scope.get("route"), "path", "other")
        REQUESTS.labels(route, status).inc()
        DURATION.labels(route).observe(seconds)
        method = scope["method"] if scope["method"] in METHODS else "other"
        fields = {
            "request_id": request_id,
            "method": method,
            "route": route,
            "status": status,
            "ms": round(seconds * 1e3, 1),
        }
        fields |= {name: state[name] for name in ("code", "cause", "trace") if state.get(name)}
        if code := state.get("code"):
            PROBLEMS.labels(code).inc()
        level = logging.ERROR if state.get("trace") else logging.DEBUG if route in QUIET_ROUTES else logging.INFO
        log.log(level, "request", extra={"fields": fields})
