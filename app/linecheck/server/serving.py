"""Runs the application under uvicorn."""

import math

import uvicorn

from linecheck.server.connection import Connection
from linecheck.server.main import app
from linecheck.server.observability import set_up_logging
from linecheck.server.settings import get_settings

# Longer than a proxy keeps an idle connection, so that the proxy is the one to close it.
KEEP_ALIVE_SECONDS = 75
# After SIGTERM, the time beyond the deadline in which the last answers can be read.
LAST_ANSWERS_SECONDS = 5


def serve(host: str | None, port: int | None) -> None:
    settings = get_settings()
    set_up_logging(settings.log_level)
    uvicorn.run(
        app,
        host=settings.host if host is None else host,
        port=settings.port if port is None else port,
        http=Connection,
        ws="none",
        server_header=False,
        log_config=None,
        access_log=False,
        timeout_keep_alive=KEEP_ALIVE_SECONDS,
        timeout_graceful_shutdown=math.ceil(settings.deadline_seconds) + LAST_ANSWERS_SECONDS,
    )
