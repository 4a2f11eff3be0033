import pytest

from linecheck import machine
from tests.support import LINE, serving


def machine_with(root, membership, files):
    for name, text in {"proc/self/cgroup": membership, **{f"sys/fs/cgroup/{n}": t for n, t in files.items()}}.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text + "\n")
    return machine.cpu_count(root), machine.memory_bytes(root)


def version_2(folder, cpu="50000", memory="1000000"):
    return {f"{folder}/cpu.max": f"{cpu} 100000", f"{folder}/memory.max": memory}


def version_1(folder, cpu="50000", memory="1000000"):
    return {
        f"cpu/{folder}/cpu.cfs_quota_us": cpu,
        f"cpu/{folder}/cpu.cfs_period_us": "100000",
        f"memory/{folder}/memory.limit_in_bytes": memory,
    }


LIMITED = {
    "a container": ("0::/", version_2(".")),
    "a service": ("0::/system.slice/a.service", version_2("system.slice/a.service")),
    "the slice around it": (
        "0::/a/b/c",
        version_2("a") | version_2("a/b", "max", "max") | version_2("a/b/c", "900000", "5000000"),
    ),
    "version 1, nested": ("4:memory:/a/b\n2:cpu,cpuacct:/a/b\n0::/", version_1("a/b")),
    "version 1, mounted at its own group": ("4:memory:/docker/1f\n2:cpu,cpuacct:/docker/1f", version_1(".")),
}
UNLIMITED = {
    "version 2": ("0::/", version_2(".", "max", "max")),
    "version 1": ("4:memory:/\n2:cpu:/", version_1(".", "-1", "9223372036854771712")),
    "beside a group with limits": ("0::/a/b", version_2("a/c")),
}


@pytest.mark.parametrize("place", LIMITED)
def test_the_tightest_limit_around_the_process_comes_first(tmp_path, place):
    assert machine_with(tmp_path, *LIMITED[place]) == (1, 1_000_000)


@pytest.mark.parametrize("place", UNLIMITED)
def test_a_process_without_limits_has_the_machines(tmp_path, place):
    whole = machine.cpu_count(tmp_path), machine.memory_bytes(tmp_path)
    assert machine_with(tmp_path, *UNLIMITED[place]) == whole


def test_the_service_starts_with_a_long_temporary_folder():
    with serving(workers=1, folder_prefix="long" * 40) as api:
        assert api.diagnose(LINE | {"padding": "." * 3_000_000})["fit"]["n"] == 12
