"""`functools.cached_property` without the lock that Python 3.11 takes on every first use."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

Value = TypeVar("Value")


class cached_property(Generic[Value]):
    def __init__(self, compute: Callable[[Any], Value]) -> None:
        self.compute, self.name = compute, compute.__name__

    def __get__(self, instance: Any, owner: type) -> Value:
        value = instance.__dict__[self.name] = self.compute(instance)
        return value
