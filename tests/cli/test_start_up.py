import subprocess
import sys

import linecheck
from tests.support import ROOT


def test_the_version_and_the_list_of_commands_load_no_numerical_library():
    for flag in ("--version", "--help"):
        command = [sys.executable, "-X", "importtime", "-m", "linecheck", flag]
        loaded = subprocess.run(command, capture_output=True, text=True, check=True).stderr
        assert "linecheck.cli" in loaded
        assert "numpy" not in loaded


def test_every_public_name_is_found_on_first_use():
    assert all(callable(getattr(linecheck, name)) for name in linecheck.__all__ if name != "__version__")


def test_checking_a_file_and_finding_its_remedy_load_no_pandas():
    check = ["check", "docs/penguins.csv", "body_mass_g ~ flipper_length_mm + species"]
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "linecheck", *check], capture_output=True, text=True, cwd=ROOT
    )
    assert "Remedy: " in done.stdout
    assert "pandas.core" not in done.stderr
