"""linecheck: can you trust this regression?

report = linecheck.diagnose(frame, "growth ~ dose", cluster_by="site")
print(report)
"""

from linecheck.errors import InputError
from linecheck.library.functions import compare, coverage, diagnose, effects, lineup, predict, remedies
from linecheck.library.results import Comparison, Coverage, Effects, Lineup, Prediction, Remedies, Report
from linecheck.version import __version__

__all__ = [
    "Comparison",
    "Coverage",
    "Effects",
    "InputError",
    "Lineup",
    "Prediction",
    "Remedies",
    "Report",
    "__version__",
    "compare",
    "coverage",
    "diagnose",
    "effects",
    "lineup",
    "predict",
    "remedies",
]
