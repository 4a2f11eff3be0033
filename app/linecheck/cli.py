"""The `linecheck` command."""

import argparse
import json
import sys

from pydantic import ValidationError

from linecheck import __version__
from linecheck.server.settings import get_settings


def main() -> None:
    try:
        settings = get_settings()
    except ValidationError as invalid:
        sys.exit("\n".join(f"LINECHECK_{str(error['loc'][0]).upper()}: {error['msg']}" for error in invalid.errors()))
    parser = argparse.ArgumentParser(prog="linecheck", description="Can you trust this linear regression?")
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(dest="command", required=True)
    serve = commands.add_parser("serve", help="run the service")
    serve.add_argument("--host", default=settings.host, help="the address to listen on (default: %(default)s)")
    serve.add_argument("--port", default=settings.port, type=int, help="the port to listen on (default: %(default)s)")
    commands.add_parser("openapi", help="print the OpenAPI document")
    arguments = parser.parse_args()

    from linecheck.server.main import app
    from linecheck.server.serving import serve as run

    if arguments.command == "openapi":
        print(json.dumps(app.openapi(), indent=1))
        return
    run(arguments.host, arguments.port)
