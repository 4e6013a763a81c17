"""Whether an answer equals the reference: as text first, then by its form, then symbolically."""

import re
from contextlib import suppress
from fractions import Fraction
from typing import NamedTuple

from satdyn.tasks.contract import Outcome
from satdyn.tasks.math import notation
from satdyn.tasks.math.choices import option_letter, option_value
from satdyn.tasks.math.notation import is_integer, is_math, normalise, without_sentence
from satdyn.tasks.math.values.bases import bases_in
from satdyn.tasks.math.values.equations import is_unsolved
from satdyn.tasks.math.values.keys import vote_key
from satdyn.tasks.math.values.question import Question
from satdyn.tasks.math.values.ratios import ratio_terms, read_time
from satdyn.tasks.math.values.symbolic import compare
from satdyn.tasks.math.values.units import parse_unit, split_unit, with_sign_named


class Match(NamedTuple):
    outcome: Outcome
    detail: str

    @property
    def equal(self) -> bool:
        return self.outcome is Outcome.CORRECT


_EQUIVALENT = Match(Outcome.CORRECT, "equivalent")
_DIFFERENT = Match(Outcome.WRONG, "not_equivalent")
_AMBIGUOUS = Match(Outcome.FORMAT, "ambiguous_notation")
_OTHER_BASE = Match(Outcome.WRONG, "other_base")
_OTHER_UNIT = Match(Outcome.WRONG, "other_unit")
_SYMBOLIC = {
    "equal": _EQUIVALENT,
    "different": _DIFFERENT,
    "unparsed": Match(Outcome.FORMAT, "grader_cannot_parse"),
    "failed": Match(Outcome.FORMAT, "grader_failed"),
    "timeout": Match(Outcome.FORMAT, "grader_timeout"),
}
# Items are compared each with each, so a longer list goes to math-verify whole.
_MOST_ITEMS = 6

_WORDS = re.compile(r"(?:[^\W\d_]{4,}|(?i:yes|no|odd))(?:[ ,'-]+[^\W\d_]+)*")
# What math-verify passes over: dots that end no long decimal, primes, ^T, a numeral's letter.
_UNREAD = re.compile(
    r"(?<!\d{6}\\l)(?<!\d{6}\\)dots|(?<=[A-Za-z])'+(?![a-z])|\^T|(?<![\w^])\d+_[a-z](?![a-z])"
)
# 125,512 is one number or two.
_THOUSANDS = re.compile(r"-?\d{1,3}(?:,\d{3})+")
_NUMBER_WITH_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?(?![\d,])[^,]*")
_SET_OR_TUPLE = re.compile(r"[(\[{].*(?<![{\\]),")
_NAMED = re.compile(r"([A-Za-z]) ?= ?(.+)")
_INEQUALITY = re.compile(r"[<>≤≥≠]|\\(?:[lgn]eq?|[lg]eqslant|in)(?![a-z])")


def match(gold: str, answer: str, question: Question) -> Match:
    if counted := question.counted:
        # "12 tenths" is 12, if the question is how many tenths.
        unit = rf"(?<=\d)[ ~]*(?:\\text\{{ ?{counted}\}}|{counted})\Z"
        gold, answer = re.sub(unit, "", gold), re.sub(unit, "", answer)
    expected, claim = normalise(gold), normalise(answer)
    # As algebra, two words with the same letters would be one product.
    words = _WORDS.fullmatch(expected) and _WORDS.fullmatch(claim)
    if claim == expected or (words and claim.casefold() == expected.casefold()):
        return Match(Outcome.CORRECT, "same_text")
    if option_letter(answer) == expected.strip("()"):
        return Match(Outcome.CORRECT, "same_letter")
    if (value := option_value(answer)) != answer:
        return match(option_value(gold), value, question)
    if words:
        return Match(Outcome.WRONG, "other_words")
    gold, answer = with_sign_named(gold, answer), with_sign_named(answer, gold)
    gold, answer = notation.without_delimiters(gold), notation.without_delimiters(answer)
    found = _match_forms(gold, answer, expected, claim, question)
    if not found.equal:
        return found
    # They may be equal only because a part of one side was left out.
    return _other_base(expected, claim, question) or _other_marks(gold, answer, question) or found


def _match_forms(gold: str, answer: str, expected: str, claim: str, question: Question) -> Match:
    """`expected` and `claim` are the two as `normalise` gives them."""
    if (values := (without_sentence(gold), without_sentence(answer))) != (gold, answer):
        return match(*values, question)
    if is_integer(claim) and is_integer(expected):
        groups = [sorted(text.split(",")) for text in (gold, answer) if _THOUSANDS.fullmatch(text)]
        reordered = len(groups) == 2 and groups[0] == groups[1]
        return _AMBIGUOUS if reordered else Match(Outcome.WRONG, "other_integer")
    return (
        _match_conditions(gold, answer, question)
        or _match_lists(gold, answer, question)
        or _match_colons(expected, claim, question)
        or _match_quantities(gold, answer, question)
    )


def _other_base(expected: str, claim: str, question: Question) -> Match | None:
    """A numeral with no base is in the reference's, else the one that is asked for, else ten."""
    bases, given = bases_in(expected), bases_in(claim)
    if bases == given:
        return None
    usual = bases or {question.base or 10}
    if (bases or usual) == (given or usual):
        return None
    may_be_asked = not question.text or any(map(question.mentions_base, bases | given))
    return _AMBIGUOUS if may_be_asked and not (bases and given) else _OTHER_BASE


def _other_marks(gold: str, answer: str, question: Question) -> Match | None:
    """Against a bare value, math-verify reads only the last side of an equation."""
    ours, theirs = notation.split_sides(gold), notation.split_sides(answer)
    if (len(ours) > 1) != (len(theirs) > 1):
        # A reference that is an equation is mostly meant whole. An answer mostly names its value.
        sides = (gold, True), (answer, False)
        if any(is_unsolved(side, question, if_unclear=strict) for side, strict in sides):
            return Match(Outcome.FORMAT, "unsolved_equation")
        gold, answer = "".join(ours[-1:]), "".join(theirs[-1:])
    return None if _marks(gold) == _marks(answer) else _AMBIGUOUS


def _marks(latex: str) -> set[str]:
    return set(_UNREAD.findall(re.sub("[{} ]", "", latex)))


def _match_conditions(gold: str, answer: str, question: Question) -> Match | None:
    """Formulas of which one has a condition, such as "for all x"."""
    (gold, expected), (answer, given) = map(notation.split_condition, (gold, answer))
    if not (expected or given):
        return None
    formulas = match(gold, answer, question)
    whole = notation.is_whole_domain(expected) and notation.is_whole_domain(given)
    domains = {found[0] for each in (expected, given) if (found := re.search(r"\b[RZNQ]\b", each))}
    if expected.replace(" ", "") == given.replace(" ", "") or (whole and len(domains) < 2):
        return formulas
    if whole and not formulas.equal:
        return formulas
    return Match(Outcome.FORMAT, "other_condition")


def _match_lists(gold: str, answer: str, question: Question) -> Match | None:
    """Lists are equal in any order. One that leaves out or adds an item is wrong."""
    expected, given = _items(gold, answer), _items(answer, gold)
    if max(len(expected), len(given)) < 2 or not all(map(_is_item, expected + given)):
        return None
    names = [found[1] for item in expected if (found := _NAMED.fullmatch(item))]
    if len(set(names)) == len(expected) == len(given) and "=" not in answer:
        # For "x = 1, y = 2", the order says which is which.
        pairs = [match(one, other, question) for one, other in zip(expected, given, strict=True)]
        return next((each for each in pairs if not each.equal), _EQUIVALENT)
    if max(len(expected), len(given)) > _MOST_ITEMS or _holds_several(expected, given):
        return _symbolic(", ".join(expected), ", ".join(given))
    table = [[match(a, b, question) for b in given] for a in expected]
    if all(any(each.equal for each in line) for line in (*table, *zip(*table, strict=True))):
        return _EQUIVALENT
    unsure = (each for row in table for each in row if each.outcome is Outcome.FORMAT)
    return next(unsure, _DIFFERENT)


def _holds_several(*lists: list[str]) -> bool:
    """Whether an item stands for several: one with ±, or a lone set or tuple."""
    return any(
        re.search(r"\\pm|\\mp|±", item) or (len(items) == 1 and _SET_OR_TUPLE.search(item))
        for items in lists
        for item in items
    )


def _items(latex: str, other: str) -> list[str]:
    """The items of `latex`. A comma between digits separates them only if `other` is a list."""
    if _NUMBER_WITH_THOUSANDS.fullmatch(latex.rpartition("=")[2].strip()):
        other_is_list = not _NUMBER_WITH_THOUSANDS.fullmatch(other.rpartition("=")[2].strip()) and (
            len(notation.split_items(other.removeprefix("\\{").removesuffix("\\}"))) > 1
        )
        if not (other_is_list and _THOUSANDS.fullmatch(latex)):
            return [latex]
    if ", " in latex or " and " in latex:
        latex = re.sub(r"(?<=\d),(?=\d{3}(?!\d))", "{,}", latex)
    return notation.split_items(notation.join_mixed_numbers(latex)) or [latex]


def _is_item(item: str) -> bool:
    """Inequalities are not: "and" and "or" between them mean different things."""
    value = split_unit(notation.split_condition(item)[0])[0]
    return (is_math(value) or normalise(value).isalpha()) and not _INEQUALITY.search(value)


def _match_colons(expected: str, claim: str, question: Question) -> Match | None:
    """Times of day and ratios."""
    terms, given = ratio_terms(expected), ratio_terms(claim)
    time, given_time = read_time(expected), read_time(claim)
    if time and not question.about_ratios:
        if given_time is None and claim.isdecimal() and time.certain:
            given_time = read_time(f"{claim}:00")
        if given_time and time.same_as(given_time):
            return _EQUIVALENT
        if given_time and len(terms) > 2 and _match_ratios(terms, given).equal:
            return _AMBIGUOUS
        if given_time or (time.certain and len(given) == 1):
            return Match(Outcome.WRONG, "other_time")
    if max(len(terms), len(given)) < 2:
        return None
    if given_time and not all(term.isdecimal() and term[0] != "0" for term in given):
        hour = read_time(f"{expected}:00")
        same = hour is not None and hour.same_as(given_time)
        return _EQUIVALENT if same else Match(Outcome.WRONG, "other_time")
    return _match_ratios(terms, given) if all(map(is_math, terms + given)) else None


def _match_ratios(terms: list[str], given: list[str]) -> Match:
    """A single value counts as its ratio to 1."""
    terms, given = ([*each, "1"] if len(each) == 1 else each for each in (terms, given))
    if len(terms) != len(given):
        return _DIFFERENT
    for a, b in zip(terms[:-1], given[:-1], strict=True):
        found = _symbolic(rf"\frac{{{a}}}{{{terms[-1]}}}", rf"\frac{{{b}}}{{{given[-1]}}}")
        if not found.equal:
            return found
    return _EQUIVALENT


def _match_quantities(gold: str, answer: str, question: Question) -> Match:
    """Values that may have units. One side may leave its unit out."""
    (gold, gold_unit), (answer, unit) = split_unit(gold), split_unit(answer)
    if is_math(gold) and not is_math(answer) and re.search(r"\d.* [A-Za-z]|[A-Za-z] .*\d", answer):
        return Match(Outcome.FORMAT, "answer_in_prose")
    if {gold_unit, unit} == {"%", ""}:
        return _match_percent(gold, answer, bool(gold_unit), question)
    expected, given = parse_unit(gold_unit), parse_unit(unit)
    # The plural of m is not ms.
    is_plural = not (expected and given) and gold_unit.rstrip("s") == unit.rstrip("s")
    if not (gold_unit and unit) or is_plural or (expected and expected == given):
        return _match_values(gold, answer)
    if expected and given and expected.dimensions == given.dimensions:
        found = _symbolic(gold, _scaled(answer, given.size / expected.size))
        return _OTHER_UNIT if found == _DIFFERENT else found
    if not (expected and given) and _symbolic(gold, answer).equal:
        return Match(Outcome.FORMAT, "unknown_unit")
    return _OTHER_UNIT


def _match_percent(gold: str, answer: str, gold_has_sign: bool, question: Question) -> Match:
    """One side has a percent sign. The other is a share, or a percentage that leaves it out."""
    if _match_values(gold, answer).equal:
        is_likely = gold_has_sign or question.about_shares
        # No share is above 1, so there the sign can only have been left out.
        if question.asks_percent or (_is_above_one(gold) and (is_likely or not question.counted)):
            return _EQUIVALENT
        if normalise(gold) != "0":
            return _AMBIGUOUS if is_likely else _OTHER_UNIT
    # math-verify's parser fails on a percent sign under the antlr that Hydra needs.
    if gold_has_sign:
        return _symbolic(_scaled(gold, Fraction(1, 100)), answer)
    found = _symbolic(gold, _scaled(answer, Fraction(1, 100)))
    return _AMBIGUOUS if found.equal and question.asks_percent else found


def _is_above_one(value: str) -> bool:
    with suppress(ValueError, ZeroDivisionError):
        return abs(Fraction(vote_key(normalise(value)))) > 1
    return False


def _match_values(gold: str, answer: str) -> Match:
    return _EQUIVALENT if normalise(gold) == normalise(answer) else _symbolic(gold, answer)


def _scaled(latex: str, factor: Fraction) -> str:
    name, equals, value = latex.rpartition("=")
    return rf"{name}{equals}({value})\cdot\frac{{{factor.numerator}}}{{{factor.denominator}}}"


def _symbolic(gold: str, answer: str) -> Match:
    euler = notation.has_euler(gold) or notation.has_euler(answer)
    gold, answer = notation.to_latex(gold, euler=euler), notation.to_latex(answer, euler=euler)
    # math-verify would add up "1 2".
    if re.fullmatch(r"-?[\d.]+(?: -?[\d.]+)+", answer):
        return _AMBIGUOUS
    return _SYMBOLIC[compare(*notation.with_cases_apart(gold, answer))]
