"""`linecheck check`: a file and a formula → a report, and an exit code to gate on."""

import argparse
import shlex
from typing import Any

from linecheck.cli.answering import add_arguments, exit_code, inputs_of, print_text, wanted, write
from linecheck.cli.flags import add_flags, as_flags, keywords_of
from linecheck.library.call import File, model_fields
from linecheck.library.functions import diagnose, remedies
from linecheck.library.keywords import FIELDS
from linecheck.library.status_line import status_line
from linecheck.prose import printable
from linecheck.render.display import wrapped
from linecheck.render.text import advice
from linecheck.schemas.report import Report


def describe(parser: argparse.ArgumentParser) -> None:
    parser.description = "Fit a model to a file, and say what can be trusted and what to repair first."
    add_arguments(parser, Report)
    parser.add_argument("--no-remedy", action="store_true", help="in text, skip the search for the first remedy")
    add_flags(parser)


def run(arguments: argparse.Namespace) -> int:
    file, keywords = inputs_of(arguments)
    with status_line("checking the model"):
        report = diagnose(file, arguments.formula, **keywords)
    is_read_now = wanted(arguments).format == "text" and not arguments.output
    # A focus has already said what to report.
    if is_read_now and report.verdict.primary_issue and not (report.focus or arguments.no_remedy):
        print_text(report.to_text(with_advice=False) + "\n")
        print_text(_first_remedy(file, arguments, keywords_of(arguments)) or "\n".join(advice(report)))
    else:
        write(report, arguments)
    return exit_code(report.verdict)


def _first_remedy(file: File, arguments: argparse.Namespace, keywords: dict[str, Any]) -> str | None:
    with status_line("looking for a remedy"):
        found = remedies(file, arguments.formula, **keywords).remedies
    if not found:
        return None
    model = model_fields(found[0].model)
    formula = [model.pop("formula")] if "formula" in model else []
    others = {name: value for name, value in keywords.items() if name not in FIELDS["model"]}
    command = shlex.join(["linecheck", "check", arguments.file, *formula, *as_flags(model | others)])
    return f"{wrapped(found[0].summary, 'Remedy: ')}\nTry:    {printable(command)}"
