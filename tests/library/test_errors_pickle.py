"""An error that cannot be unpickled hangs the process pool in which it was raised."""

import importlib
import inspect
import pickle
import pkgutil

import pytest

import linecheck
from tests.support import LINE


def our_errors():
    modules = [about.name for about in pkgutil.walk_packages(linecheck.__path__, "linecheck.")]
    classes = {
        kind
        for module in modules
        if not module.endswith("__main__")
        for _, kind in inspect.getmembers(importlib.import_module(module), inspect.isclass)
    }
    return [kind for kind in classes if issubclass(kind, Exception) and kind.__module__.startswith("linecheck")]


def assert_survives(error):
    copy = pickle.loads(pickle.dumps(error))
    assert (type(copy), str(copy), copy.args, vars(copy)) == (type(error), str(error), error.args, vars(error))


@pytest.mark.parametrize("formula", ["y ~ x +", "y ~ lgo(x)", "y ~ z"])
def test_a_mistyped_formula_crosses_processes(formula):
    with pytest.raises(linecheck.InputError) as raised:
        linecheck.diagnose(LINE, formula)
    assert_survives(raised.value)


def test_every_error_of_ours_crosses_processes():
    kinds = our_errors()
    assert len(kinds) > 10
    for kind in kinds:
        parameters = list(inspect.signature(kind.__init__).parameters.values())[1:]
        needed = [each for each in parameters if each.default is each.empty and each.kind != each.VAR_KEYWORD]
        assert_survives(kind(*(3 if each.annotation is int else "why" for each in needed)))
