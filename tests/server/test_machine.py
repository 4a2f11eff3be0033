import pytest

from linecheck.server import machine
from tests.support import LINE, serving


def cgroup(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text + "\n")
    return folder


@pytest.mark.parametrize(
    "files",
    [
        {"cpu.max": "50000 100000", "memory.max": "1000000"},
        {"cpu/cpu.cfs_quota_us": "50000", "cpu/cpu.cfs_period_us": "100000", "memory/memory.limit_in_bytes": "1000000"},
    ],
    ids=["cgroup v2", "cgroup v1"],
)
def test_a_containers_limits_come_first(tmp_path, files):
    assert (machine.cpu_count(cgroup(tmp_path, files)), machine.memory_bytes(tmp_path)) == (1, 1_000_000)


def test_a_container_without_limits_has_the_machines(tmp_path):
    whole = machine.cpu_count(tmp_path), machine.memory_bytes(tmp_path)
    files = {"cpu.max": "max 100000", "memory.max": "max", "cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100"}
    assert (machine.cpu_count(cgroup(tmp_path, files)), machine.memory_bytes(tmp_path)) == whole


def test_the_service_starts_with_a_long_temporary_folder():
    with serving(workers=1, folder_prefix="long" * 40) as api:
        assert api.diagnose(LINE | {"padding": "." * 3_000_000})["fit"]["n"] == 12
