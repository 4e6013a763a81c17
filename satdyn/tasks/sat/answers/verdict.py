"""The last verdict that an answer commits to.

Each place that speaks of satisfiability is weighed within its sentence. It is no verdict if it
is a question, hypothesis, instruction or report, or is about a part of the formula or search.
"""

from collections.abc import Iterator
from enum import IntEnum
from itertools import islice
from re import Match
from typing import NamedTuple

from satdyn.tasks.sat.answers import phrases
from satdyn.tasks.sat.formula import SAT, UNSAT
from satdyn.tasks.sat.text.patterns import Lazy

# How much of a sentence is read on either side of its key word, which keeps reading linear.
_REACH = 240
# Only a degenerate answer has more key words than this after its verdict.
_MOST_KEYS = 5000
_SENTENCE_START = Lazy(r"(?s:.*)(?:\n|[.!?][)\]]? )")
_SENTENCE_END = Lazy(r"\n|[.!?](?![^ \n)\]])|\Z")


class Strength(IntEnum):
    # It could be about a branch, or is hedged or only implied: "so there is no solution".
    LOOSE = 1
    # "The formula is unsatisfiable", or the word on its own.
    STATED = 2
    # "Final answer: UNSAT".
    LABELLED = 3


class Verdict(NamedTuple):
    claim: str
    strength: Strength
    # From the start of its sentence to the end of its key words.
    start: int
    end: int


def read_verdict(text: str) -> Verdict | None:
    verdicts = _verdicts_from_the_end(text)
    for last in verdicts:
        in_passing = _is_in_passing(text, last)
        if last.strength is Strength.LOOSE and in_passing:
            continue
        if last.strength is Strength.LOOSE or in_passing:
            # A remark in the working does not overturn a firm verdict, unless it corrects it.
            firm = next(
                (verdict for verdict in verdicts if verdict.strength > Strength.LOOSE), None
            )
            if firm and not _is_withdrawn(text, firm):
                return last if _overturns(text, last, firm) else firm
        return None if _is_withdrawn(text, last) else last
    return None


def _overturns(text: str, remark: Verdict, firm: Verdict) -> bool:
    """It does as a correction, or where nothing but the formula is there for it to be about."""
    between = text[firm.end : remark.end]
    if remark.claim == firm.claim:
        return False
    if phrases.DOUBT.search(between):
        return True
    local = phrases.VALUE.search(between) or phrases.PART.search(between)
    return not local and phrases.RESTATED.search(between[-40:]) is not None


def _is_in_passing(text: str, verdict: Verdict) -> bool:
    """Whether the search goes on after it. An attempt after a satisfying one changes nothing."""
    if verdict.strength is Strength.LABELLED or (verdict.claim, verdict.strength) == (
        SAT,
        Strength.STATED,
    ):
        return False
    return bool(phrases.SEARCH_GOES_ON.search(text, verdict.end, verdict.end + 2 * _REACH))


def _is_withdrawn(text: str, verdict: Verdict) -> bool:
    """Next to values, "that is wrong" is about them, and leaves the verdict standing."""
    withdrawal = phrases.WITHDRAWN.search(text, verdict.end)
    if withdrawal is None:
        return False
    if verdict.claim == SAT:
        return "unsat" not in withdrawal[0] and not phrases.VALUE.search(text, withdrawal.end())
    return not phrases.VALUE.search(text, verdict.end, withdrawal.start())


def _keys_from_the_end(text: str) -> Iterator[Match[str]]:
    """A few lines at a time, since the verdict is mostly among the last."""
    end = len(text)
    while end > 0:
        start = max(0, text.rfind("\n", 0, max(0, end - _REACH)))
        yield from reversed(list(phrases.KEY.finditer(text, start, end)))
        end = start


def _verdicts_from_the_end(text: str) -> Iterator[Verdict]:
    for key in islice(_keys_from_the_end(text), _MOST_KEYS):
        earliest = max(0, key.start() - _REACH)
        opening = _SENTENCE_START.match(text, earliest, key.start())
        start = opening.end() if opening else earliest
        end = _SENTENCE_END.search(text, key.end(), key.end() + _REACH).end()
        if key[0] in ("sat", "satisfiable", "satisfiability"):
            verdict = _weigh_word(text, start, key, end)
        elif word := phrases.OTHER_WORD.search(text, max(0, key.start() - 10), key.end()):
            verdict = _weigh_other_word(text, start, word, end)
        else:
            verdict = _weigh_phrase(text, start, key, end)
        if verdict and not phrases.BACKTRACKS.match(text, verdict.end):
            yield verdict


def _weigh_word(text: str, start: int, key: Match[str], end: int) -> Verdict | None:
    """The verdict, if any, of SAT, UNSAT, "satisfiable" or "unsatisfiable" in text[start:end]."""
    before, after = text[start : key.start()], text[key.end() : end]
    satisfiable = not before.endswith(("un", "un-"))
    if not satisfiable:
        before = before[: before.rindex("un")]
    if phrases.AS_NAME.search(before[-25:]):
        return None
    if phrases.ONE_OF_TWO_AFTER.match(after) or phrases.ONE_OF_TWO_BEFORE.search(before[-40:]):
        return None
    menu = phrases.MENU.search(text, max(0, key.start() - 30), key.end() + 30)
    if menu and menu.start() < key.start() < menu.end():
        return None
    if reply := phrases.YES_OR_NO.match(text, key.end()):
        if phrases.PART.search(before) or phrases.VALUE.search(before):
            return None
        claim = SAT if satisfiable == bool(reply[1]) else UNSAT
        return Verdict(claim, Strength.STATED, start, reply.end())
    if phrases.AS_NOUN.match(text, key.end()) or _is_question(after):
        return None
    if key[0] == "satisfiability":
        verdict = Verdict(SAT if satisfiable else UNSAT, Strength.LOOSE, start, key.end())
        return _in_context(verdict, before, after) if phrases.PROVES.search(before) else None
    if negation := phrases.NOT.search(before[-14:]):
        before = before.removesuffix(negation[0]).rstrip() + (" is " if negation[1] else " ")
        satisfiable = not satisfiable
        # "Not unsatisfiable" only denies a verdict, unless values come with it.
        nearby = max(0, start - _REACH), end + _REACH
        if before.endswith((", ", "( ")) or (
            satisfiable and not phrases.VALUE.search(text, *nearby)
        ):
            return None
    if strength := _strength(before, after):
        verdict = Verdict(SAT if satisfiable else UNSAT, strength, start, key.end())
        return _in_context(verdict, before, after)
    return None


def _weigh_other_word(text: str, start: int, word: Match[str], end: int) -> Verdict | None:
    """The verdict, if any, of "contradiction", "consistent" and their like."""
    before, after = text[start : word.start()], text[word.end() : end]
    satisfiable = bool(word["sat"]) != bool(word["denied"])
    if reply := phrases.YES_OR_NO.match(text, word.end()):
        # "Contradiction: no" is said of branches too, so it must be of the whole or come first.
        asked = phrases.ASKS_OF_THE_WHOLE.fullmatch(before) and (start == 0 or "is " in before)
        claim = SAT if satisfiable == bool(reply[1]) else UNSAT
        return Verdict(claim, Strength.LOOSE, start, reply.end()) if asked else None
    if _is_question(after) or after.startswith(" with"):
        return None
    if phrases.ONE_OF_TWO_AFTER.match(after) or phrases.ONE_OF_TWO_BEFORE.search(before[-40:]):
        return None
    if strength := _strength_of_other_word(text, start, word, end):
        verdict = Verdict(SAT if satisfiable else UNSAT, strength, start, word.end())
        return _in_context(verdict, before, after)
    return None


def _strength_of_other_word(text: str, start: int, word: Match[str], end: int) -> Strength | None:
    """It must be labelled as the answer, open or close the answer, or be said of the formula."""
    before, after = text[start : word.start()], text[word.end() : end]
    ends_sentence = not phrases.WORD_OR_NUMBER.search(after)
    if phrases.THE_ANSWER.search(text[max(0, word.start() - 60) : word.start()]):
        return Strength.LABELLED if ends_sentence or after.lstrip()[0] in ",()" else None
    is_last = ends_sentence and not phrases.WORD_OR_NUMBER.search(text, end)
    is_first = ends_sentence and not phrases.WORD_OR_NUMBER.search(text, 0, word.start())
    if word["none"]:
        return Strength.STATED if is_first and is_last else None
    if (is_first or is_last) and phrases.BARE.match(before) and not before.startswith(("-", "→")):
        return Strength.STATED
    if word[0] != "impossible" and phrases.IS_THE_WHOLE.search(before[-100:]):
        return Strength.LOOSE
    closes = is_last and word[0] == "contradiction" and not phrases.DENIAL.search(before)
    return Strength.LOOSE if closes and not phrases.VALUE.search(before) else None


def _is_question(after: str) -> bool:
    return after.partition(";")[0].endswith("?")


def _strength(before: str, after: str) -> Strength | None:
    if phrases.BARE.match(before):
        return Strength.LOOSE if phrases.AS_HEADING.match(after) else Strength.STATED
    if phrases.LABEL.search(before[-60:]):
        return Strength.LABELLED
    if phrases.OF_THE_FORMULA.search(before[-100:]):
        return Strength.STATED
    return Strength.LOOSE if phrases.OF_SOMETHING.search(before[-60:]) else None


def _weigh_phrase(text: str, start: int, key: Match[str], end: int) -> Verdict | None:
    """The verdict, if any, of a sentence that says in other words whether a solution exists."""
    if text[end - 1] == "?":
        question = phrases.IS_THERE_ONE.match(text, start)
        reply = question and phrases.YES_OR_NO.match(text, question.end())
        if not reply or phrases.VALUE.search(question[0]):
            return None
        return Verdict(SAT if reply[1] else UNSAT, Strength.LOOSE, start, reply.end())
    if null := phrases.NULL_SOLUTION.match(text, key.start()):
        return _in_context(
            Verdict(UNSAT, Strength.LOOSE, start, null.end()), text[start : key.start()], ""
        )
    claim, phrase = UNSAT, phrases.NO_SOLUTION.search(text, start, end)
    if phrase is None:
        claim, phrase = SAT, phrases.A_SOLUTION.search(text, start, end + 10)
        if phrase is None or phrases.NOT_FOUND_YET.search(text, start, phrase.start()):
            return None
    if not phrase.start() <= key.start() < phrase.end():
        return None
    verdict = Verdict(claim, Strength.LOOSE, start, phrase.end())
    return _in_context(verdict, text[start : phrase.start()], text[phrase.end() : end])


def _in_context(verdict: Verdict, before: str, after: str) -> Verdict | None:
    """The verdict, with the strength that the rest of its sentence leaves it."""
    unsat = verdict.claim == UNSAT
    # Values under which a formula is satisfiable are a solution. For UNSAT they are a branch.
    condition = phrases.CONDITION.match(after)
    if condition and (unsat or condition[1] or not phrases.VALUE.search(after)):
        return None
    if unsat and phrases.UNDER_AFTER.match(after) and not phrases.EXHAUSTIVE.search(after):
        return None
    if phrases.BARE.match(before):
        return verdict
    inference = phrases.LAST_INFERENCE.match(before)
    clause = before[inference.end() :] if inference else before
    main = phrases.PREAMBLE.sub("", clause)
    if phrases.INSTRUCTED.search(before) or phrases.DISOWNED.search(main):
        return None
    unreal = phrases.UNREAL.findall(main)
    if unreal and (unsat or unreal != ["if"] or len(phrases.VALUE.findall(clause)) < 2):
        return None
    if verdict.strength < Strength.LABELLED and phrases.ALTERED.search(clause):
        return None
    if phrases.HEDGED.search(clause):
        verdict = verdict._replace(strength=Strength.LOOSE)
    return _of_the_whole(verdict, before, clause)


def _of_the_whole(verdict: Verdict, before: str, clause: str) -> Verdict | None:
    """`clause` is the end of `before`, from its last "so" or "but"."""
    if verdict.strength is Strength.LABELLED and not phrases.UNDER_BEFORE.search(clause):
        return verdict
    if phrases.EXHAUSTIVE.search(before):
        return verdict
    subject = clause[phrases.LAST_SUBJECT.match(clause).end() :]
    if verdict.claim == SAT:
        # What is satisfiable under "this assignment" is satisfiable.
        return None if phrases.PART.search(subject.replace("this assignment", "")) else verdict
    has_values = phrases.VALUE.search(before)
    if not (has_values or phrases.PART.search(before)):
        return verdict
    if phrases.PART.search(subject) or phrases.UNDER_BEFORE.search(clause):
        return None
    if has_values and verdict.strength is Strength.LOOSE and clause == before:
        return None
    # "x1 = true fails, so it is unsatisfiable" may end a proof, or only a branch.
    return verdict._replace(strength=Strength.LOOSE)
