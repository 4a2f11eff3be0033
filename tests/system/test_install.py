import shutil
import subprocess
import sys

import pandas as pd

from tests.support import LINE, ROOT, serving

SCRIPT = """
import importlib.resources, linecheck, pandas
report = linecheck.diagnose(pandas.read_csv("line.csv"), "y ~ x")
is_typed = importlib.resources.files(linecheck).joinpath("py.typed").is_file()
print(is_typed, report.verdict.ok, report.coefficients.index[1])
"""


def test_a_wheel_a_folder_and_a_git_url_each_work_in_a_project_with_its_own_app(tmp_path, monkeypatch):
    def pip(*arguments):
        subprocess.run([tmp_path / "env/bin/pip", "-q", *arguments], check=True, cwd=tmp_path)

    def run(program, *arguments):
        return subprocess.check_output([tmp_path / "env/bin" / program, *arguments], cwd=tmp_path, text=True)

    monkeypatch.delenv("PYTHONPATH", raising=False)
    subprocess.run([sys.executable, "-m", "venv", tmp_path / "env"], check=True)
    repository = tmp_path / "repository"
    shutil.copytree(ROOT, repository, ignore=shutil.ignore_patterns(".*", "__pycache__"))
    for command in (
        ["init"],
        ["add", "."],
        ["-c", "user.name=test", "-c", "user.email=test@localhost", "commit", "-m", "All"],
    ):
        subprocess.run(["git", *command], check=True, cwd=repository, capture_output=True)
    (tmp_path / "app").mkdir()
    (tmp_path / "app/__init__.py").write_text("raise SystemExit('the project was imported')")
    pd.DataFrame(LINE).to_csv(tmp_path / "line.csv", index=False)
    (tmp_path / "script.py").write_text(SCRIPT)
    pip("wheel", "--no-deps", ROOT)
    for source in (next(tmp_path.glob("*.whl")), ROOT, f"git+{repository.as_uri()}"):
        pip("install", "-c", ROOT / "constraints.txt", source)
        assert run("linecheck", "check", "line.csv", "y ~ x").startswith("PASS")
        assert run("python", "script.py").split() == ["True", "True", "x"]
        with serving([tmp_path / "env/bin/linecheck"], cwd=tmp_path) as api:
            assert api.diagnose(LINE)["verdict"]["status"] == "pass"
            assert api.send_json("/v1/diagnose?format=html", api.example("curved")).is_success
            assert api.upload("x,y\n13/1/2024,2\n14/1/2024,3\n", "/v1/tables")["types"]["x"] == "date"
            assert all(api.get(path).is_success for path in ("/", "/web/vendor/vega.min.js", "/docs", "/openapi.json"))
        pip("uninstall", "-y", "linecheck")
