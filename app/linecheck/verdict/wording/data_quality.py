from linecheck.prose import count, listing, number, percent
from linecheck.schemas.checks import Check
from linecheck.verdict import grading
from linecheck.verdict.assessment import Assessment
from linecheck.verdict.wording.common import name


def check(assessment: Assessment) -> Check:
    fit, share = assessment.fit, assessment.missing_share
    effect = grading.effect("share_of_rows_missing", share)
    gaps = sorted((drop for drop in fit.selection.dropped if drop.reason == "missing"), key=lambda d: -len(d.rows))
    estimated = set(fit.solution.kept.tolist())
    aliased = [name(term) for j, term in enumerate(fit.design.names) if j not in estimated]
    sentences, advice = [], []
    if codes := assessment.codes:
        places = [
            f"{listing([number(code, 15) for code in own])} in {name(column)}" for column, own in codes.codes.items()
        ]
        sentences.append(
            f"Far from all other values, {listing(places)} looks like a code for missing, and is fitted as a real "
            f"value in {count(len(codes.positions), 'row')}."
        )
        advice.append("If it is such a code, empty those cells or leave the rows out, then check again.")
    if gaps:
        lost, columns = count(sum(len(drop.rows) for drop in gaps), "row"), [name(str(drop.column)) for drop in gaps]
        sentences.append(f"Missing values in {listing(columns)} cost {lost} ({percent(share)}), leaving {fit.n:,}.")
    if share > effect.warn_at:
        sentences.append("If the gaps are not random, the rows left do not represent the whole.")
        advice.append(f"Find out why {name(str(gaps[0].column))} is missing. Drop it, or use multiple imputation.")
    if aliased:
        sentences.append(
            f"No coefficient can be estimated for {listing(aliased)}: in these rows it repeats what earlier terms say."
        )
        advice.append("Remove the redundant term, or merge levels whose combinations have no rows.")
    coded = codes.positions if codes else fit.rows[:0]
    return Check(
        status=assessment.judgements["data_quality"].status,
        summary=" ".join(sentences) or f"None of the {fit.n:,} rows has a gap, and every coefficient can be estimated.",
        effect=effect,
        advice=advice,
        rows=fit.rows[coded[:100]].tolist(),
        row_count=len(coded),
    )
