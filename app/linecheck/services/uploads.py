"""Any use case, with its data in a file."""

from collections.abc import Callable
from typing import Any

from linecheck.data.files.reading import open_file
from linecheck.data.table import Table
from linecheck.schemas.base import Note
from linecheck.schemas.compare import Comparison
from linecheck.schemas.effects import Effects
from linecheck.schemas.files import FileReading, Upload
from linecheck.schemas.report import Report
from linecheck.schemas.validate import Validation


def answer_from_file(upload: Upload, serve: Callable[[Table], Any]) -> Any:
    """The answer says how the file was read, so that no guess goes unseen."""
    with open_file(upload) as (table, reading):
        answer = serve(table)
    if isinstance(answer, Report | Effects | Validation):
        answer.data.file = reading
        return answer
    for report in answer.reports if isinstance(answer, Comparison) else ():
        report.data.file = reading
    answer.notes[:0] = file_notes(reading)
    return answer


def file_notes(reading: FileReading) -> list[Note]:
    return [Note(code="file_reading", message=message) for message in reading.notes]
