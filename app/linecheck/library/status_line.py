"""One line in a terminal or a notebook that says what long work is doing, and is wiped when it ends."""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from linecheck.progress import announcing_to
from linecheck.prose import shorten

# Work that ends before the first of these shows nothing.
REDRAW_SECONDS = 0.5
WIDTH = 70


@contextmanager
def status_line(task: str) -> Iterator[None]:
    if not (sys.stderr and sys.stderr.isatty()) and "ipykernel" not in sys.modules:
        yield
        return
    steps, started, finished = [""], time.monotonic(), threading.Event()

    def redraw() -> None:
        line = ""
        while not finished.wait(REDRAW_SECONDS):
            line = shorten(f"{time.monotonic() - started:3.0f} s  {task}{steps[-1] and ': '}{steps[-1]}", WIDTH)
            _write(line)
        if line:
            _write("")

    drawer = threading.Thread(target=redraw)
    drawer.start()
    try:
        with announcing_to(steps.append):
            yield
    finally:
        finished.set()
        drawer.join()


def _write(line: str) -> None:
    """Spaces wipe the last line, since an older Windows console would print an escape code as it is."""
    print(f"\r{line:{WIDTH}}\r", end="", file=sys.stderr, flush=True)
