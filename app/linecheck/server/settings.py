"""Settings, read from LINECHECK_* environment variables."""

from functools import cache
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field, NonNegativeInt, PositiveFloat, PositiveInt
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from linecheck.limits import Limits


def _split(value: object) -> object:
    return value.replace(",", " ").split() if isinstance(value, str) else value


CommaSeparated = Annotated[list[str], NoDecode, BeforeValidator(_split)]


class Settings(Limits, BaseSettings):
    model_config = SettingsConfigDict(env_prefix="LINECHECK_", env_ignore_empty=True, frozen=True)

    host: str = "127.0.0.1"
    port: Annotated[int, Field(ge=0, le=65535)] = 8000
    api_keys: CommaSeparated = []
    cors_origins: CommaSeparated = []
    log_level: Literal["debug", "info", "warning", "error"] = "info"

    workers: PositiveInt | None = None
    max_queue: NonNegativeInt = 64
    max_held_bytes: PositiveInt = 1_000_000_000
    max_memory_bytes: PositiveInt | None = None
    quick_seconds: PositiveFloat = 1
    deadline_seconds: PositiveFloat = 120
    client_timeout_seconds: PositiveFloat = 30

    def name_of(self, setting: str) -> str:
        return f"LINECHECK_{setting.upper()}"


@cache
def get_settings() -> Settings:
    return Settings()
