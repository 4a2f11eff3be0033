"""`linecheck effects`: a file and a formula → what each predictor does to the response."""

import argparse
import re

from linecheck.cli.answering import add_arguments, exit_code, inputs_of, print_report
from linecheck.cli.flags import add_flags
from linecheck.cli.status_line import status_line
from linecheck.library.functions import effects
from linecheck.services.use_cases import NOT_SHOWN


def describe(parser: argparse.ArgumentParser) -> None:
    parser.description = "Fit a model to a file, and say what each predictor does to the response."
    add_arguments(parser)
    parser.add_argument(
        "--variables", metavar="A,B", type=_names, action="extend", help="the predictors to report (default: all)"
    )
    parser.add_argument("--by", metavar="COLUMN", help="give the effects within each group of this column")
    parser.add_argument(
        "--pairs",
        choices=["reference", "all"],
        default="reference",
        help="compare each level with the reference, or all pairs with Tukey's adjustment (default: reference)",
    )
    add_flags(parser)


def run(arguments: argparse.Namespace) -> int:
    file, keywords = inputs_of(arguments)
    keywords |= NOT_SHOWN[arguments.format]
    with status_line("averaging the effects"):
        answer = effects(file, arguments.formula, arguments.variables, arguments.by, arguments.pairs, **keywords)
    print_report(answer, arguments.format)
    return exit_code(answer.verdict)


def _names(text: str) -> list[str]:
    """A comma within brackets, as in lag(x, 2), is part of a name."""
    return [name.strip() for name in re.split(r",(?![^()]*\))", text) if name.strip()]
