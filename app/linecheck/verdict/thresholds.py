"""The sizes from which a departure matters, where the caller has set them."""

from linecheck.checks.evidence import Threshold
from linecheck.checks.registry import CHECKS
from linecheck.errors import InputError, pointer_to
from linecheck.prose import listing, quote, suggestion
from linecheck.schemas.base import Note
from linecheck.schemas.requests import Options

# How far a repair moves the effect in focus, in standard errors. At 1, a 95% interval holds the truth 83 times in 100.
EFFECT_SHIFT = Threshold("effect_shift", 1.0, 2.0)
DEFAULTS = {
    threshold.name: threshold
    for threshold in (*(threshold for check in CHECKS.values() for threshold in check.thresholds), EFFECT_SHIFT)
}


def overrides(options: Options) -> dict[str, Threshold]:
    """Returns them by name. A size that the caller leaves out stays as it is."""
    found = {}
    for name, sizes in options.thresholds.items():
        pointer = pointer_to("options", "thresholds", name)
        if name not in DEFAULTS:
            raise InputError(f"There is no threshold {quote(name)}. {_hint(name)}", pointer)
        default = DEFAULTS[name]
        fail_at = sizes.fail_at if "fail_at" in sizes.model_fields_set else default.fail_at
        found[name] = changed = Threshold(name, sizes.warn_at or default.warn_at, fail_at)
        if fail_at is not None and fail_at < changed.warn_at:
            raise InputError(
                f"{name} would fail at {fail_at:g}, below where it warns at {changed.warn_at:g}. Give both warn_at and "
                "fail_at, with fail_at the larger, or null never to fail.",
                pointer,
            )
    return found


def threshold_notes(options: Options) -> list[Note]:
    changes = [
        f"{name} {_in_words(changed)}, where by default it {_in_words(DEFAULTS[name])}"
        for name, changed in overrides(options).items()
    ]
    message = f"Thresholds were changed on request: {'; '.join(changes)}."
    return [Note(code="thresholds_changed", message=message)] if changes else []


def _hint(name: str) -> str:
    """A check's name is a likely mistake for that of one of its measures."""
    if own := [threshold.name for check in CHECKS.values() if check.name == name for threshold in check.thresholds]:
        return f"That check measures {listing(list(map(quote, own)), len(own))}."
    return suggestion(name, DEFAULTS, "thresholds")


def _in_words(threshold: Threshold) -> str:
    failing = "never fails" if threshold.fail_at is None else f"fails at {threshold.fail_at:g}"
    return f"warns at {threshold.warn_at:g} and {failing}"
