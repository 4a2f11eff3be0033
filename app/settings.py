"""Settings, read from LINECHECK_* environment variables."""

from functools import cache
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field, NonNegativeInt, PositiveFloat, PositiveInt
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict


def _split(value: object) -> object:
    return value.replace(",", " ").split() if isinstance(value, str) else value


CommaSeparated = Annotated[list[str], NoDecode, BeforeValidator(_split)]


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="LINECHECK_", env_ignore_empty=True, frozen=True)

    host: str = "127.0.0.1"
    port: Annotated[int, Field(ge=0, le=65535)] = 8000
    api_keys: CommaSeparated = []
    cors_origins: CommaSeparated = []
    log_level: Literal["debug", "info", "warning", "error"] = "info"

    workers: PositiveInt | None = None
    max_queue: NonNegativeInt = 64
    max_held_bytes: PositiveInt = 1_000_000_000
    deadline_seconds: PositiveFloat = 120

    max_body_bytes: PositiveInt = 400_000_000
    max_answer_bytes: PositiveInt = 300_000_000
    max_values: PositiveInt = 30_000_000
    max_rows: PositiveInt = 2_000_000
    max_columns: PositiveInt = 2_000
    max_design_cells: PositiveInt = 50_000_000
    max_coefficients: PositiveInt = 1_000
    max_levels: PositiveInt = 500
    max_formula_length: PositiveInt = 20_000
    max_workbook_bytes: PositiveInt = 200_000_000


@cache
def get_settings() -> Settings:
    return Settings()
