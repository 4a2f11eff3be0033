"""Whether the one effect that the caller cares about survives a fixed list of stresses.

Most requests name no focus, so the rest of this folder is loaded only for one that does.
"""

from linecheck.schemas.effects import Focus
from linecheck.schemas.plots import Plot
from linecheck.schemas.requests import Options
from linecheck.verdicts.assessment import Assessment


def focus_on(assessment: Assessment) -> Focus | None:
    """Returns None unless the options name a focus. Raises `ModelError` if the model cannot identify it."""
    if assessment.context.options.focus is None:
        return None
    from linecheck.services.focus.answer import judged_focus

    return judged_focus(assessment)


def stress_plots(focus: Focus | None, options: Options, n: int) -> list[Plot]:
    if focus is None:
        return []
    from linecheck.services.focus.pictures import under_each_stress

    return under_each_stress(focus, options, n)
