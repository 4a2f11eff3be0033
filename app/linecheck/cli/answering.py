"""What the commands that answer from a file share: their first arguments, their output and their exit codes."""

import argparse
import io
import os
import sys
import traceback
from collections.abc import Callable
from typing import Any

from linecheck.cli.flags import flag, keywords_of
from linecheck.errors import InputError
from linecheck.library.call import File
from linecheck.library.results import Printable
from linecheck.prose import printable
from linecheck.schemas.checks import Verdict
from linecheck.services.use_cases import NOT_SHOWN, Format

OK, NOT_OK, BAD_INPUT, FAILED, INTERRUPTED = 0, 1, 2, 3, 130


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s FILE FORMULA [--format {text,json,html}] [flags]"
    parser.epilog = "The exit code is 0 if the verdict is ok, 1 if it is not, 2 for bad input and 3 for a failure."
    parser.add_argument("file", metavar="FILE", help="CSV, a workbook, Parquet, SPSS or Stata; - for standard input")
    parser.add_argument("formula", metavar="FORMULA", nargs="?", help="in R's syntax, such as 'growth ~ dose'")
    parser.add_argument("--format", choices=list(NOT_SHOWN), default="text", help="the report's format (default: text)")


def run(command: Callable[[argparse.Namespace], int], arguments: argparse.Namespace) -> int:
    # Windows would write a pipe or a file in a code page that lacks most letters.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        return command(arguments)
    except InputError as error:
        flags = f" (See {', '.join(map(flag, error.settings))}.)" * bool(error.actions)
        print(f"linecheck: {printable(error.detail)}{flags}", file=sys.stderr)
        return BAD_INPUT
    except KeyboardInterrupt:
        return INTERRUPTED
    except Exception:
        # Python's own code for this is 1, which would read as a verdict.
        traceback.print_exc()
        return FAILED


def inputs_of(arguments: argparse.Namespace) -> tuple[File, dict[str, Any]]:
    keywords = keywords_of(arguments)
    if arguments.formula is None and "response" not in keywords:
        raise InputError("Give a formula after the file, such as 'y ~ x'.")
    return sys.stdin.buffer.read() if arguments.file == "-" else arguments.file, keywords


def exit_code(verdict: Verdict) -> int:
    return OK if verdict.ok else NOT_OK


def print_report(report: Printable, answer_format: Format) -> None:
    print_text({"text": report.__str__, "json": report.to_json, "html": report.to_html}[answer_format]())


def print_text(text: str) -> None:
    try:
        print(text, flush=True)
    except BrokenPipeError:
        # A reader such as `head` has seen enough. The exit code still gives the verdict.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
