"""linecheck: can you trust this regression?

report = linecheck.diagnose(frame, "growth ~ dose", cluster_by="site")
print(report)
"""

from importlib import import_module
from typing import TYPE_CHECKING

from linecheck.version import __version__

if TYPE_CHECKING:
    from linecheck.errors import InputError
    from linecheck.library.functions import (
        batch,
        compare,
        coverage,
        diagnose,
        effects,
        lineup,
        predict,
        regression_table,
        remedies,
        validate,
        verdict,
    )
    from linecheck.library.images import Panel, Plot
    from linecheck.library.results import (
        Batch,
        Brief,
        Comparison,
        Coverage,
        Effects,
        Lineup,
        Prediction,
        RegressionTable,
        Remedies,
        Report,
        Validation,
    )

__all__ = [
    "Batch",
    "Brief",
    "Comparison",
    "Coverage",
    "Effects",
    "InputError",
    "Lineup",
    "Panel",
    "Plot",
    "Prediction",
    "RegressionTable",
    "Remedies",
    "Report",
    "Validation",
    "__version__",
    "batch",
    "compare",
    "coverage",
    "diagnose",
    "effects",
    "lineup",
    "predict",
    "regression_table",
    "remedies",
    "validate",
    "verdict",
]

if not TYPE_CHECKING:
    # The numerical libraries take most of a second to load, which `linecheck --version` should not wait for.
    _MODULES = (
        "linecheck.errors",
        "linecheck.library.functions",
        "linecheck.library.images",
        "linecheck.library.results",
    )

    def __getattr__(name: str) -> object:
        for module in map(import_module, _MODULES if name in __all__ else ()):
            if getattr(vars(module).get(name), "__module__", None) == module.__name__:
                return vars(module)[name]
        raise AttributeError(f"module 'linecheck' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__
