"""The codes and kinds that answers hold, each set from the one place that defines it."""

from typing import Any, get_args

from linecheck import codes
from linecheck.edits.step import Kind
from linecheck.plots import effects, forest, registry
from linecheck.validation import plots as validation

PLOT_KINDS = {
    **{name: kind.how_to_read for name, kind in validation.KINDS.items()},
    **{name: kind.how_to_read for name, kind in registry.KINDS.items()},
    **effects.HOW_TO_READ,
    "forest": forest.HOW_TO_READ,
}
# Each set's name in the OpenAPI document, with the field that holds it and what its members mean.
VOCABULARIES: dict[str, tuple[str, str, dict[str, str]]] = {
    "NoteCode": ("Note", "code", codes.meanings(codes.NoteCode)),
    "ErrorCode": ("Problem", "code", codes.meanings(codes.ErrorCode)),
    "ErrorCause": ("Problem", "cause", codes.meanings(codes.Cause)),
    "PlotKind": ("Plot", "kind", PLOT_KINDS),
    "RemedyKind": ("Remedy", "kind", dict.fromkeys(get_args(Kind), "")),
}


def list_vocabularies(schemas: dict[str, Any]) -> None:
    """Any other string is allowed too, so that a generated client survives a new member."""
    for name, (owner, field, meanings) in VOCABULARIES.items():
        members = [f"- `{member}`: {meaning}".removesuffix(": ") for member, meaning in meanings.items()]
        schemas[name] = {
            "title": name,
            "description": "\n".join(["One of these, or a new one: the set may grow.", "", *members]),
            "anyOf": [{"type": "string", "enum": list(meanings)}, {"type": "string"}],
        }
        plain, listed = schemas[owner]["properties"][field], {"$ref": f"#/components/schemas/{name}"}
        shape = {"anyOf": [listed, {"type": "null"}]} if "anyOf" in plain else listed
        schemas[owner]["properties"][field] = shape | {"description": plain["description"]}
