"""A validation's heading and scores, as the text and HTML reports show them."""

from linecheck.prose import count, shorten
from linecheck.render.figures import figure
from linecheck.schemas.validate import Validation

SCORE_TITLES = {
    "bias": "bias",
    "rmse": "RMSE",
    "mae": "MAE",
    "r_squared": "R²",
    "calibration_slope": "calibration slope",
    "brier": "Brier score",
    "log_loss": "log loss",
    "auc": "AUC",
    "share_below": "share below",
    "pinball_loss": "pinball loss",
    "coverage": "coverage",
}


def title(report: Validation) -> str:
    spec = report.predictions
    kind = f"{spec.quantile:g} quantile" if spec.quantile else spec.kind
    return f"{shorten(spec.observed)} against its predicted {kind} ({shorten(spec.predicted)})"


def size(report: Validation) -> str:
    used, received = report.data.rows_used, report.data.rows_received
    return count(used, "row") if used == received else f"{used:,} of {received:,} rows"


def scores(report: Validation) -> list[list[str]]:
    """Returns the headings and one row of figures. A probability's errors are summed up by its Brier score."""
    idle = ("rmse", "mae") if report.scores.brier is not None else ()
    found = ((heading, getattr(report.scores, name)) for name, heading in SCORE_TITLES.items() if name not in idle)
    return [
        list(row) for row in zip(*((head, figure(value)) for head, value in found if value is not None), strict=True)
    ]
