"""Name the variables that a sentence writes as bare numbers.

Whether `3` is a variable, a clause or a count depends on the words around it, on the formula and
on how the trace has written variables so far. Where that leaves a doubt, it stays as it is.
"""

import re
from dataclasses import dataclass, field
from functools import lru_cache

from satdyn.tasks.sat.formula import Formula
from satdyn.tasks.sat.text.patterns import (
    LINK_WORD,
    VALUE,
    Lazy,
    last_group,
    lead_of,
    negated_group,
)

_WHOLE = r"(?![\w%/^]|\.\d|-\w)"
_NUMBER = rf"[¬~!+-]?\d{{1,7}}+{_WHOLE}"
# The same, where no word or number ends just before. Led by a set of characters, it is found fast.
_FIRST_NUMBER = rf"[\d¬~!+-](?<![\w./^¬-].)\d{{0,7}}+(?<=\d){_WHOLE}"
_JOIN = r"(?:, (?:or |and )?| (?:or|and|[∨∧v]) | )"
_RUN = Lazy(rf"(?P<run>{_FIRST_NUMBER}(?:{_JOIN}{_NUMBER})*+)(?P<bit> = [01](?![\w.]\d))?")
_ONE_NUMBER = Lazy(r"([¬~!-])?\+?(\d+)")
_TERM = rf"(?:{_NUMBER}|¬?x\d{{1,7}}+|¬?{VALUE})"
_LIST = Lazy(rf"\(({_TERM}(?:,? {_TERM})++)\)")
_NEGATED = Lazy(r"not ?(?:\((\d{1,7})\)|(\d{1,7})(?=[,)]| or | ∨| =| is |\Z))")
_WRAPPED = Lazy(r"\((¬\d++)\)(?= or | ∨)|(?:(?<=or )|(?<=∨ ))\((¬\d++)\)")


def _words(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


# The word before a number.
_COUNTER = _words(
    "step case cases subcase sub-case branch branches sub-branch conflict conflicts decision "
    "decisions level depth point option attempt assignment possibility row line rule fact round "
    "iteration try"
)
_VARIABLE = _words("var vars variable variables literal literals")
_SETS = _words("set setting assign assigning flip flipping")
_USES = _words("either neither nor assigned contain contains containing involve involves involving")
_USES_IN_TWO = (
    *("one of ", "value of ", "values of ", "regardless of ", "depends on ", "depend on "),
    *("satisfied by ", "true to ", "false to ", "true or ", "false or "),
)
_NAMES_A_LIST = Lazy(
    r"\b(?:assignments?|solution|model|witness|answer|variables|vars|values|literals|trail)"
    r"(?: is| are)?[ :=]*\Z|▣ ?\Z"
)
# "From (3)" cites a clause, in a trace where (3) is no clause itself.
_CITED = Lazy(r"\b((?:from|by|using|in|into|with|and|check|consider|resolv\w+) )\((\d{1,6})\)")
_FROM = Lazy(r"from (?:original )?(\d{1,6}+(?:(?:, | and )\d{1,6}+){0,9})(?=[,:)]|\.?\Z)")

# The words after it.
_TRUTH = rf"(?:{VALUE}|[tf]\b)"
_HAS_VALUE = Lazy(rf"\)?(?:,? value:|(?: {LINK_WORD}| not| either){{0,6}}+|:| →| =) {_TRUTH}")
_EQUALS_VALUE = Lazy(rf"\)? = {_TRUTH}")
_IS_USED = Lazy(r" (?:is|are) (?:not (?:yet )?|un)(?:assigned|set)\b| appears\b| or (?:true|false)")
_RANGE_GOES_ON = Lazy(r" (?:to|through) \d|, \.\.")
_COUNTS = Lazy(r" (?:\w+ )?(?:clause|variable|literal|time|value|of\b|more\b)")


@dataclass(frozen=True, eq=False)
class Known:
    """What the formula tells a reader."""

    n_vars: int
    widest: int
    # Each clause's variables.
    scopes: frozenset[frozenset[int]] = field(repr=False)

    @classmethod
    def of(cls, formula: Formula) -> "Known":
        scopes = frozenset(frozenset(map(abs, clause)) for clause in formula.clauses)
        return cls(formula.n_vars, max(map(len, formula.clauses), default=0), scopes)


def has_open_numbers(text: str) -> bool:
    """Whether it has a number that is not plainly a count, a step's or a list item's."""
    return not all(map(_is_counter, _RUN.finditer(text)))


@dataclass
class NumberSpeller:
    known: Known
    # Whether the trace has written a variable as x3 or p3.
    named: bool
    # Whether it has written one as a number, beyond doubt. `spell` may find that it has.
    bare: bool

    def spell(self, text: str) -> str:
        if "not" in text:
            text = _WRAPPED.sub(last_group, _NEGATED.sub(negated_group, text))
        if "(" in text:
            text = _LIST.sub(self._list, text)
        if self.named and not self.bare:
            text = _CITED.sub(lambda cited: f"{cited[1]}c{cited[2]}", text)
            text = _FROM.sub(lambda cited: "from " + _ONE_NUMBER.sub(r"c\2", cited[1]), text)
        return _RUN.sub(self._run, text)

    def _list(self, found: re.Match[str]) -> str:
        """A list in brackets: a clause if it can be one, else literals, else as it is."""
        numbers, terms = _terms(found[1])
        is_pair = len(terms) == 2 and terms[0][0] == "x" and terms[1] in ("true", "false")
        if not numbers or 0 in numbers or is_pair:
            return found[0]
        variables, lead = frozenset(map(abs, numbers)), lead_of(found)
        negated, is_bare = min(numbers) < 0, "x" not in found[1]
        if max(variables) > self.known.n_vars and not negated:
            return found[0]
        are_literals = negated or variables in self.known.scopes or len(numbers) < len(terms)
        is_clause = (
            len(terms) <= self.known.widest
            # A list of all the variables may as well be an assignment.
            and (len(variables) < self.known.n_vars or lead.endswith("clause "))
            and not _NAMES_A_LIST.search(lead[-24:])
            and (negated or is_bare or not _lists_names(found))
        )
        # Numbers after these words are as likely those of clauses.
        cited = lead.endswith(("clauses ", "from "))
        if not (are_literals or (is_bare and self.bare and is_clause and not cited)):
            return found[0]
        self.bare |= is_bare
        return f"({(' ∨ ' if is_clause else ', ').join(terms)})"

    def _run(self, found: re.Match[str]) -> str:
        """Numbers with nothing but commas, "and" or "or" between them."""
        if _is_counter(found):
            return found[0]
        run = found["run"]
        ends_in_zero = run.endswith(" 0") and "," not in run and "∨" not in run
        numbers, spelled = _numbers(run.removesuffix(" 0") if ends_in_zero else run)
        if not all(0 < abs(number) <= self.known.n_vars for number in numbers):
            return found[0]
        if ends_in_zero and self._is_dimacs_clause(numbers, lead_of(found)):
            self.bare = True
            return f"({spelled.replace(' ', ' ∨ ')})"
        if self._are_literals_beyond_doubt(numbers, found):
            self.bare = True
        elif not self._are_variables_here(numbers, found):
            return found[0]
        return spelled + (found["bit"] or "")

    def _is_dimacs_clause(self, numbers: tuple[int, ...], lead: str) -> bool:
        in_formula = frozenset(map(abs, numbers)) in self.known.scopes
        fits = len(numbers) <= min(self.known.widest, self.known.n_vars - 1)
        return fits and (in_formula or min(numbers) < 0) and not _NAMES_A_LIST.search(lead)

    def _are_literals_beyond_doubt(self, numbers: tuple[int, ...], found: re.Match[str]) -> bool:
        """By a sign, or by standing in a disjunction."""
        text, run, (start, end) = found.string, found["run"], found.span("run")
        if "∨" in run or text.endswith("∨ ", 0, start) or text.startswith(" ∨", end):
            # 1 is also a truth value.
            return numbers == (-1,) or max(map(abs, numbers)) > 1 or (self.bare and run == "1")
        if len(numbers) > 2 and max(map(abs, numbers)) == 1:
            # So is -1, in a vector.
            return False
        # "~3" is "about 3", and a number with a line to itself may be one of a longer list.
        is_plain = run[0] == "~" or len(text) <= len(run) + 1
        if min(numbers) > 0 or (len(numbers) == 1 and is_plain):
            return False
        return not _COUNTS.match(text, end)

    def _are_variables_here(self, numbers: tuple[int, ...], found: re.Match[str]) -> bool:
        """By the words around them."""
        text, lead, end = found.string, lead_of(found), found.end("run")
        word, has_value = _last_word(lead), _HAS_VALUE.match(text, end)
        if lead.endswith("(") and lead[-2:-1].isalpha():
            # model[3] = true. A list's indices may count from 0, so "is true" is not enough.
            return _EQUALS_VALUE.match(text, end) is not None
        if word in _VARIABLE:
            is_range = _RANGE_GOES_ON.match(text, end) and not has_value
            return not is_range
        if _EQUALS_VALUE.match(text, end) or (has_value and word in ("var:", "variable:")):
            return word != "="
        if word in _SETS and (has_value or found["bit"]):
            return True
        if self.named and not self.bare:
            return False
        if has_value:
            # "3: true" is as often said of a clause.
            return self.bare or not has_value[0].startswith((":", " →", ")"))
        if found["bit"]:
            return len(numbers) == 1 and (lead == "- " or word not in ("+", "-", "×"))
        if lead.endswith(("true: ", "false: ", "true variables: ", "false variables: ")):
            return True
        used = word in _USES or word in _SETS or lead.endswith(_USES_IN_TWO)
        return (
            self.bare and bool(used or _IS_USED.match(text, end)) and not _COUNTS.match(text, end)
        )


def _lists_names(found: re.Match[str]) -> bool:
    """As in "(x1, x2) = (1, 0)" and "branches: 2 (x1, x5)"."""
    is_counted = _last_word(lead_of(found)).isdigit()
    return is_counted or found.string.startswith(" =", found.end())


def _last_word(lead: str) -> str:
    return lead.rstrip("( ").rpartition(" ")[2].lstrip("(")


def _is_counter(found: re.Match[str]) -> bool:
    text, start, end = found.string, found.start(), found.end("run")
    if not found["run"].isdigit() or text.startswith((" =", " ∨", " to "), end):
        return False
    if start < 4 and text[end : end + 1] in (".", ")") and not text[:start].strip("#-( "):
        return True
    return _last_word(lead_of(found)).removesuffix(":") in _COUNTER


@lru_cache(maxsize=1 << 12)
def _numbers(run: str) -> tuple[tuple[int, ...], str]:
    """The signed numbers of a run, and the run with each spelled as a literal."""
    numbers = tuple(-int(n) if sign else int(n) for sign, n in _ONE_NUMBER.findall(run))
    return numbers, _ONE_NUMBER.sub(lambda one: f"{'¬' if one[1] else ''}x{one[2]}", run)


@lru_cache(maxsize=1 << 12)
def _terms(listed: str) -> tuple[tuple[int, ...], tuple[str, ...]]:
    """The same for a list that may also hold names and truth values."""
    numbers, spelled = _numbers(listed.replace("x", ""))
    return numbers, tuple(spelled.replace(",", "").split())
