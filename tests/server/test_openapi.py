import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from linecheck.schemas.problem import STATUSES
from linecheck.server.samples import SAMPLE_REQUESTS
from linecheck.server.vocabularies import VOCABULARIES
from linecheck.services.use_cases import USE_CASES
from tests.support import LINE, ROOT

PATH = ROOT / "openapi/openapi.json"
DOCUMENT = json.loads(PATH.read_text())


def test_the_committed_document_is_current(api):
    assert api.get("/openapi.json").json() == DOCUMENT, "run: make openapi"


def test_every_reference_leads_to_a_schema(api):
    document = api.get("/openapi.json")
    assert (
        set(re.findall(r'#/components/schemas/(\w+)"', document.text))
        <= document.json()["components"]["schemas"].keys()
    )


def test_everything_is_described_and_has_an_example():
    for name, schema in DOCUMENT["components"]["schemas"].items():
        assert schema.get("description"), name
        for field, about in schema.get("properties", {}).items():
            assert about.get("description") or "$ref" in about, (name, field)
    for path, operations in DOCUMENT["paths"].items():
        for operation in operations.values():
            parts = [operation["responses"]["200"], *filter(None, [operation.get("requestBody")])]
            assert path == "/metrics" or all("example" in next(iter(part["content"].values())) for part in parts), path


def test_schemathesis_finds_no_crash_or_off_schema_answer(api, request, tmp_path):
    checks = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
    examples = max(request.config.getoption("--fuzz") // 10, 1)
    command = [
        Path(sys.executable).with_name("schemathesis"),
        "run",
        PATH,
        f"--url={api.base_url}",
        f"--checks={checks}",
    ]
    command += [f"--max-examples={examples}", "--seed=1", "--phases=examples,fuzzing", "--suppress-health-check=all"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout[-4000:]


def test_codes_and_kinds_are_listed_as_sets_that_may_grow(api):
    """mypy holds the codes to their list. Plot kinds come from several registries, so here they are drawn."""
    schemas = DOCUMENT["components"]["schemas"]
    listed = {name: set(schemas[name]["anyOf"][0]["enum"]) for name in VOCABULARIES}
    assert all(schemas[name]["anyOf"][1] == {"type": "string"} for name in VOCABULARIES)
    assert listed["ErrorCode"] == set(STATUSES)
    source = "".join(path.read_text() for path in (ROOT / "app").rglob("*.py") if path.name != "codes.py")
    assert [code for code in listed["NoteCode"] if f'"{code}"' not in source] == []
    for name in USE_CASES:
        request = SAMPLE_REQUESTS[name] | {"options": {"plots": "all"}}
        if name in ("diagnose", "remedies"):
            request["options"]["focus"] = request["model"]["formula"].split()[-1]
        drawn = api.send_json(f"/v1/{name}", request).json().get("plots", [])
        assert {plot["kind"] for plot in drawn} <= listed["PlotKind"], name


@pytest.mark.parametrize(
    ("data", "model", "cause"),
    [
        (LINE, "y ~ x +", "bad_formula"),
        (LINE, {"formula": "y ~ x", "cluster_by": "z"}, "unknown_column"),
        (LINE, "y ~ z", "unknown_column"),
        (LINE | {"y": [1] * 12}, "y ~ x", "no_variation"),
        ({"x": [1, 2], "y": [3, 5]}, "y ~ x", "too_few_rows"),
        (LINE, "log(y - 9) ~ x", "impossible_value"),
        (LINE | {"x": [1, 2]}, "y ~ x", "malformed_table"),
        (LINE | {"x": ["many", *LINE["x"][1:]]}, "y ~ x", "unreadable_cell"),
    ],
)
def test_errors_of_one_kind_name_their_distinct_causes(api, data, model, cause):
    assert api.refusal(data, model)["cause"] == cause
