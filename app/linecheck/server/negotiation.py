"""What a request's query and headers ask of the answer."""

from functools import lru_cache

import mimeparse
from starlette.requests import Request

from linecheck.errors import InputError
from linecheck.prose import listing, quote, suggestion
from linecheck.render.formats import MEDIA_TYPES, Wanted, formats_of, wanted_of

PARAMETERS = ("format", "part", "plot")


def check_query(request: Request, known: tuple[str, ...] = ()) -> None:
    names = [name for name, _ in request.query_params.multi_items()]
    for name in names:
        if name not in known:
            hint = suggestion(name, known, "parameters") or "This endpoint takes none."
            raise InputError(f"There is no query parameter {quote(name)}. {hint} Options go in the body.")
    if repeated := [name for name in known if names.count(name) > 1]:
        raise InputError(f"The query gives {listing(repeated)} more than once.")


def wanted(request: Request, answer: type) -> Wanted:
    check_query(request, PARAMETERS)
    query = request.query_params
    # Of two that are accepted equally, the later wins.
    offered = {MEDIA_TYPES[name]: name for name in reversed(formats_of(answer))}
    accepted = offered.get(_best_match(tuple(offered), request.headers.get("accept", "")), "json")
    return wanted_of(answer, query.get("format", accepted), query.get("part"), query.get("plot"))


def accepts_gzip(request: Request) -> bool:
    """Codings are weighed as media types are, so they are parsed as subtypes of a made-up type."""
    codings = request.headers.get("accept-encoding", "").split(",")
    return bool(_best_match(("coding/gzip",), ",".join(f"coding/{coding}" for coding in codings)))


@lru_cache(maxsize=64)
def _best_match(offered: tuple[str, ...], header: str) -> str:
    try:
        return mimeparse.best_match(offered, header.lower())
    except mimeparse.MimeTypeParseException:
        return ""
