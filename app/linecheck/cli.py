"""The `linecheck` command."""

import argparse
import json
import sys

import uvicorn
from pydantic import ValidationError

from linecheck import __version__
from linecheck.server.settings import get_settings

# Longer than a proxy keeps an idle connection, so that the proxy is the one to close it.
KEEP_ALIVE_SECONDS = 75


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
    from linecheck.server.observability import set_up_logging  # Only now, so that --help is quick.

    if arguments.command == "openapi":
        print(json.dumps(app.openapi(), indent=1))
        return
    set_up_logging(settings.log_level)
    uvicorn.run(
        app,
        host=arguments.host,
        port=arguments.port,
        log_config=None,
        access_log=False,
        timeout_keep_alive=KEEP_ALIVE_SECONDS,
    )
