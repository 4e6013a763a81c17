"""Whether an answer equals the reference: as text first, then by its form, then symbolically."""

import re
from typing import NamedTuple

from satdyn.tasks.contract import Outcome
from satdyn.tasks.math import notation
from satdyn.tasks.math.choices import option_letter, option_value
from satdyn.tasks.math.notation import is_integer, is_math, normalise, without_sentence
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
_BASE = re.compile(r"-?\d[\dA-F.]*_\{?(\d{1,3})\}?")
# 125,512 is one number or two.
_THOUSANDS = re.compile(r"-?\d{1,3}(?:,\d{3})+")
_NUMBER_WITH_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?(?![\d,])[^,]*")
_SET_OR_TUPLE = re.compile(r"[(\[{].*(?<![{\\]),")
_NAMED = re.compile(r"([A-Za-z]) ?= ?(.+)")
_INEQUALITY = re.compile(r"[<>≤≥≠]|\\(?:[lgn]eq?|[lg]eqslant|in)(?![a-z])")


def match(gold: str, answer: str, *, about_ratios: bool = False) -> Match:
    """`about_ratios` says that 2:15 is no time of day here."""
    expected, claim = normalise(gold), normalise(answer)
    # As algebra, two words with the same letters would be one product.
    words = _WORDS.fullmatch(expected) and _WORDS.fullmatch(claim)
    if claim == expected or (words and claim.casefold() == expected.casefold()):
        return Match(Outcome.CORRECT, "same_text")
    if option_letter(answer) == expected.strip("()"):
        return Match(Outcome.CORRECT, "same_letter")
    if (value := option_value(answer)) != answer:
        return match(option_value(gold), value, about_ratios=about_ratios)
    if words:
        return Match(Outcome.WRONG, "other_words")
    # math-verify drops a numeral's base.
    if len({int(found[1]) for text in (claim, expected) if (found := _BASE.fullmatch(text))}) > 1:
        return Match(Outcome.WRONG, "other_base")
    gold, answer = with_sign_named(gold, answer), with_sign_named(answer, gold)
    gold, answer = notation.without_delimiters(gold), notation.without_delimiters(answer)
    if (values := (without_sentence(gold), without_sentence(answer))) != (gold, answer):
        return match(*values, about_ratios=about_ratios)
    if is_integer(claim) and is_integer(expected):
        groups = [sorted(text.split(",")) for text in (gold, answer) if _THOUSANDS.fullmatch(text)]
        reordered = len(groups) == 2 and groups[0] == groups[1]
        return _AMBIGUOUS if reordered else Match(Outcome.WRONG, "other_integer")
    return (
        _match_conditions(gold, answer)
        or _match_lists(gold, answer, about_ratios)
        or _match_colons(expected, claim, about_ratios)
        or _match_quantities(gold, answer)
    )


def _match_conditions(gold: str, answer: str) -> Match | None:
    """Formulas of which one has a condition, such as "for all x"."""
    (gold, expected), (answer, given) = map(notation.split_condition, (gold, answer))
    if not (expected or given):
        return None
    formulas = match(gold, answer)
    whole = notation.is_whole_domain(expected) and notation.is_whole_domain(given)
    domains = {found[0] for each in (expected, given) if (found := re.search(r"\b[RZNQ]\b", each))}
    if expected.replace(" ", "") == given.replace(" ", "") or (whole and len(domains) < 2):
        return formulas
    if whole and not formulas.equal:
        return formulas
    return Match(Outcome.FORMAT, "other_condition")


def _match_lists(gold: str, answer: str, about_ratios: bool) -> Match | None:
    """Lists are equal in any order. One that leaves out or adds an item is wrong."""
    expected, given = _items(gold, answer), _items(answer, gold)
    if max(len(expected), len(given)) < 2 or not all(map(_is_item, expected + given)):
        return None
    names = [found[1] for item in expected if (found := _NAMED.fullmatch(item))]
    if len(set(names)) == len(expected) == len(given) and "=" not in answer:
        # For "x = 1, y = 2", the order says which is which.
        pairs = [match(one, other) for one, other in zip(expected, given, strict=True)]
        return next((each for each in pairs if not each.equal), _EQUIVALENT)
    if max(len(expected), len(given)) > _MOST_ITEMS or _holds_several(expected, given):
        return _symbolic(", ".join(expected), ", ".join(given))
    table = [[match(a, b, about_ratios=about_ratios) for b in given] for a in expected]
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


def _match_colons(expected: str, claim: str, about_ratios: bool) -> Match | None:
    """Times of day and ratios."""
    terms, given = ratio_terms(expected), ratio_terms(claim)
    time, given_time = read_time(expected), read_time(claim)
    if time and not about_ratios:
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


def _match_quantities(gold: str, answer: str) -> Match:
    """Values that may have units. One side may leave its unit out."""
    (gold, gold_unit), (answer, unit) = split_unit(gold), split_unit(answer)
    if is_math(gold) and not is_math(answer) and re.search(r"\d.* [A-Za-z]|[A-Za-z] .*\d", answer):
        return Match(Outcome.FORMAT, "answer_in_prose")
    same_unit = not (gold_unit and unit) or gold_unit.rstrip("s") == unit.rstrip("s")
    if same_unit and normalise(gold) == normalise(answer):
        return _EQUIVALENT
    if same_unit:
        # math-verify's parser fails on a percent sign under the antlr that Hydra needs.
        return _symbolic(_share(gold, gold_unit), _share(answer, unit))
    expected, given = parse_unit(gold_unit), parse_unit(unit)
    if expected and given and expected.dimensions == given.dimensions:
        factor = given.size / expected.size
        scale = "" if factor == 1 else rf"\cdot\frac{{{factor.numerator}}}{{{factor.denominator}}}"
        found = _symbolic(gold, f"({answer.rpartition('=')[2]}){scale}" if scale else answer)
        return Match(Outcome.WRONG, "other_unit") if scale and found == _DIFFERENT else found
    if not (expected and given) and _symbolic(gold, answer).equal:
        return Match(Outcome.FORMAT, "unknown_unit")
    return Match(Outcome.WRONG, "other_unit")


def _share(value: str, unit: str) -> str:
    return rf"\frac{{{value}}}{{100}}" if unit == "%" else value


def _symbolic(gold: str, answer: str) -> Match:
    euler = notation.has_euler(gold) or notation.has_euler(answer)
    gold, answer = notation.to_latex(gold, euler=euler), notation.to_latex(answer, euler=euler)
    # math-verify would add up "1 2".
    if re.fullmatch(r"-?[\d.]+(?: -?[\d.]+)+", answer):
        return _AMBIGUOUS
    return _SYMBOLIC[compare(gold, answer)]
