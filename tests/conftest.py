import numpy as np
import pytest

pytest.register_assert_rewrite("tests.support")

from tests.support import serving  # noqa: E402


@pytest.fixture(scope="session")
def api():
    with serving() as service:
        yield service


@pytest.fixture
def rng():
    return np.random.default_rng(7)


def pytest_addoption(parser):
    parser.addoption("--fuzz", type=int, default=100, help="scales the number of random requests")
