"""One call of the library: keywords → a request, and data → a table.

pandas and Arrow are imported where they are used, as the server and `linecheck --help` load this package too.
"""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from linecheck.data.table import Table
from linecheck.errors import DataError, InputError, ModelError
from linecheck.library.keywords import FIELDS, Part
from linecheck.library.statsmodels_results import is_result, refit_of
from linecheck.limits import Limits, check_limit, limited_to
from linecheck.machine import keep_freed_memory
from linecheck.prose import listing, quote, shorten, suggestion
from linecheck.schemas.files import Upload
from linecheck.schemas.requests import ModelSpec
from linecheck.schemas.validation import validated
from linecheck.services.uploads import answer_from_file
from linecheck.services.use_cases import USE_CASES

LONGEST_PATH = 300


class Frame(Protocol):
    """A pandas or polars frame, or anything else that exports Arrow."""

    def __arrow_c_stream__(self, requested_schema: Any = None) -> Any: ...


class Fitted(Protocol):
    """A statsmodels result, which brings its data and its model. For `validate`, any estimator."""

    def predict(self, *args: Any, **kwargs: Any) -> Any: ...


File = str | os.PathLike[str] | bytes
"""A path, or a file's content."""
Data = Frame | Mapping[str, Any] | Sequence[Mapping[str, Any]] | File | Fitted
Model = str | Mapping[str, Any] | ModelSpec
"""A formula, or a whole model such as a remedy's."""


@dataclass(frozen=True)
class Call:
    parts: dict[Part, dict[str, Any]]

    @classmethod
    def of(cls, keywords: Mapping[str, Any], taken: Mapping[Part, Mapping[str, Any]] = FIELDS) -> "Call":
        known = [name for fields in taken.values() for name in fields]
        for name in keywords:
            if name not in known:
                raise InputError(f"There is no keyword {quote(name)}. {suggestion(name, known, 'keywords')}")
        given = _plain(keywords)
        return cls({part: {name: given[name] for name in given if name in fields} for part, fields in taken.items()})

    def model(self, model: Model | None) -> dict[str, Any]:
        return model_fields(model) | self.parts["model"]

    def answer(
        self, use_case: str, data: Data, fields: dict[str, Any], serve: Callable[[Table, Any], Any] | None = None
    ) -> Any:
        """`fields` is the request without its data and options. `serve` stands in for the use case's own."""
        if is_result(data):
            return self._answer_for_result(use_case, data, fields, serve)
        request = validated(USE_CASES[use_case].schema, {"data": None, "options": self.parts["options"], **fields})
        respond = serve or USE_CASES[use_case].serve
        keep_freed_memory()
        with limited_to(self.limits):
            if is_file(data):
                return answer_from_file(upload_of(data, self.parts["reading"]), lambda table: respond(table, request))
            if reading := [name for name, value in self.parts["reading"].items() if value is not None]:
                raise InputError(f"The data are not a file, so {listing(reading)} cannot apply.")
            return respond(table_of(data), request)

    def _answer_for_result(
        self, use_case: str, result: Any, fields: dict[str, Any], serve: Callable[[Table, Any], Any] | None
    ) -> Any:
        """The keywords are applied once the result's own fit has been reproduced."""
        if "model" not in fields or fields["model"].get("formula") is not None:
            raise InputError("A statsmodels result brings its own model. To try another, give the data instead.")
        with limited_to(self.limits):
            refit = refit_of(result)
        if refit.lost_formula and use_case in ("effects", "predict"):
            raise ModelError(
                f"The result's formula does not give the same fit here, and {use_case} needs to know how its terms "
                "hang together. Give the frame, and the formula in R's syntax."
            )
        model = refit.fields | {name: value for name, value in fields["model"].items() if name != "formula"}
        answer = self.answer(use_case, refit.frame, fields | {"model": model}, serve)
        answer.notes[:0] = refit.notes
        return answer

    @property
    def limits(self) -> Limits:
        return validated(Limits, self.parts["limits"])


def model_fields(model: Model | None) -> dict[str, Any]:
    if model is None or isinstance(model, str):
        return {"formula": model}
    if not isinstance(model, Mapping | ModelSpec):
        raise InputError('A model must be a formula, such as "y ~ x", or a dict of its fields.', "/model")
    return _plain(model)


def is_file(data: Any) -> bool:
    return isinstance(data, str | os.PathLike | bytes)


def is_estimator(data: Any) -> bool:
    """A frame's column called predict is no method."""
    return any(callable(getattr(data, method, None)) for method in ("predict", "predict_proba"))


def upload_of(file: Any, reading: dict[str, Any]) -> Upload:
    if isinstance(file, bytes):
        return validated(Upload, {"file": file, **reading})
    # Path.expanduser would raise for a name such as Excel's ~$book.xlsx.
    path = Path(os.path.expanduser(file))  # noqa: PTH111
    try:
        check_limit("max_body_bytes", path.stat().st_size, "bytes in the file", "/file")
        content = path.read_bytes()
    except OSError as error:
        raise DataError(
            f"The file '{shorten(str(path), LONGEST_PATH)}' cannot be read: {error.strerror}.", "/file"
        ) from None
    return validated(Upload, {"file": content, "file_name": path.name, **reading})


def table_of(data: Any, pointer: str = "/data") -> Table:
    from linecheck.data.frames import table_from_python

    return table_from_python(data, pointer)


def _plain(value: Any) -> Any:
    from linecheck.data.plain import plain

    return plain(value)
