"""Every error as application/problem+json."""

from collections.abc import Sequence
from http import HTTPStatus

import orjson
from fastapi import FastAPI
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from linecheck.codes import ErrorCode
from linecheck.errors import InputError, ServerError
from linecheck.schemas.problem import Problem, problem_of, problem_with

MEDIA_TYPE = "application/problem+json"
HEADERS = {401: {"www-authenticate": "Bearer"}, 503: {"retry-after": "1"}}
NOT_ROUTED: dict[int, tuple[ErrorCode, str]] = {
    404: ("not_found", "There is nothing at this address. /docs lists the endpoints."),
    405: ("method_not_allowed", "This address does not take that method."),
}


class ProblemResponse(Response):
    """It leaves its code, and where a bug struck, for the request's line in the log."""

    def __init__(self, problem: Problem, trace: Sequence[str] = ()) -> None:
        super().__init__(orjson.dumps(problem), problem.status, HEADERS.get(problem.status), MEDIA_TYPE)
        self._logged = {"code": problem.code, "cause": problem.cause, "trace": list(trace)}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        scope.setdefault("state", {}).update(self._logged)
        await super().__call__(scope, receive, send)


async def _refused(_: Request, error: Exception) -> Response:
    if isinstance(error, RequestValidationError):
        first = error.errors()[0]
        error = InputError(f"The parameter {first['loc'][-1]}{first['msg'].removeprefix('Input')}.")
    assert isinstance(error, InputError | ServerError)
    return ProblemResponse(problem_of(error))


async def _not_routed(_: Request, error: Exception) -> Response:
    assert isinstance(error, HTTPException)
    code, detail = NOT_ROUTED.get(error.status_code, NOT_ROUTED[404])
    is_explained = error.detail != HTTPStatus(error.status_code).phrase
    response = ProblemResponse(problem_with(code, error.detail if is_explained else detail))
    response.headers.update(error.headers or {})
    return response


def install(app: FastAPI) -> None:
    app.add_exception_handler(InputError, _refused)
    app.add_exception_handler(ServerError, _refused)
    app.add_exception_handler(RequestValidationError, _refused)
    app.add_exception_handler(HTTPException, _not_routed)
