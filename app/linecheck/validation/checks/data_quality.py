"""Were rows lost to gaps, or codes for missing judged as values?"""

from linecheck.checks.check import Judgement
from linecheck.checks.data_quality import losses, sentences
from linecheck.checks.data_quality.missing_codes import MissingCodes, missing_codes
from linecheck.checks.evidence import Evidence
from linecheck.checks.grading import Standard
from linecheck.checks.phrases import leaving_out
from linecheck.schemas import checks as schema
from linecheck.schemas.validate import ValidationCheckName
from linecheck.validation.checks.check import Case, Check
from linecheck.validation.holdout import Holdout
from linecheck.validation.reading import for_predictions


def judge(holdout: Holdout, standard: Standard) -> Judgement:
    if codes := missing_codes(holdout.frame):
        return Judgement("fail", findings=[codes])
    return Judgement(losses.gaps_status(holdout.frame, standard))


def _describe(case: Case) -> schema.Check:
    frame, effect = (
        case.holdout.frame,
        case.standard.effect(losses.ROWS_MISSING, losses.missing_share(case.holdout.frame)),
    )
    check, said = schema.Check(status=case.judgement.status, summary="", effect=effect), []
    if isinstance(codes := next(iter(case.judgement.findings), None), MissingCodes):
        coded = frame.selection.without_repeats(codes.positions)
        said.append(sentences.codes_in_words(frame, codes))
        check.advice.append(sentences.IF_A_CODE)
        check.actions = for_predictions([leaving_out(frame, coded)])
        check.rows, check.row_count = frame.rows[coded[: schema.MOST_ROWS]].tolist(), len(coded)
    if losses.gaps(frame):
        said.append(sentences.gaps_in_words(frame))
    if losses.gaps_status(frame, case.standard) != "pass":
        said.append(sentences.IF_NOT_RANDOM)
        check.advice.append("Find out why these rows have no prediction or no outcome.")
    check.summary = " ".join(said) or f"None of the {frame.n:,} rows lacks its prediction or its outcome."
    return check


CHECK = Check(
    name=ValidationCheckName.DATA_QUALITY,
    examine=lambda *_: Evidence(),
    budget=0,
    thresholds=(losses.ROWS_MISSING,),
    describe=_describe,
    once_repaired="the codes for missing are set aside",
)
