"""`linecheck predict`: a file, a formula and a file of new rows → estimates and intervals."""

import argparse
import sys

from linecheck.cli.answering import add_arguments, exit_code, inputs_of, write
from linecheck.cli.flags import add_flags
from linecheck.errors import InputError
from linecheck.library.functions import predict
from linecheck.library.status_line import status_line
from linecheck.schemas.predict import Prediction


def describe(parser: argparse.ArgumentParser) -> None:
    parser.description = "Fit a model to a file, and give estimates and intervals for the rows of another."
    add_arguments(parser, Prediction)
    parser.add_argument("--new-data", metavar="FILE", required=True, help="the rows to predict; - for standard input")
    add_flags(parser)


def run(arguments: argparse.Namespace) -> int:
    if arguments.file == arguments.new_data == "-":
        raise InputError("Only one of the two files can come from standard input.")
    file, keywords = inputs_of(arguments)
    new_data = sys.stdin.buffer.read() if arguments.new_data == "-" else arguments.new_data
    with status_line("predicting"):
        answer = predict(file, arguments.formula, new_data, **keywords)
    write(answer, arguments)
    judged = answer.validation
    return max(exit_code(answer.verdict), exit_code(judged.verdict) if judged and judged.verdict.primary_issue else 0)
