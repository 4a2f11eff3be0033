"""Request bytes → plain values."""

import codecs
import io
import logging
from collections.abc import Container
from contextlib import suppress
from functools import partial
from typing import Any

import jiter
import python_multipart
from isal import igzip
from python_multipart.exceptions import FormParserError

from linecheck.data import number_columns
from linecheck.errors import InputError, UnreadableBody, pointer_to
from linecheck.limits import check_limit
from linecheck.prose import printable, quote, shorten
from linecheck.server.json_size import check_json_size

MOST_FORM_FIELDS = 50

# Its warnings quote the body.
logging.getLogger("python_multipart").setLevel(logging.CRITICAL)


def inflated(body: bytes) -> bytes:
    content = io.BytesIO()
    try:
        with igzip.open(io.BytesIO(body)) as stream:
            for chunk in iter(partial(stream.read, 2**22), b""):
                content.write(chunk)
                check_limit("max_body_bytes", content.tell(), "bytes in the inflated body")
    except (OSError, EOFError, igzip.isal_zlib.error):
        raise UnreadableBody("The body is declared as gzip but is not, or is cut short.") from None
    return content.getvalue()


def json_document(body: number_columns.JsonText, pointer: str = "") -> Any:
    check_json_size(body)
    try:
        return number_columns.parse(body, _parsed)
    except ValueError as error:
        what = f"The field {pointer[1:]}" if pointer else "The body"
        if "duplicate key" in str(error):
            raise InputError(f"{what} names one thing twice: {printable(shorten(str(error), 120))}.", pointer) from None
        hint = "" if pointer else " Send JSON in UTF-8, or upload a file to /v1/diagnose/file."
        raise UnreadableBody(f"{what} is not JSON: {shorten(str(error), 120)}.{hint}", pointer) from None


def _parsed(text: bytes) -> Any:
    return jiter.from_json(text.removeprefix(codecs.BOM_UTF8), allow_inf_nan=True, catch_duplicate_keys=True)


def form_document(
    body: bytes, content_type: str, json_fields: Container[str], text_fields: Container[str]
) -> dict[str, Any]:
    """A field that may be either, such as one column or a list of them, is JSON only if it opens as JSON does."""
    fields: dict[str, bytes] = {}
    file_names: list[bytes] = []

    def keep(name: bytes | None, value: bytes | None) -> None:
        key = (name or b"").decode(errors="replace")
        if key in fields or len(fields) > MOST_FORM_FIELDS:
            raise InputError(f"The form has too many fields, or {quote(key)} twice.", pointer_to(key))
        fields[key] = value or b""

    def keep_file(file: Any) -> None:
        keep(file.field_name, file.file_object.getvalue())
        if file.field_name == b"file":
            file_names.append(file.file_name or b"")

    # The parser takes a form that stops short without complaint, but tells when it meets the closing boundary.
    endings: list[bool] = []
    with suppress(FormParserError):
        python_multipart.FormParser(
            "multipart/form-data",
            on_field=lambda field: keep(field.field_name, field.value),
            on_file=keep_file,
            on_end=lambda: endings.append(True),
            boundary=python_multipart.multipart.parse_options_header(content_type)[1].get(b"boundary"),
            config={"MAX_MEMORY_FILE_SIZE": len(body) + 1},
        ).write(body)
    if not endings:
        raise UnreadableBody("The body is not a complete multipart form: it is malformed, or was cut short.")
    if file_names and not fields.get("file_name"):
        fields["file_name"] = file_names[0]
    # A browser sends a field left blank as empty text.
    return {
        name: _form_value(name, value, json_fields, text_fields)
        for name, value in fields.items()
        if value or name == "file"
    }


def _form_value(name: str, value: bytes, json_fields: Container[str], text_fields: Container[str]) -> Any:
    if name in json_fields and (name not in text_fields or value.lstrip().startswith((b"[", b"{", b'"'))):
        return json_document(value, f"/{name}")
    return value if name == "file" else value.decode(errors="replace")
