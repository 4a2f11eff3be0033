"""Uploaded files: how to read one, and how one was read."""

from dataclasses import dataclass

from app.schemas.base import AnswerPart


@dataclass(kw_only=True)
class FileReading(AnswerPart):
    """How a file was read."""

    format: str
    """The kind of file."""
