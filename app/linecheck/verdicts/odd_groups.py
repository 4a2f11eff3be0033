"""The tie-break between a group that stands out and the rows that are in it."""

import numpy as np

from linecheck.arrays import NO_ROWS
from linecheck.checks.influence.findings import Outliers
from linecheck.checks.random_effects.findings import OddGroups
from linecheck.schemas.base import CheckName
from linecheck.verdicts.examiner import Examiner
from linecheck.verdicts.resolution import Resolution


def odd_group_beats_its_rows(examiner: Examiner, found: Resolution) -> Resolution:
    """One wild row makes its group look odd, and an odd group makes all its rows look wild. Most of the rows decide."""
    alarms = examiner.alarms(CheckName.RANDOM_EFFECTS) if CheckName.RANDOM_EFFECTS in examiner.probed else []
    if not (odd := next((finding for finding in alarms if isinstance(finding, OddGroups)), None)):
        return found
    rows = next((f.positions for f in examiner.alarms(CheckName.INFLUENCE) if isinstance(f, Outliers)), NO_ROWS)
    is_flagged = np.isin(odd.positions, rows)
    return (
        found.with_causes(CheckName.RANDOM_EFFECTS, [odd]) if is_flagged.mean() > 0.5 or not is_flagged.any() else found
    )
