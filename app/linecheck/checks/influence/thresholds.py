"""The sizes from which a few rows matter."""

from linecheck.checks.evidence import Threshold
from linecheck.checks.normality.probes import QUANTILE_GAP

# How far a coefficient moves without the rows, in its standard errors.
COEFFICIENT_SHIFT = Threshold("coefficient_shift", 0.5, 1.0)
# The residual SD with the rows over that without.
SD_INFLATION = Threshold("sd_inflation", 1.1, 1.3)
# How far the Q-Q plot lies from its line, where rows too few to reach those sizes are the only reason.
SPOILED_SHAPE = QUANTILE_GAP._replace(fail_at=None)
SLOPES_ON_ONE_ROW = Threshold("share_of_slopes_on_one_row", 0.001, 0.25)

# Outliers with sizes below these are modest: a long tail or a curve could well have made them.
MODEST_SIZES = {SD_INFLATION: 1.5, COEFFICIENT_SHIFT: 2.5}
# A row steers from this Cook's distance up if that is beyond chance, and from the second whatever made it so.
STEERING_COOKS_DISTANCE, DECISIVE_COOKS_DISTANCE = 1.0, 2.0
