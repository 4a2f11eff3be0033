"""Steps for codes that stand for missing values, terms that repeat others, and terms whose gaps cost many rows."""

from collections.abc import Iterator
from dataclasses import replace

from linecheck.checks.missing_codes import missing_codes
from linecheck.formula.terms import Formula, Term, term_label
from linecheck.prose import count, listing, shorten
from linecheck.services.remedies.edits.changes import with_formula, without_rows
from linecheck.services.remedies.step import Cost, Premise, Problem, Step


def propose(problem: Problem) -> Iterator[Step]:
    fit = problem.fit
    if found := missing_codes(fit):
        codes = [
            f"{shorten(name)} is {listing([f'{code:.15g}' for code in values], last='or')}"
            for name, values in found.codes.items()
        ]
        rows = count(len(set(fit.rows[found.positions].tolist())), "row")
        action = f"leave out the {rows} where {listing(codes, last='or')}, taking that to mean missing"
        reading = "The coefficients now rest on the rows that were really measured."
        yield Step("exclude_rows", action, reading, Cost.TIDY, without_rows(fit, found.positions), ("codes",))
    aliased = [block.term for block, own in fit.positions if not own]
    yield from _drop(fit.formula, aliased, "The other coefficients are unchanged.", Cost.TIDY)
    if gaps := [drop for drop in fit.selection.dropped if drop.reason == "missing"]:
        column = max(gaps, key=lambda drop: len(drop.rows)).column
        terms = [term for term in fit.formula.terms if any(column in variable.columns for variable in term)]
        name = shorten(str(column))
        for step in _drop(fit.formula, terms, f"The others are no longer adjusted for {name}.", Cost.DROP):
            question = f"Can the model do without {name}, which many rows lack?"
            yield replace(step, premise=Premise.ANOTHER_QUESTION, question=question)


def _drop(formula: Formula, terms: list[Term], reading: str, cost: int) -> Iterator[Step]:
    if 0 < len(terms) < len(formula.terms):
        labels = [term_label(term) for term in terms]
        rest = replace(formula, terms=tuple(term for term in formula.terms if term not in terms), written=None)
        action = f"drop {listing([shorten(label) for label in labels], len(labels))}"
        yield Step("drop_term", action, reading, cost, with_formula(rest), ("drop", *labels))
