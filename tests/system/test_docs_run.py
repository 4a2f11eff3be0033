"""Every example in the docs runs, and prints what the docs show."""

import json
import re
import subprocess
import sys
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect

from tests.support import ROOT, serving

NPM_PACKAGES = ["openapi-typescript@7.13", "openapi-fetch@0.14", "typescript@5.9"]


def blocks(api, path, language):
    text = (ROOT / path).read_text().replace("127.0.0.1:8000", api.base_url.netloc.decode())
    found = re.findall(rf"^```{language}\n(.*?)^```", text, re.DOTALL | re.MULTILINE)
    assert found
    return found


def run(command, folder):
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.parametrize("path", ["README.md", "docs/api.md"])
def test_commands_print_what_is_shown(api, path, tmp_path):
    for block in blocks(api, path, "console"):
        for command, shown in re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", block, re.MULTILINE):
            assert run(["bash", "-o", "pipefail", "-c", command], tmp_path) == shown, command


@pytest.mark.parametrize(("language", "runner"), [("python", sys.executable), ("r", "Rscript")])
def test_the_python_and_r_clients(api, language, runner, tmp_path):
    (tmp_path / "client").write_text(blocks(api, "docs/api.md", language)[0])
    assert run([runner, "client"], tmp_path).startswith("pass")


def test_the_typescript_client_compiles_and_runs_also_with_the_readmes_request(api, tmp_path):
    request = re.search(r"-d '(.*?)'", blocks(api, "README.md", "console")[0].replace("\\\n", ""), re.DOTALL)[1]
    readme = f'console.log((await client.POST("/v1/diagnose", {{ body: {request} }})).data?.verdict.primary_issue);\n'
    mistake = '// @ts-expect-error\nawait client.POST("/v1/diagnose", { body: { data, model: { formula: 1 } } });\n'
    (tmp_path / "client.ts").write_text(blocks(api, "docs/api.md", "ts")[0] + readme + mistake)
    (tmp_path / "package.json").write_text(json.dumps({"type": "module"}))
    run(["npm", "install", "--silent", *NPM_PACKAGES], tmp_path)
    run(["npx", "openapi-typescript", ROOT / "openapi/openapi.json", "-o", "linecheck.d.ts"], tmp_path)
    run(
        ["npx", "tsc", "--strict", "--skipLibCheck", "--module", "nodenext", "--target", "es2022", "client.ts"],
        tmp_path,
    )
    first, second = run(["node", "client.js"], tmp_path).splitlines()
    assert (first.split()[:2], second) == (["pass", "7"], "linearity")


def test_a_page_on_another_origin_draws_a_plot(page, tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as site:
        threading.Thread(target=site.serve_forever, daemon=True).start()
        origin = f"http://127.0.0.1:{site.server_port}"
        with serving(cors_origins=origin) as api:
            (tmp_path / "index.html").write_text(blocks(api, "docs/api.md", "html")[0])
            page.goto(origin)
            expect(page.locator(".mark-symbol.role-mark path")).to_have_count(70, timeout=30_000)
        site.shutdown()
