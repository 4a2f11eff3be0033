from linecheck.prose import count, listing, percent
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
    return Check(
        status=assessment.judgements["data_quality"].status,
        summary=" ".join(sentences) or f"None of the {fit.n:,} rows has a gap, and every coefficient can be estimated.",
        effect=effect,
        advice=advice,
    )
