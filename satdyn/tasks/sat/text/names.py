"""Name the variables that a sentence writes as bare numbers or with other letters.

Whether `3` is a variable, a clause or a count depends on the words around it, on the formula and
on how the trace has written variables so far. Where that leaves a doubt, it stays as it is.
"""

import re
from dataclasses import dataclass, field

from satdyn.tasks.sat.formula import Formula
from satdyn.tasks.sat.text.patterns import LINK_WORD, VALUE, Lazy, lead_of

_NUMBER = r"(?:not |[¬~!+-])?\d{1,7}+(?![\w%/^]|\.\d|-\d)"
_JOIN = r"(?:, (?:or |and )?| (?:or|and|[∨∧v]) | )"
# Numbers that are plainly something else. They are matched so that they are passed over.
_COUNTER = (
    r"\A[#\- ]*+\d++(?:\.\d++)*+[.)](?!\d)|"
    r"\b(?:step|(?:sub-?)?(?:case|branch)(?:es)?|conflicts?|decisions?|level|depth|point|option|"
    r"attempt|assignment|possibility|row|line|rule|fact|round|iteration|try):? \d++(?! [=∨]| to )"
)
_RUN = Lazy(
    rf"{_COUNTER}|(?<![\w./^¬-])(?P<run>{_NUMBER}(?:{_JOIN}{_NUMBER})*+)"
    r"(?P<bit> = [01](?![\w.]\d))?"
)
_ONE_NUMBER = Lazy(r"(not |[¬~!-])?\+?(\d+)")
_TERM = rf"(?:{_NUMBER}|¬?x\d++|¬?{VALUE})"
_LIST = Lazy(rf"\(({_TERM}(?:,? {_TERM})++)\)")

# What comes before a number.
_CALLED_VARIABLE = Lazy(r"\b(?:var|variable|literal)s? \(?\Z|\b(?:assignment|model|values?)\(\Z")
_LABELLED_VARIABLE = Lazy(r"\b(?:var|variable): \Z")
_SET = Lazy(r"\b(?:set|setting|assign|assigning|flip|flipping) \Z")
_USED = Lazy(
    r"\b(?:one of|either|neither|nor|satisfied (?:by|via|because of)|depends? on|values? of|"
    r"contain(?:s|ing)?|involv(?:es?|ing)|assigned|(?:true|false) (?:to|or)) \Z"
)
_CITES = r"\b(?:from|by|using|in|into|with|and|check|consider|resolv\w+) "
_CITED = Lazy(rf"{_CITES}\(\Z")
_IN_BRACKETS = Lazy(rf"({_CITES})\((c\d+)\)")
_NO_CLAUSE = Lazy(
    r"\b(?:assignments?|solution|model|witness|answer|variables|vars|values|literals|trail|"
    r"clauses(?= \Z)|from)(?: is| are)?[ :=]*\Z|▣ ?\Z"
)
# What comes after it.
_EQUALS_VALUE = Lazy(rf" = (?:{VALUE}|[tf]\b)")
_HAS_VALUE = Lazy(
    rf"\)?(?:,? value:|(?: {LINK_WORD}| not| either){{0,6}}+|:| →| =) (?:{VALUE}|[tf]\b)"
)
_HAS_NO_VALUE = Lazy(
    r" (?:is|are) (?:not (?:yet )?|un)(?:assigned|set)\b| appears\b| or (?:true|false)"
)
_COUNTS = Lazy(r" (?:\w+ )?(?:clause|variable|literal|time|value|of\b|more\b)")

_INDEXED_LETTER = Lazy(r"(?<![\w'])(-(?<![\w)]-))?[abquwyz]([1-9]\d{0,6})\b")
_LETTER = r"(?<![\w'.])[a-z](?![\w'])"
_LETTER_IN_USE = Lazy(
    rf"(?:(?<=¬)|(?<=[∨∧] )|(?<=not\()|(?<=\bnot (?!a ))){_LETTER}|"
    rf"{_LETTER}(?= [∨∧]|(?: =|:| is| to| must be) (?:{VALUE}|[tf01]\b))"
)
_NO_VALUE_LETTER = Lazy(r"[¬(](?<![\w]\()[a-eg-su-z](?: [∨∧]|\))|[∨∧] ¬?[a-eg-su-z]\b")
_ANY_LETTER = Lazy(
    r"\b[abquwyz]\d|(?<![\w'])[a-z](?: [=∨∧]|: [tf01]| (?:is|to|must be) [tf])|[¬∨∧] ?[a-z]\b"
)
_ANY_NUMBER = Lazy(r"\d(?<![\w.]\d)")
_ANY_LIST = Lazy(r"\((?:¬?x\d++|true|false), ")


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


def has_open_names(text: str) -> bool:
    """Whether `Namer.spell` could change the text."""
    if _ANY_NUMBER.search(text) and any(run for run, _ in _RUN.findall(text)):
        return True
    return bool(_ANY_LIST.search(text) or _ANY_LETTER.search(text))


@dataclass
class Namer:
    known: Known
    # Whether the trace has written a variable as x3 or p3.
    named: bool
    # Whether it has written one as a number, beyond doubt. `spell` may find that it has.
    bare: bool

    def spell(self, text: str) -> str:
        if not self.named and _ANY_LETTER.search(text):
            text = self._letters(text)
        if "(" in text:
            text = _LIST.sub(self._list, text)
        text = _RUN.sub(self._run, text)
        return _IN_BRACKETS.sub(r"\1\2", text) if " (c" in text else text

    def _letters(self, text: str) -> str:
        """y3 is the third variable, and so is C."""
        text = _INDEXED_LETTER.sub(lambda name: f"{'¬' if name[1] else ''}x{name[2]}", text)
        among_letters = _NO_VALUE_LETTER.search(text)

        def name(letter: re.Match[str]) -> str:
            variable = ord(letter[0]) - ord("a") + 1
            is_value = letter[0] in "tf" and not (
                among_letters or _HAS_VALUE.match(text, letter.end())
            )
            return letter[0] if is_value or variable > self.known.n_vars else f"x{variable}"

        return _LETTER_IN_USE.sub(name, text)

    def _list(self, found: re.Match[str]) -> str:
        """A list in brackets is a clause, if it is of a clause's length and is not called else."""
        terms = found[1].replace("not ", "¬").replace(",", "").split()
        numbers = [_signed(term) for term in terms if term[-1].isdigit()]
        variables = frozenset(map(abs, numbers))
        # A sign shows literals even where one of them is not the formula's.
        if not numbers or 0 in numbers or (max(variables) > self.known.n_vars and min(numbers) > 0):
            return found[0]
        lead, in_formula = lead_of(found), variables in self.known.scopes
        negated, partly_known = min(numbers) < 0, len(numbers) < len(terms)
        if len(terms) == 2 and not negated and terms[1] in ("true", "false"):
            # A variable and its value, as Python writes a pair.
            return found[0]
        could_be_clause = (
            len(terms) <= self.known.widest
            and (len(variables) < self.known.n_vars or lead.endswith("clause "))
            and not (_NO_CLAUSE.search(lead) and not (in_formula and lead.endswith(("s ", "m "))))
            and (negated or "x" not in found[1] or not found.string.startswith(" =", found.end()))
        )
        if "x" not in found[1]:
            if not (negated or in_formula or partly_known or (self.bare and could_be_clause)):
                return found[0]
            self.bare = True
        elif not (negated or in_formula or partly_known):
            return found[0]
        literals = (_ONE_NUMBER.sub(_literal, term) if "x" not in term else term for term in terms)
        return f"({(' ∨ ' if could_be_clause else ', ').join(literals)})"

    def _run(self, found: re.Match[str]) -> str:
        run = found["run"]
        if run is None:
            return found[0]
        numbers = [-int(n) if sign else int(n) for sign, n in _ONE_NUMBER.findall(run)]
        text, lead, end = found.string, lead_of(found), found.end("run")
        if len(numbers) == 1 and text[end : end + 1] == ")" and _CITED.search(lead):
            # "From (3)" cites a clause, except where (3) may be a clause itself.
            return f"c{run}" if self.named and not self.bare and run.isdigit() else found[0]
        ends_in_zero = len(numbers) > 1 and numbers[-1] == 0 and "," not in run and "∨" not in run
        if ends_in_zero:
            numbers.pop()
            run = run.removesuffix(" 0")
        if not all(0 < abs(number) <= self.known.n_vars for number in numbers):
            return found[0]
        if ends_in_zero and self._is_dimacs_clause(numbers, lead):
            self.bare = True
            return f"({_ONE_NUMBER.sub(_literal, run).replace(' ', ' ∨ ')})"
        if not self._are_variables(numbers, found):
            return found[0]
        return _ONE_NUMBER.sub(_literal, run) + (found["bit"] or "")

    def _is_dimacs_clause(self, numbers: list[int], lead: str) -> bool:
        in_formula = frozenset(map(abs, numbers)) in self.known.scopes
        fits = len(numbers) <= min(self.known.widest, self.known.n_vars - 1)
        return fits and (in_formula or min(numbers) < 0) and not _NO_CLAUSE.search(lead)

    def _are_variables(self, numbers: list[int], found: re.Match[str]) -> bool:
        text, lead, run, end = found.string, lead_of(found), found["run"], found.end("run")
        if len(set(numbers)) < len(numbers) and max(map(abs, numbers)) == 1:
            return False
        counts = _COUNTS.match(text, end)
        in_disjunction = "∨" in run or lead.endswith("∨ ") or text.startswith(" ∨", end)
        if in_disjunction and max(map(abs, numbers)) == 1 and "-" not in run:
            # 1 is also a truth value.
            return self.bare
        signed = min(numbers) < 0 and not (len(numbers) == 1 and run[0] in "~n")
        if (signed and not counts and text.strip(" ,") != f"{numbers[0]}") or in_disjunction:
            self.bare = True
            return True
        has_value = _HAS_VALUE.match(text, end)
        if _CALLED_VARIABLE.search(lead):
            is_range = text.startswith((" to ", " through ", ", ..", ",.."), end) and not has_value
            return not is_range
        if _EQUALS_VALUE.match(text, end) or (has_value and _LABELLED_VARIABLE.search(lead)):
            return not lead.endswith("= ")
        if _SET.search(lead) and (has_value or found["bit"]):
            return True
        if self.named and not self.bare:
            return False
        if has_value:
            # "3: true" is as often said of a clause.
            return self.bare or not has_value[0].startswith((":", " →", ")"))
        if found["bit"]:
            return len(numbers) == 1 and not lead.endswith(("+ ", "- ", "× "))
        used = _USED.search(lead) or _SET.search(lead) or _HAS_NO_VALUE.match(text, end)
        return self.bare and bool(used) and not counts


def _signed(term: str) -> int:
    number = int(term.lstrip("¬~!+-x"))
    return -number if term[0] in "¬~!-" else number


def _literal(number: re.Match[str]) -> str:
    return f"{'¬' if number[1] else ''}x{number[2]}"
