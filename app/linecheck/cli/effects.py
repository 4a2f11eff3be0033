"""`linecheck effects`: a file and a formula → what each predictor does to the response."""

import argparse

from linecheck.cli.answering import add_arguments, exit_code, inputs_of, write
from linecheck.cli.flags import add_flags, names_in, read_flag
from linecheck.library.functions import effects
from linecheck.library.status_line import status_line
from linecheck.schemas.effects import Effects
from linecheck.schemas.requests import EffectsRequest


def describe(parser: argparse.ArgumentParser) -> None:
    parser.description = "Fit a model to a file, and say what each predictor does to the response."
    add_arguments(parser, Effects)
    parser.add_argument(
        "--variables",
        metavar="A,B",
        type=names_in,
        action="extend",
        help="the predictors or interactions to report (default: all)",
    )
    parser.add_argument(
        "--at", metavar="NAME=A,B", action="append", help="give the effects with a predictor held at each value"
    )
    parser.add_argument("--by", metavar="COLUMN", help="give the effects within each group of this column")
    parser.add_argument(
        "--pairs",
        choices=["reference", "all"],
        default="reference",
        help="compare each level with the reference, or all pairs with Tukey's adjustment (default: reference)",
    )
    parser.add_argument(
        "--groups",
        choices=["average", "typical"],
        default="average",
        help="in a generalized mixed model, average over the groups or take a typical one (default: average)",
    )
    add_flags(parser)


def run(arguments: argparse.Namespace) -> int:
    file, keywords = inputs_of(arguments)
    at = read_flag(arguments.at, EffectsRequest.model_fields["at"].annotation, "at") if arguments.at else None
    with status_line("averaging the effects"):
        answer = effects(
            file,
            arguments.formula,
            arguments.variables,
            arguments.by,
            arguments.pairs,
            at,
            arguments.groups,
            **keywords,
        )
    write(answer, arguments)
    return exit_code(answer.verdict)
