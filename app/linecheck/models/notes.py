"""What was guessed in reading the columns that a model uses."""

from linecheck.models.fit import Fit
from linecheck.schemas.base import Note


def reading_notes(fit: Fit) -> list[Note]:
    spec = fit.spec
    named = [*fit.scope.columns, spec.order_by, spec.cluster_by, spec.one_per, *(spec.where or ())]
    return fit.table.notes_on(name for name in named if name is not None)
