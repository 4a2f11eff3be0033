import json
import re
import subprocess
import sys
from pathlib import Path

from tests.support import ROOT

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
