"""Refusals: what is raised when a request cannot be answered. Each becomes an RFC 9457 problem."""


class RequestError(Exception):
    """`detail` names the cause and the way out; `pointer` is a JSON pointer to the field at fault."""

    status = 422
    code = "invalid_request"
    title = "The request is not valid"

    def __init__(self, detail: str, pointer: str = "") -> None:
        super().__init__(detail, pointer)
        self.detail = detail
        self.pointer = pointer


class DataError(RequestError):
    code = "invalid_data"
    title = "The data cannot be used"


class ModelError(RequestError):
    code = "invalid_model"
    title = "The model cannot be fitted"


class LimitError(RequestError):
    status = 413
    code = "limit_exceeded"
    title = "The request is over a limit"


def pointer_to(*path: str | int) -> str:
    return "".join("/" + str(step)[:80].replace("~", "~0").replace("/", "~1") for step in path)
