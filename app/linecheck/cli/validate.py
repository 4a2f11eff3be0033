"""`linecheck validate`: a file of predictions and outcomes → a report, and an exit code to gate on."""

import argparse

from linecheck.cli.answering import add_arguments, exit_code, file_of, keywords_for, write
from linecheck.cli.flags import add_flags
from linecheck.errors import InputError
from linecheck.library.functions import validate
from linecheck.library.keywords import VALIDATION_FIELDS
from linecheck.library.status_line import status_line
from linecheck.schemas.validate import Validation


def describe(parser: argparse.ArgumentParser) -> None:
    parser.description = "Judge predictions that were made elsewhere, by any model. Nothing is refitted."
    add_arguments(parser, Validation, has_model=False)
    parser.usage = "%(prog)s FILE --observed COLUMN --predicted COLUMN [flags]"
    add_flags(parser, VALIDATION_FIELDS)


def run(arguments: argparse.Namespace) -> int:
    keywords = keywords_for(arguments)
    if not keywords.keys() >= {"observed", "predicted"}:
        raise InputError("Name the two columns, as in --observed sales --predicted forecast.")
    with status_line("checking the predictions"):
        answer = validate(file_of(arguments), **keywords)
    write(answer, arguments)
    return exit_code(answer.verdict)
