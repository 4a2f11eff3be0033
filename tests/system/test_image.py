"""The parts of the Dockerfile that can run without Docker."""

import json
import os
import re
import subprocess
import sys

from benchmarks.servers import free_port
from tests.support import ROOT


def test_the_health_check_follows_the_port_and_ignores_a_proxy(api):
    _, *arguments = json.loads(re.search(r"^  CMD (.*)", (ROOT / "Dockerfile").read_text(), re.MULTILINE)[1])

    def is_healthy(port):
        settings = {"LINECHECK_PORT": str(port), "http_proxy": f"http://127.0.0.1:{free_port()}", "no_proxy": ""}
        return not subprocess.run(
            [sys.executable, *arguments], env=os.environ | settings, capture_output=True
        ).returncode

    assert is_healthy(api.base_url.port)
    assert not is_healthy(free_port())
