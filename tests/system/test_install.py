import shutil
import subprocess
import sys

from tests.support import LINE, ROOT, serving


def test_a_wheel_a_folder_and_a_git_url_each_serve_outside_the_checkout(tmp_path):
    def pip(*arguments):
        subprocess.run([tmp_path / "env/bin/pip", "-q", *arguments], check=True, cwd=tmp_path)

    subprocess.run([sys.executable, "-m", "venv", tmp_path / "env"], check=True)
    repository = tmp_path / "repository"
    shutil.copytree(ROOT, repository, ignore=shutil.ignore_patterns(".*", "__pycache__"))
    for command in (
        ["init"],
        ["add", "."],
        ["-c", "user.name=test", "-c", "user.email=test@localhost", "commit", "-m", "All"],
    ):
        subprocess.run(["git", *command], check=True, cwd=repository, capture_output=True)
    pip("wheel", "--no-deps", ROOT)
    for source in (next(tmp_path.glob("*.whl")), ROOT, f"git+{repository.as_uri()}"):
        pip("install", "-c", ROOT / "constraints.txt", source)
        with serving([tmp_path / "env/bin/linecheck"], cwd=tmp_path) as api:
            assert api.diagnose(LINE)["verdict"]["status"] == "pass"
            assert api.send_json("/v1/diagnose?format=html", api.example("curved")).is_success
            assert api.upload("x,y\n13/1/2024,2\n14/1/2024,3\n", "/v1/tables")["types"]["x"] == "date"
            assert all(api.get(path).is_success for path in ("/", "/web/vendor/vega.min.js", "/docs", "/openapi.json"))
        pip("uninstall", "-y", "linecheck")
