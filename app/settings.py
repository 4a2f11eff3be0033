"""Settings, read from LINECHECK_* environment variables."""

from functools import cache

from pydantic import PositiveInt
from pydantic_settings import BaseSettings, SettingsConfigDict


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="LINECHECK_", frozen=True)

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
