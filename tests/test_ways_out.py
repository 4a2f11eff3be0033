"""An error's way out comes as data beside a sentence that names no field."""

import pytest

import linecheck
from tests.support import LINE


def test_following_an_errors_action_ends_the_error(api):
    data = LINE | {"a/b": [*[1, 2, 3] * 3, 1, 2, "four"]}
    problem = api.refusal(data, "y ~ `a/b`")
    assert problem["actions"] == [
        {"label": "Read a/b as a category", "field": "/model/column_types/a~1b", "value": "category"}
    ]
    assert problem["detail"] == problem["errors"][0]["detail"] + " (See column_types.)"
    assert api.diagnose(data, {"formula": "y ~ `a/b`", "column_types": {"a/b": "category"}})["fit"]["rank"] == 4


def test_a_question_about_a_file_comes_with_its_answers(api):
    problem = api.upload("day,y\n01/02/2024,1\n01/03/2024,2\n", "/v1/tables", 422)
    assert [(action["field"], action["value"]) for action in problem["actions"]] == [
        ("/date_order", "dmy"),
        ("/date_order", "mdy"),
    ]


def test_the_library_names_its_keywords():
    with pytest.raises(linecheck.InputError, match=r"time order\. \(See order_by, rows_in_time_order\.\)"):
        linecheck.diagnose(LINE, "y ~ lag(x)")
