"""Ready-to-post requests that each teach one thing."""

from functools import cache
from importlib.resources import files

import orjson

from linecheck.schemas.examples import Example


@cache
def catalogue() -> dict[str, Example]:
    entries = orjson.loads(files(__name__).joinpath("catalogue.json").read_bytes())
    return {entry["name"]: Example(**entry, url=f"/v1/examples/{entry['name']}") for entry in entries}


def request_body(name: str) -> bytes:
    return files(__name__).joinpath(f"{name}.json").read_bytes()
