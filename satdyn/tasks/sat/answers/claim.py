"""Whether an answer says SAT or UNSAT, in words or by offering values, and which values."""

from typing import NamedTuple

from satdyn.tasks.sat.answers import phrases
from satdyn.tasks.sat.answers.assignment import Assignment, read_assignment
from satdyn.tasks.sat.answers.lines import spell_answer, without_programs
from satdyn.tasks.sat.answers.offers import find_offer, find_offer_after, gives_up
from satdyn.tasks.sat.answers.verdict import Strength, read_verdict
from satdyn.tasks.sat.formula import SAT, UNSAT, Formula


class Claim(NamedTuple):
    # SAT, UNSAT or None.
    verdict: str | None
    # Given exactly for SAT.
    assignment: Assignment | None = None
    # Why there is no verdict.
    fault: str | None = None


def read_claim(formula: Formula, answer: str) -> Claim:
    """`answer` is the text outside the thinking."""
    text = spell_answer(formula, answer)
    verdict = read_verdict(text)
    if verdict and verdict.claim == SAT:
        return Claim(SAT, read_assignment(text, verdict, formula))
    offer = find_offer_after(text, verdict, formula) if verdict else find_offer(text, formula)
    if offer:
        return Claim(SAT, offer)
    if verdict or (
        phrases.ENDS_EMPTY.search(answer, max(0, len(answer) - 80)) and not gives_up(text)
    ):
        return Claim(UNSAT)
    return Claim(None, fault=_why_no_verdict(answer, text))


def read_unfinished_claim(formula: Formula, answer: str) -> Claim:
    """What an answer states firmly before its broken last line, if no search or doubt follows."""
    text = spell_answer(formula, answer)
    whole = text.rstrip().rpartition("\n")[0]
    verdict = read_verdict(whole)
    if verdict is None or verdict.strength is Strength.LOOSE:
        return Claim(None)
    if phrases.DOUBT.search(text, verdict.end) or phrases.SEARCH_GOES_ON.search(text, verdict.end):
        return Claim(None)
    if verdict.claim == UNSAT:
        return Claim(UNSAT)
    return Claim(SAT, read_assignment(whole, verdict, formula))


def _why_no_verdict(answer: str, text: str) -> str:
    if phrases.ENDS_IN_YES_OR_NO.search(text[-80:]):
        # It could answer "is it satisfiable?" or "is it a contradiction?".
        return "only_yes_or_no"
    if 2 * len(without_programs(answer)) < len(answer):
        return "only_code"
    return "no_verdict"
