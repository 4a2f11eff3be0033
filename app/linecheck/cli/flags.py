"""The library's keywords as flags, and back. A flag's text is read by the type of its field."""

import argparse
import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any, Literal, get_args, get_origin

from pydantic.fields import FieldInfo

from linecheck.errors import InputError
from linecheck.library.keywords import FIELDS, VALIDATION_FIELDS, Part
from linecheck.prose import quote
from linecheck.schemas.shapes import alternatives, is_list, is_object, is_structured

HEADINGS: dict[Part, str] = {
    "model": "the model",
    "predictions": "the predictions",
    "options": "what to report, and how strictly to judge",
    "reading": "how to read the file",
    "limits": "limits",
}
EVERY_FIELD = {
    name: about for fields in (VALIDATION_FIELDS["predictions"], *FIELDS.values()) for name, about in fields.items()
}


def add_flags(parser: argparse.ArgumentParser, taken: Mapping[Part, Mapping[str, FieldInfo]] = FIELDS) -> None:
    for part, fields in taken.items():
        group = parser.add_argument_group(HEADINGS[part])
        for name, about in fields.items():
            how: dict[str, Any] = {"action": "append", "metavar": _placeholder(about.annotation)}
            if _is_switch(about):
                how = {"action": argparse.BooleanOptionalAction}
            group.add_argument(flag(name), default=argparse.SUPPRESS, help=_help(about), **how)


def keywords_of(arguments: argparse.Namespace) -> dict[str, Any]:
    given = {name: texts for name, texts in vars(arguments).items() if name in EVERY_FIELD}
    return {
        name: texts if _is_switch(EVERY_FIELD[name]) else read_flag(texts, EVERY_FIELD[name].annotation, name)
        for name, texts in given.items()
    }


def as_flags(keywords: Mapping[str, Any]) -> Iterator[str]:
    """Write the words that `keywords_of` reads as these keywords."""
    for name, value in keywords.items():
        if isinstance(value, bool):
            yield flag(name if value else f"no_{name}")
            continue
        text = ",".join(map(str, value)) if isinstance(value, list) else str(value)
        if isinstance(value, dict) or read_flag([text], EVERY_FIELD[name].annotation, name) != value:
            text = json.dumps(value, ensure_ascii=False)
        yield from [f"{flag(name)}={text}"] if text.startswith("-") else [flag(name), text]


def names_in(text: str) -> list[str]:
    """A comma within brackets, as in lag(x, 2), is part of a name."""
    return [name.strip() for name in re.split(r",(?![^()]*\))", text) if name.strip()]


def flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def _is_switch(about: FieldInfo) -> bool:
    return alternatives(about.annotation) == [bool]


def _words(annotation: Any) -> list[str]:
    return [word for kind in alternatives(annotation) if get_origin(kind) is Literal for word in get_args(kind)]


def _placeholder(annotation: Any) -> str:
    kinds = alternatives(annotation)
    if any(map(is_object, kinds)) and str not in kinds:
        return "NAME=VALUE"
    if any(map(is_list, kinds)):
        return "A,B"
    return "NUMBER" if set(kinds) <= {int, float} else "WORD" if _words(annotation) else "TEXT"


def _help(about: FieldInfo) -> str:
    sentences = [(about.description or "").replace("`", "")]
    if words := _words(about.annotation):
        sentences.append(f"Takes {', '.join(map(repr, words))}.")
    if about.default and not about.is_required():
        sentences.append(f"Default: {about.default}.")
    return " ".join(sentences).replace("%", "%%")


def read_flag(texts: list[str], annotation: Any, name: str) -> Any:
    """A flag that is repeated adds to its list or object. Text that fits no type is left for validation to refuse."""
    kinds, text = alternatives(annotation), texts[-1]
    if is_structured(annotation) and text.lstrip().startswith(("[", "{")):
        try:
            return json.loads(text)
        except ValueError as error:
            raise InputError(f"{flag(name)} starts as JSON does, but is not JSON: {error}.") from None
    # A focus such as lag(x, 2) has a comma, and one such as I(x == 1) has an equals sign, yet each is one name.
    is_several = "," in text and (any(map(is_list, kinds)) or all("=" in piece for piece in text.split(",")))
    is_one_word = len(texts) == 1 and (text in _words(annotation) or (str in kinds and not is_several))
    for kind in [] if is_one_word else kinds:
        if is_object(kind):
            return _object(texts, kind, name)
        if is_list(kind):
            items = [item.strip() for text in texts for item in text.split(",") if item.strip()]
            return [read_flag([item], get_args(kind)[0], name) for item in items]
    for number in () if str in kinds else (int, float):
        with suppress(ValueError):
            if number in kinds:
                return number(text)
    return text


def _object(texts: list[str], kind: Any, name: str) -> dict[str, Any]:
    found: dict[str, list[str]] = {}
    for text in texts:
        # A comma starts another pair in x=east,y=north, and continues a list in species=Adelie,Gentoo.
        pairs = text.split(",") if all("=" in piece for piece in text.split(",")) else [text]
        for key, equals, value in (pair.partition("=") for pair in pairs):
            if not equals:
                raise InputError(f"{flag(name)} takes NAME=VALUE or JSON, not {quote(text)}.")
            found.setdefault(key.strip(), []).append(value)
    return {key: read_flag(values, _type_at(kind, key), name) for key, values in found.items()}


def _type_at(kind: Any, key: str) -> Any:
    if get_origin(kind) is dict:
        return get_args(kind)[1]
    return kind.model_fields[key].annotation if key in kind.model_fields else str
