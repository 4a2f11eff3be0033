"""Loading is most of what a command takes, so it is spared what it does not need."""

import atexit
import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def without_collecting() -> Iterator[None]:
    """Loading makes many objects and no garbage. Looking for some then, or at the exit, adds a fifth to a short run."""
    atexit.register(gc.freeze)
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def load_arrow_without_pandas() -> None:
    """Arrow looks for pandas once, on making its first array, and loads it if it is there. No command needs it."""
    import pyarrow as pa

    sys.meta_path.insert(0, hiding := _HidingPandas())
    try:
        pa.array([""])
    finally:
        sys.meta_path.remove(hiding)


class _HidingPandas:
    def find_spec(self, name: str, *_: object, **__: object) -> None:
        if name == "pandas":
            raise ModuleNotFoundError(name)
