"""Steps for codes that stand for missing values, terms that repeat others, and terms whose gaps cost many rows."""

from collections.abc import Iterator
from dataclasses import replace

from linecheck.checks.check import Case
from linecheck.checks.data_quality import losses
from linecheck.checks.data_quality.missing_codes import MissingCodes
from linecheck.edits.changes import with_formula, without_rows
from linecheck.edits.step import Cost, Premise, Step
from linecheck.formula.terms import Formula, Term, term_label
from linecheck.prose import count, listing, shorten


def propose(case: Case) -> Iterator[Step]:
    frame = case.context.frame
    if isinstance(found := next(iter(case.judgement.causes), None), MissingCodes):
        codes = [
            f"{shorten(name)} is {listing([f'{code:.15g}' for code in values], last='or')}"
            for name, values in found.codes.items()
        ]
        rows = count(len(set(frame.rows[found.positions].tolist())), "row")
        action = f"leave out the {rows} where {listing(codes, last='or')}, taking that to mean missing"
        reading = "The coefficients now rest on the rows that were really measured."
        yield Step("exclude_rows", action, reading, Cost.TIDY, without_rows(frame, found.positions), ("codes",))
    aliased = [block.term for block, own in case.context.model.coefficients.by_term if not own]
    yield from _drop(frame.formula, aliased, "The other coefficients are unchanged.", Cost.TIDY)
    if gaps := losses.gaps(frame):
        column = gaps[0].column
        terms = [term for term in frame.formula.terms if any(column in variable.columns for variable in term)]
        name = shorten(str(column))
        for step in _drop(frame.formula, terms, f"The others are no longer adjusted for {name}.", Cost.DROP):
            question = f"Can the model do without {name}, which many rows lack?"
            yield replace(step, premise=Premise.ANOTHER_QUESTION, question=question)


def _drop(formula: Formula, terms: list[Term], reading: str, cost: int) -> Iterator[Step]:
    if 0 < len(terms) < len(formula.terms):
        labels = [term_label(term) for term in terms]
        rest = replace(formula, terms=tuple(term for term in formula.terms if term not in terms), written=None)
        action = f"drop {listing([shorten(label) for label in labels], len(labels))}"
        yield Step("drop_term", action, reading, cost, with_formula(rest), ("drop", *labels))
