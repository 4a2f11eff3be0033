"""The sizes from which a departure matters, where the caller has set them."""

from collections.abc import Mapping
from typing import TypeVar

from linecheck.checks.evidence import Threshold
from linecheck.checks.grading import Standard
from linecheck.checks.registry import CHECKS
from linecheck.errors import InputError, pointer_to
from linecheck.prose import listing, quote, suggestion
from linecheck.schemas.base import Note
from linecheck.schemas.requests import Options

Name = TypeVar("Name")

# One unlucky sample often trips two checks, and an alarm needs size too, so the levels can add to more than `alpha`.
OVERLAP = 1.1
# How far a stress moves the effect in focus, in standard errors. At 1, a 95% interval holds the truth 83 times in 100.
EFFECT_SHIFT = Threshold("effect_shift", 1.0, 2.0)
DEFAULTS = {
    threshold.name: threshold
    for threshold in (*(threshold for check in CHECKS.values() for threshold in check.thresholds), EFFECT_SHIFT)
}


def shared_budget(
    options: Options, shares: Mapping[Name, float], defaults: Mapping[str, Threshold] = DEFAULTS
) -> dict[Name, Standard]:
    """Returns each check's standard. They share one budget for false alarms, `alpha`, in these proportions."""
    budget, total, changed = options.alpha * OVERLAP, sum(shares.values()), overrides(options, defaults)
    return {name: Standard(budget * share / total, changed) for name, share in shares.items()}


def overrides(options: Options, defaults: Mapping[str, Threshold] = DEFAULTS) -> dict[str, Threshold]:
    """Returns them by name. A size that the caller leaves out stays as it is."""
    found = {}
    for name, sizes in options.thresholds.items():
        pointer = pointer_to("options", "thresholds", name)
        if name not in defaults:
            raise InputError(f"There is no threshold {quote(name)}. {_hint(name, defaults)}", pointer)
        default = defaults[name]
        fail_at = sizes.fail_at if "fail_at" in sizes.model_fields_set else default.fail_at
        found[name] = changed = Threshold(name, sizes.warn_at or default.warn_at, fail_at)
        if fail_at is not None and fail_at < changed.warn_at:
            raise InputError(
                f"{name} would fail at {fail_at:g}, below where it warns at {changed.warn_at:g}. Give both warn_at and "
                "fail_at, with fail_at the larger, or null never to fail.",
                pointer,
            )
    return found


def threshold_notes(options: Options, defaults: Mapping[str, Threshold] = DEFAULTS) -> list[Note]:
    changes = [
        f"{name} {_in_words(changed)}, where by default it {_in_words(defaults[name])}"
        for name, changed in overrides(options, defaults).items()
    ]
    message = f"Thresholds were changed on request: {'; '.join(changes)}."
    return [Note(code="thresholds_changed", message=message)] if changes else []


def _hint(name: str, defaults: Mapping[str, Threshold]) -> str:
    """A check's name is a likely mistake for that of one of its measures."""
    own = [threshold.name for check in CHECKS.values() if check.name == name for threshold in check.thresholds]
    if own and defaults.keys() >= set(own):
        return f"That check measures {listing(list(map(quote, own)), len(own))}."
    return suggestion(name, defaults, "thresholds")


def _in_words(threshold: Threshold) -> str:
    failing = "never fails" if threshold.fail_at is None else f"fails at {threshold.fail_at:g}"
    return f"warns at {threshold.warn_at:g} and {failing}"
