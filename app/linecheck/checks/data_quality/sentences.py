"""What is said about gaps, codes for missing and aliased terms."""

from linecheck.arrays import NO_ROWS
from linecheck.checks.check import Case
from linecheck.checks.data_quality import losses
from linecheck.checks.data_quality.missing_codes import MissingCodes
from linecheck.checks.phrases import leaving_out, name
from linecheck.models.absorbed.notes import absorbed_columns
from linecheck.models.frame import ModelFrame
from linecheck.prose import count, listing, number, percent
from linecheck.schemas.checks import MOST_ROWS, Check

IF_A_CODE = "If it is such a code, empty those cells or leave the rows out, then check again."
IF_NOT_RANDOM = "If the gaps are not random, the rows left do not represent the whole."


def codes_in_words(frame: ModelFrame, codes: MissingCodes) -> str:
    places = [f"{listing([number(code, 15) for code in own])} in {name(column)}" for column, own in codes.codes.items()]
    return (
        f"Far from all other values, {listing(places)} looks like a code for missing, and is taken for a real "
        f"value in {count(len(frame.selection.without_repeats(codes.positions)), 'row')}."
    )


def gaps_in_words(frame: ModelFrame) -> str:
    gaps, share = losses.gaps(frame), percent(losses.missing_share(frame))
    lost, columns = count(sum(drop.observations for drop in gaps), "row"), [name(str(drop.column)) for drop in gaps]
    return f"Missing values in {listing(columns)} cost {lost} ({share}), leaving {frame.n:,}."


def describe(case: Case) -> Check:
    frame = case.context.frame
    gaps, share, coded = losses.gaps(frame), losses.missing_share(frame), NO_ROWS
    effect = case.standard.effect(losses.ROWS_MISSING, share)
    coefficients = case.context.model.coefficients
    absorbed = absorbed_columns(frame, coefficients)
    is_absorbed = {j for columns in absorbed.values() for j in columns}
    aliased = [name(frame.design.names[j]) for j in coefficients.aliased if j not in is_absorbed]
    sentences, advice = [], []
    if isinstance(codes := next(iter(case.judgement.findings), None), MissingCodes):
        coded = frame.selection.without_repeats(codes.positions)
        sentences.append(codes_in_words(frame, codes))
        advice.append(IF_A_CODE)
    cost = [gaps_in_words(frame)] if gaps else []
    if share > effect.warn_at:
        sentences += [*cost, IF_NOT_RANDOM]
        advice.append(f"Find out why {name(str(gaps[0].column))} is missing. Drop it, or use multiple imputation.")
    for groups, own in absorbed.items():
        lost, levels = listing([name(frame.design.names[j]) for j in own]), listing(list(map(name, groups)))
        why = f"does not vary within {levels}" if len(groups) == 1 else f"changes only with {levels}"
        sentences.append(f"No coefficient can be estimated for {lost}: it {why}, whose intercepts take up its effect.")
        advice.append(f"Remove {lost}; or, to estimate its effect, cluster by {levels} instead of absorbing.")
    if aliased:
        sentences.append(
            f"No coefficient can be estimated for {listing(aliased)}: in these rows it repeats what earlier terms say."
        )
        advice.append("Remove the redundant term, or merge levels whose combinations have no rows.")
    sentences += cost * (share <= effect.warn_at)  # What raised the alarm comes first.
    return Check(
        status=case.judgement.status,
        summary=" ".join(sentences)
        or f"None of the {frame.n:,} rows has a gap, and every coefficient can be estimated.",
        effect=effect,
        advice=advice,
        actions=[leaving_out(frame, coded)] if len(coded) else [],
        rows=frame.rows[coded[:MOST_ROWS]].tolist(),
        row_count=len(coded),
    )
