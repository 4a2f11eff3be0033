"""The ASGI application."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cache, partial

from fastapi import FastAPI
from fastapi.middleware.cors import CORSMiddleware
from fastapi.middleware.gzip import GZipMiddleware
from fastapi.staticfiles import StaticFiles
from fastapi_offline import FastAPIOffline

from linecheck.machine import keep_freed_memory
from linecheck.server import observability, openapi, operations, problems, routes
from linecheck.server.settings import get_settings
from linecheck.server.workers import Workers
from linecheck.version import __version__

DESCRIPTION = (
    "Can you trust this linear regression? Post data and a model; get the fit, a verdict on each assumption, what "
    "to repair first, and plot-ready arrays. A **row** is always the 0-based position in the data as sent."
)


@asynccontextmanager
async def lifespan(_: FastAPI) -> AsyncIterator[dict[str, Workers]]:
    observability.set_up_logging(get_settings().log_level)
    keep_freed_memory()
    async with Workers.running(get_settings()) as workers:
        observability.watch(workers)
        yield {"workers": workers}


def create_app() -> FastAPI:
    app = FastAPIOffline(
        title="linecheck",
        version=__version__,
        description=DESCRIPTION,
        lifespan=lifespan,
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
    )
    app.include_router(routes.router)
    app.include_router(operations.router)
    app.mount("/web", GZipMiddleware(StaticFiles(directory=operations.WEB), compresslevel=1))
    app.openapi = cache(partial(openapi.document, app))  # type: ignore[method-assign]
    problems.install(app)
    app.add_middleware(observability.Observed)
    if origins := get_settings().cors_origins:
        app.add_middleware(
            CORSMiddleware,
            allow_origins=[origin.rstrip("/") for origin in origins],
            allow_methods=["GET", "POST"],
            allow_headers=["*"],
            expose_headers=["Retry-After", "X-Request-ID"],
        )
    return app


app = create_app()
