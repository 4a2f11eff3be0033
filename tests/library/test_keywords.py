"""The typed keywords and signatures repeat the request schemas, and must not drift from them."""

import inspect
from collections import Counter
from typing import Literal, get_args, get_origin, get_type_hints

import pytest
from pydantic import BaseModel

import linecheck
from linecheck.library import keywords
from linecheck.schemas.shapes import alternatives
from linecheck.services.use_cases import USE_CASES

TYPED = {
    "model": keywords.ModelKeywords,
    "options": keywords.OptionKeywords,
    "reading": keywords.ReadingKeywords,
    "limits": keywords.LimitKeywords,
}


def outline(annotation):
    """The types and words that an annotation allows. A nested schema is given as a dict."""
    found = set()
    for kind in alternatives(annotation):
        if get_origin(kind) is Literal:
            found |= set(get_args(kind))
        elif get_origin(kind) is list:
            found.add((list, outline(get_args(kind)[0])))
        elif get_origin(kind) is dict or (isinstance(kind, type) and issubclass(kind, BaseModel)):
            found.add(dict)
        else:
            found.add(kind)
    return frozenset(found)


@pytest.mark.parametrize("part", keywords.FIELDS)
def test_the_typed_keywords_are_the_schemas_fields(part):
    typed = {name: outline(annotation) for name, annotation in get_type_hints(TYPED[part]).items()}
    assert typed == {name: outline(about.annotation) for name, about in keywords.FIELDS[part].items()}


def test_the_typed_keywords_of_predictions_are_the_schemas_fields():
    typed = {name: outline(annotation) for name, annotation in get_type_hints(keywords.PredictionKeywords).items()}
    fields = keywords.VALIDATION_FIELDS["predictions"]
    assert typed == {name: outline(about.annotation) for name, about in fields.items()}


@pytest.mark.parametrize("name", [name for name in USE_CASES if name != "validate"])
def test_each_use_case_is_a_function_that_takes_its_fields(name):
    assert name in linecheck.__all__
    own = USE_CASES[name].schema.model_fields.keys() - {"options"}
    parameters = inspect.signature(getattr(linecheck, name)).parameters.keys() - {"keywords", "executor"}
    assert parameters == {"formula" if field == "model" else field for field in own}
    uses = Counter([*parameters, *(keyword for fields in keywords.FIELDS.values() for keyword in fields)])
    assert [keyword for keyword, times in uses.items() if times > 1] == []
