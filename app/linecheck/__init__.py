"""linecheck: can you trust this regression?

report = linecheck.diagnose(frame, "growth ~ dose", cluster_by="site")
print(report)
"""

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
from linecheck.version import __version__

# The function `verdict` hides the package of that name, whose modules are always imported by their full names.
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
