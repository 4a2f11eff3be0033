"""A request as plain values → its schema, or an error that explains each field at fault."""

from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from linecheck.errors import InputError, pointer_to
from linecheck.prose import listing, quote, suggestion
from linecheck.schemas.requests import ModelSpec, Options
from linecheck.schemas.validate import PredictionSpec

Request = TypeVar("Request", bound=BaseModel)
PARTS: dict[str, type[BaseModel]] = {"model": ModelSpec, "options": Options, "predictions": PredictionSpec}
EXAMPLES: dict[str | int, str] = {
    "model": ', such as {"formula": "y ~ x"}',
    "options": "",
    "predictions": ', such as {"observed": "y", "predicted": "p"}',
}


def validated(schema: type[Request], document: Any) -> Request:
    try:
        return schema.model_validate(document)
    except ValidationError as invalid:
        errors = invalid.errors(include_url=False, include_input=False)[:50]
    # A union reports each of its branches; one fault for each field is enough.
    by_path: dict[tuple[str | int, ...], list[ErrorDetails]] = {}
    for error in sorted(errors, key=lambda error: error["type"] != "extra_forbidden"):
        by_path.setdefault(_path(document, error), []).append(error)
    faults = [(pointer_to(*path), _explain(schema, path, own)) for path, own in list(by_path.items())[:10]]
    refusal = InputError(" ".join(detail for _, detail in faults[:3]), faults[0][0])
    refusal.faults = faults
    raise refusal


def _path(document: Any, error: ErrorDetails) -> tuple[str | int, ...]:
    """The error's location without the names of union branches."""
    path = []
    for step in error["loc"]:
        if (isinstance(document, dict) and step in document) or (isinstance(document, list) and isinstance(step, int)):
            document = document[step]  # type: ignore[index]
            path.append(step)
        elif error["type"] == "missing":
            path.append(step)
    return tuple(path)


def _explain(schema: type[BaseModel], path: tuple[str | int, ...], errors: list[ErrorDetails]) -> str:
    place = ".".join(quote(step)[1:-1] for step in path)
    if errors[0]["type"] == "missing":
        return f"The field {place} is missing."
    if errors[0]["type"] == "extra_forbidden":
        field, owner = str(path[-1]), schema
        for step in path[:-1]:
            if step in owner.model_fields:
                owner = _models_in(owner.model_fields[str(step)].annotation)[0]
        home = next(
            (name for name, part in PARTS.items() if field in part.model_fields and name in schema.model_fields), None
        )
        hint = f"It belongs in {home}." if home else suggestion(field, owner.model_fields, "fields")
        return f"There is no field {place}. {hint}"
    if errors[0]["type"] == "model_type":
        return f"{place} should be an object{EXAMPLES.get(path[0], EXAMPLES['model'])}."
    if not errors[0]["msg"].startswith("Input should be "):
        return f"{place}: {errors[0]['msg']}."
    wants = dict.fromkeys(error["msg"].removeprefix("Input should be ") for error in errors)
    return f"{place} should be {listing(list(wants), last='or')}."


def _models_in(annotation: Any) -> list[type[BaseModel]]:
    if hasattr(annotation, "model_fields"):
        return [annotation]
    return [model for inner in get_args(annotation) for model in _models_in(inner)]
