"""The wrong sheet can cause any error, so an error says which sheet was read and offers the others."""

from collections.abc import Iterator
from contextlib import contextmanager

from linecheck.errors import InputError
from linecheck.prose import listing, quote
from linecheck.schemas.files import FileReading


@contextmanager
def naming_the_sheet(reading: FileReading) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        if reading.sheet is not None and len(reading.sheets or ()) > 1:
            error.detail = f"{error.detail} {sheet_sentence(reading)}"
        error.sheets = reading.sheets
        raise


def sheet_sentence(reading: FileReading) -> str:
    others = [quote(name) for name in reading.sheets or () if name != reading.sheet]
    return f"Sheet {quote(reading.sheet)} was read; you could choose the sheet {listing(others, 5, 'or')} instead."
