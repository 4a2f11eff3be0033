"""The manual's shell commands print what it shows, and its clients run."""

import doctest
import json
import os
import re
import subprocess
import sys
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.manual import PAGES, blocks, commands, like_a_clone, text_of
from tests.support import ROOT, serving

NPM_PACKAGES = ["openapi-typescript@7.13", "openapi-fetch@0.14", "typescript@5.9"]


def served_by(api, example):
    return example.replace("127.0.0.1:8000", api.base_url.netloc.decode())


def run(command, folder):
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.parametrize("path", [path for path in PAGES if commands(path)])
def test_commands_print_what_is_shown(api, path, tmp_path):
    """An error would show among the output. Three dots stand for any text."""
    script, shown = zip(*commands(path), strict=True)
    printed = subprocess.run(
        ["bash", "-c", served_by(api, "\n".join(script))],
        cwd=like_a_clone(tmp_path),
        env=os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    ).stdout
    assert doctest.OutputChecker().check_output("".join(shown), printed, doctest.ELLIPSIS), printed


def test_the_typescript_client_compiles_and_runs_also_with_the_readmes_request(api, tmp_path):
    request = re.search(r"-d '(.*?)'", text_of("README.md"))[1]
    readme = f'console.log((await client.POST("/v1/diagnose", {{ body: {request} }})).data?.verdict.primary_issue);\n'
    mistake = '// @ts-expect-error\nawait client.POST("/v1/diagnose", { body: { data, model: { formula: 1 } } });\n'
    (tmp_path / "client.ts").write_text(served_by(api, blocks("docs/api.md", "ts")[0]) + readme + mistake)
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
            (tmp_path / "index.html").write_text(served_by(api, blocks("docs/api.md", "html")[0]))
            page.goto(origin)
            expect(page.locator(".mark-symbol.role-mark path")).to_have_count(70, timeout=30_000)
        site.shutdown()
