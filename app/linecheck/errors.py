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
        self.faults: list[tuple[str, str]] = []


class FieldErrors(RequestError):
    """Several faults at once, each a pointer and a detail."""

    def __init__(self, faults: list[tuple[str, str]]) -> None:
        super().__init__(" ".join(detail for _, detail in faults[:3]), faults[0][0])
        self.faults = faults


class UnreadableBody(RequestError):
    status = 400
    code = "unreadable_body"
    title = "The body cannot be read"


class Unauthorized(RequestError):
    status = 401
    code = "unauthorized"
    title = "An API key is needed"


class UnsupportedMedia(RequestError):
    status = 415
    code = "unsupported_media_type"
    title = "The media type is not supported"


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


class Busy(RequestError):
    status = 503
    code = "busy"
    title = "The service is busy"


class WorkerLost(Busy):
    code = "worker_lost"
    title = "The worker stopped"


class PastDeadline(RequestError):
    status = 504
    code = "deadline_exceeded"
    title = "The request took too long"


class Failure(RequestError):
    status = 500
    code = "internal_error"
    title = "The service failed"


def pointer_to(*path: str | int) -> str:
    return "".join("/" + str(step)[:80].replace("~", "~0").replace("/", "~1") for step in path)
