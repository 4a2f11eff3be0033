import subprocess
import sys

import linecheck


def test_the_version_and_the_list_of_commands_load_no_numerical_library():
    for flag in ("--version", "--help"):
        command = [sys.executable, "-X", "importtime", "-m", "linecheck", flag]
        loaded = subprocess.run(command, capture_output=True, text=True, check=True).stderr
        assert "linecheck.cli" in loaded
        assert "numpy" not in loaded


def test_every_public_name_is_found_on_first_use():
    assert all(callable(getattr(linecheck, name)) for name in linecheck.__all__ if name != "__version__")
