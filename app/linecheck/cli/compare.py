"""`linecheck compare` and `linecheck table`: a file and several models → the one to prefer, or a regression table."""

import argparse
import json

from linecheck.cli.answering import NOT_OK, OK, add_arguments, exit_code, file_of, keywords_for, write
from linecheck.cli.flags import add_flags
from linecheck.errors import InputError
from linecheck.library.call import Model
from linecheck.library.functions import compare, regression_table
from linecheck.library.status_line import status_line
from linecheck.schemas.compare import Comparison
from linecheck.schemas.regression_table import RegressionTable


def describe(parser: argparse.ArgumentParser) -> None:
    parser.description = "Fit several models to a file, and say which to prefer. The exit code follows that one."
    add_arguments(parser, Comparison, has_several_models=True)
    add_flags(parser)


def run(arguments: argparse.Namespace) -> int:
    with status_line("comparing the models"):
        answer = compare(file_of(arguments), _models(arguments), **keywords_for(arguments))
    write(answer, arguments)
    return exit_code(answer.reports[answer.preferred or 0].verdict)


def describe_table(parser: argparse.ArgumentParser) -> None:
    parser.description = "Fit models to a file, and print a regression table. The exit code follows the worst of them."
    add_arguments(parser, RegressionTable, has_several_models=True)
    parser.add_argument("--name", dest="names", action="append", help="a model's heading; give one for each")
    parser.add_argument("--standardized", action="store_true", help="standardized coefficients, not the estimates")
    parser.add_argument("--digits", type=int, default=3, metavar="NUMBER", help="significant digits (default: 3)")
    add_flags(parser)


def run_table(arguments: argparse.Namespace) -> int:
    how = arguments.names, arguments.standardized, arguments.digits
    with status_line("fitting the models"):
        answer = regression_table(file_of(arguments), _models(arguments), *how, **keywords_for(arguments))
    write(answer, arguments)
    return OK if all(verdict.ok for verdict in answer.verdicts) else NOT_OK


def _models(arguments: argparse.Namespace) -> list[Model]:
    try:
        return [json.loads(text) if text.lstrip().startswith("{") else text for text in arguments.models]
    except ValueError as error:
        raise InputError(f"A model starts as JSON does, but is not JSON: {error}.") from None
