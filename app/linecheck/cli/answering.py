"""What the commands that answer from a file share: their first arguments, their output and their exit codes."""

import argparse
import io
import os
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from linecheck.cli.flags import flag, keywords_of
from linecheck.errors import InputError
from linecheck.library.call import File
from linecheck.library.results import Result
from linecheck.prose import printable, quote
from linecheck.render.formats import Wanted, format_of_file, formats_of, wanted_of
from linecheck.render.tidy import TABLES
from linecheck.schemas.checks import Verdict
from linecheck.schemas.validate import ValidationVerdict

OK, NOT_OK, BAD_INPUT, FAILED, INTERRUPTED = 0, 1, 2, 3, 130


def add_arguments(
    parser: argparse.ArgumentParser, answer: type, has_several_models: bool = False, has_model: bool = True
) -> None:
    offered = formats_of(answer)
    parser.set_defaults(answer=answer, part=None, plot=None)
    parser.usage = f"%(prog)s FILE FORMULA{' [FORMULA ...]' if has_several_models else ''} [flags]"
    parser.epilog = "The exit code is 0 if the verdict is ok, 1 if it is not, 2 for bad input and 3 for a failure."
    parser.add_argument("file", metavar="FILE", help="CSV, a workbook, Parquet, SPSS or Stata; - for standard input")
    if has_several_models:
        parser.add_argument("models", metavar="FORMULA", nargs="+", help="in R's syntax, or a whole model as JSON")
    elif has_model:
        parser.add_argument("formula", metavar="FORMULA", nargs="?", help="in R's syntax, such as 'growth ~ dose'")
    parser.add_argument("--format", choices=offered, help="what to write (default: by the ending of --output, or text)")
    parser.add_argument("-o", "--output", metavar="FILE", type=Path, help="write to this file")
    if len(parts := TABLES.get(answer, {})) > 1:
        parser.add_argument("--part", choices=list(parts), help="the table that a CSV holds (default: the first)")
    if "svg" in offered:
        parser.add_argument("--plot", metavar="KIND", help="the plot that an image shows (default: the overview)")


def run(command: Callable[[argparse.Namespace], int], arguments: argparse.Namespace) -> int:
    # Windows would write a pipe or a file in a code page that lacks most letters.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        return command(arguments)
    except InputError as error:
        flags = f" (See {', '.join(map(flag, error.settings))}.)" if error.actions else ""
        print(f"linecheck: {printable(error.detail)}{flags}", file=sys.stderr)
        return BAD_INPUT
    except KeyboardInterrupt:
        return INTERRUPTED
    except Exception:
        # Python's own code for this is 1, which would read as a verdict.
        traceback.print_exc()
        return FAILED


def inputs_of(arguments: argparse.Namespace) -> tuple[File, dict[str, Any]]:
    keywords = keywords_for(arguments)
    if arguments.formula is None and "response" not in keywords:
        raise InputError("Give a formula after the file, such as 'y ~ x'.")
    return file_of(arguments), keywords


def file_of(arguments: argparse.Namespace) -> File:
    return sys.stdin.buffer.read() if arguments.file == "-" else arguments.file


def keywords_for(arguments: argparse.Namespace) -> dict[str, Any]:
    """The flags as keywords, without what the format would not show."""
    keywords = keywords_of(arguments)
    return keywords | wanted(arguments).trimmed(keywords)


def wanted(arguments: argparse.Namespace) -> Wanted:
    output = arguments.output
    name = arguments.format or (output and format_of_file(output)) or "text"
    if output and not output.parent.is_dir():
        raise InputError(f"There is no folder {quote(output.parent)} to write in.")
    if name in ("png", "pdf") and not output and sys.stdout.isatty():
        raise InputError(f"A terminal cannot show a {name.upper()}. Name a file with --output.")
    return wanted_of(arguments.answer, name, arguments.part, arguments.plot)


def exit_code(verdict: Verdict | ValidationVerdict) -> int:
    return OK if verdict.ok else NOT_OK


def write(result: Result, arguments: argparse.Namespace) -> None:
    asked = wanted(arguments)
    content = result.to_bytes(asked) + (b"\n" if asked.format == "json" else b"")
    if arguments.output is None:
        with _unless_reader_left():
            sys.stdout.buffer.write(content)
            sys.stdout.flush()
        return
    try:
        arguments.output.write_bytes(content)
    except OSError as error:
        raise InputError(f"The file {quote(arguments.output)} cannot be written: {error.strerror}.") from None


def print_text(text: str) -> None:
    with _unless_reader_left():
        print(text, flush=True)


@contextmanager
def _unless_reader_left() -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        # A reader such as `head` has seen enough. The exit code still gives the verdict.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
