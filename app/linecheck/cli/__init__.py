"""The `linecheck` command."""

import argparse
import json
import sys
from importlib import import_module

from linecheck.cli.start_up import load_arrow_without_pandas, without_collecting
from linecheck.version import __version__

# What each is for, its module, and there the functions that describe and run it. Only the one asked for is loaded.
COMMANDS = {
    "check": ("check a model of a file", "check", "describe", "run"),
    "effects": ("give the effects in a model of a file", "effects", "describe", "run"),
    "compare": ("say which of several models to prefer", "compare", "describe", "run"),
    "predict": ("predict new rows", "predict", "describe", "run"),
    "validate": ("judge predictions that were made elsewhere", "validate", "describe", "run"),
    "batch": ("check one model for each group or response", "batch", "describe", "run"),
    "table": ("print a regression table", "compare", "describe_table", "run_table"),
}


def main() -> None:
    with without_collecting():
        arguments = _parser().parse_args()
        if arguments.command in COMMANDS:
            from linecheck.cli import answering

            load_arrow_without_pandas()
    if arguments.command in COMMANDS:
        sys.exit(answering.run(arguments.run, arguments))
    _run_server(arguments)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="linecheck", description="Can you trust this regression?")
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(dest="command", required=True)
    for name, (about, module_name, describe, run) in COMMANDS.items():
        command = commands.add_parser(name, help=about, allow_abbrev=False)
        if name in sys.argv[1:2]:
            module = import_module(f"linecheck.cli.{module_name}")
            command.set_defaults(run=getattr(module, run))
            getattr(module, describe)(command)
    serve = commands.add_parser("serve", help="run the service")
    serve.add_argument("--host", help="the address to listen on (default: LINECHECK_HOST, or 127.0.0.1)")
    serve.add_argument("--port", type=int, help="the port to listen on (default: LINECHECK_PORT, or 8000)")
    commands.add_parser("openapi", help="print the OpenAPI document")
    return parser


def _run_server(arguments: argparse.Namespace) -> None:
    """The server is imported only here, so that `check` needs no web framework and runs on Windows."""
    if sys.platform == "win32":
        sys.exit("The service runs on Linux and macOS. On Windows, run it in WSL or Docker.")
    from pydantic import ValidationError

    from linecheck.server.settings import get_settings

    try:
        get_settings()
    except ValidationError as invalid:
        sys.exit("\n".join(f"LINECHECK_{str(error['loc'][0]).upper()}: {error['msg']}" for error in invalid.errors()))

    from linecheck.server.main import app
    from linecheck.server.serving import serve

    if arguments.command == "openapi":
        print(json.dumps(app.openapi(), indent=1))
    else:
        serve(arguments.host, arguments.port)
