"""What a field's annotation allows, for forms and flags, where every value arrives as text."""

from types import NoneType, UnionType
from typing import Annotated, Any, Union, get_args, get_origin

from pydantic import BaseModel


def alternatives(annotation: Any) -> list[Any]:
    """List the types of a union, without None and without their constraints."""
    origin = get_origin(annotation)
    if origin is Annotated:
        return alternatives(get_args(annotation)[0])
    if origin in (Union, UnionType):
        return [inner for branch in get_args(annotation) for inner in alternatives(branch)]
    return [] if annotation is NoneType else [annotation]


def is_list(kind: Any) -> bool:
    return get_origin(kind) is list


def is_object(kind: Any) -> bool:
    return get_origin(kind) is dict or (isinstance(kind, type) and issubclass(kind, BaseModel))


def is_structured(annotation: Any) -> bool:
    """Say whether the field can hold more than one word or number."""
    return any(kind is Any or is_list(kind) or is_object(kind) for kind in alternatives(annotation))
