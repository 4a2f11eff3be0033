"""The clients in docs/data.md send factors, dates, gaps and small numbers unharmed."""

import re
import subprocess
import sys

import pytest

from tests.support import ROOT


@pytest.mark.parametrize(("language", "runner"), [("python", sys.executable), ("r", "Rscript")])
def test_a_client_keeps_the_types(api, language, runner, tmp_path):
    text = (ROOT / "docs/data.md").read_text().replace("127.0.0.1:8000", api.base_url.netloc.decode())
    (tmp_path / "client").write_text(re.search(rf"^```{language}\n(.*?)^```", text, re.DOTALL | re.MULTILINE)[1])
    printed = subprocess.check_output([runner, tmp_path / "client"], text=True)
    assert sorted(printed.split()) == ["category", "date", "number"]
