"""One share of a batch → its rows. This is what runs on another core, or on another machine."""

import pickle
from dataclasses import fields, is_dataclass
from typing import Any

from linecheck.data.excerpt import Excerpt
from linecheck.errors import Failure, InputError
from linecheck.limits import Limits, limited_to
from linecheck.machine import keep_freed_memory
from linecheck.progress import announcing_to
from linecheck.schemas.batch import BatchCoefficient, BatchFocus, BatchRow
from linecheck.schemas.problem import problem_of
from linecheck.schemas.requests import ModelSpec
from linecheck.services.batch.planning import Member, Run, Share
from linecheck.services.batch.sharing import Assessor
from linecheck.services.verdict import brief_on

BUG = "This is a bug in linecheck, not a fault in the data. Fit this model by itself to see where it strikes."


def packed(share: Share) -> bytes:
    """As bytes, a share passes through a scheduler or a server without being taken apart."""
    return pickle.dumps(share, pickle.HIGHEST_PROTOCOL)


def fit_packed(share: bytes, limits: Limits) -> list[BatchRow]:
    with limited_to(limits):
        return fit_share(pickle.loads(share))


def fit_share(share: Share) -> list[BatchRow]:
    keep_freed_memory()
    # A batch tells its progress in models, not in the steps of each.
    with announcing_to(None):
        assessor = Assessor(share.options)
        return [_row(assessor, run, member) for run in share.runs for member in run.members]


def _row(assessor: Assessor, run: Run, member: Member) -> BatchRow:
    row = BatchRow(by=member.by, response=member.response)
    if isinstance(member.spec, InputError):
        row.error = problem_of(member.spec)
        return row
    excerpt = run.rows if member.response is None else run.rows.with_columns([*run.common, member.response])
    try:
        assessment = assessor.assess(run, excerpt.table(), member.spec, member.response)
        brief = brief_on(assessment)
    except InputError as error:
        row.error = problem_of(error)
    except MemoryError:
        raise
    except Exception:
        row.error = problem_of(Failure(BUG))
    else:
        row.verdict, row.issues, row.n, row.notes = brief.verdict, brief.issues, brief.n, brief.notes
        row.coefficients = [BatchCoefficient(**vars(coefficient)) for coefficient in brief.coefficients]
        row.zero_coefficients = [BatchCoefficient(**vars(coefficient)) for coefficient in brief.zero_coefficients]
        row.references = {factor.name: factor.category.levels[0] for factor in assessment.context.factors}
        if brief.focus:
            row.focus = BatchFocus(**vars(brief.focus))
            _address_whole_table(row.focus, member, excerpt)
            row.focus.fragility.rows = excerpt.positions[row.focus.fragility.rows].tolist()
    return row


def _address_whole_table(part: Any, member: Member, excerpt: Excerpt) -> None:
    """Rewrites each model in a part of an answer, so that it can be posted with the data as sent."""
    for item in part if isinstance(part, list) else ():
        _address_whole_table(item, member, excerpt)
    for field in fields(part) if is_dataclass(part) else ():
        value = getattr(part, field.name)
        if isinstance(value, ModelSpec):
            where = (value.where or {}) | {name: [level] for name, level in (member.by or {}).items()}
            excluded = excerpt.positions[value.exclude_rows].tolist() if value.exclude_rows else None
            setattr(part, field.name, value.model_copy(update={"where": where or None, "exclude_rows": excluded}))
        else:
            _address_whole_table(value, member, excerpt)
