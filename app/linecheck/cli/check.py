"""`linecheck check`: a file and a formula → a report, and an exit code to gate on."""

import argparse
import io
import os
import shlex
import sys
import traceback
from typing import Any

from linecheck.cli.flags import add_flags, as_flags, keywords_of
from linecheck.cli.status_line import status_line
from linecheck.errors import InputError
from linecheck.library.call import File, model_fields
from linecheck.library.display import wrapped
from linecheck.library.functions import diagnose, remedies
from linecheck.library.keywords import FIELDS
from linecheck.prose import printable
from linecheck.services.use_cases import NOT_SHOWN

OK, NOT_OK, BAD_INPUT, FAILED, INTERRUPTED = 0, 1, 2, 3, 130


def describe(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s FILE FORMULA [--format {text,json,html}] [flags]"
    parser.description = "Fit a model to a file, and say what can be trusted and what to repair first."
    parser.epilog = "The exit code is 0 if the verdict is ok, 1 if it is not, 2 for bad input and 3 for a failure."
    parser.add_argument("file", metavar="FILE", help="CSV, a workbook, Parquet, SPSS or Stata; - for standard input")
    parser.add_argument("formula", metavar="FORMULA", nargs="?", help="in R's syntax, such as 'growth ~ dose'")
    parser.add_argument("--format", choices=list(NOT_SHOWN), default="text", help="the report's format (default: text)")
    parser.add_argument("--no-remedy", action="store_true", help="in text, skip the search for the first remedy")
    add_flags(parser)


def run(arguments: argparse.Namespace) -> int:
    # Windows would write a pipe or a file in a code page that lacks most letters.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        return _check(arguments)
    except InputError as error:
        print(f"linecheck: {printable(error.detail)}", file=sys.stderr)
        return BAD_INPUT
    except KeyboardInterrupt:
        return INTERRUPTED
    except Exception:
        # Python's own code for this is 1, which would read as a verdict.
        traceback.print_exc()
        return FAILED


def _check(arguments: argparse.Namespace) -> int:
    keywords = keywords_of(arguments)
    if arguments.formula is None and "response" not in keywords:
        raise InputError("Give a formula after the file, such as 'y ~ x'.")
    file = sys.stdin.buffer.read() if arguments.file == "-" else arguments.file
    with status_line("checking the model"):
        report = diagnose(file, arguments.formula, **(keywords | NOT_SHOWN[arguments.format]))
    _print({"text": report.__str__, "json": report.to_json, "html": report.to_html}[arguments.format]())
    if arguments.format == "text" and report.verdict.primary_issue and not arguments.no_remedy:
        _print_first_remedy(file, arguments, keywords)
    return OK if report.verdict.ok else NOT_OK


def _print_first_remedy(file: File, arguments: argparse.Namespace, keywords: dict[str, Any]) -> None:
    with status_line("looking for a remedy"):
        found = remedies(file, arguments.formula, **keywords).remedies
    if not found:
        return
    model = model_fields(found[0].model)
    formula = [model.pop("formula")] if "formula" in model else []
    others = {name: value for name, value in keywords.items() if name not in FIELDS["model"]}
    command = shlex.join(["linecheck", "check", arguments.file, *formula, *as_flags(model | others)])
    _print(f"\n{wrapped(found[0].summary, 'Remedy: ')}\nTry:    {printable(command)}")


def _print(text: str) -> None:
    try:
        print(text, flush=True)
    except BrokenPipeError:
        # A reader such as `head` has seen enough. The exit code still gives the verdict.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
