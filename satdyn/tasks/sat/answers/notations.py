"""Find every place where an answer gives variables values.

An answer has more ways to do so than a step of the working: it lists, groups and leaves free.
Each notation below is a pattern and the function that reads its match.
"""

from collections.abc import Callable, Iterator
from re import Match

from satdyn.tasks.sat.answers.mentions import ALL, BIT, FREE, REST, Mention, bits_of, value_of
from satdyn.tasks.sat.answers.tables import find_tables
from satdyn.tasks.sat.text.patterns import LINK_WORD, Lazy
from satdyn.tasks.sat.text.symbols import BOX

_LITERAL = r"¬?x\d{1,7}+"
_RANGE = r",? ?\.\.\.? ?,? ?| through | to | ?- ?"
_NAMES = rf"{_LITERAL}(?:(?:{_RANGE}|,? and |, | [=∧&] | ?){_LITERAL})*+"
_ONE_NAME = Lazy(rf"({_RANGE})?(¬?)x(\d+)")
# From the names to their value: "x1 = ", "x1 and x2 can each be ", "variable: x1, value: ".
_LINK = (
    r"\)?(?:,\svalue)?(?: from (?:true|false|[tf01])(?= to ))?"
    rf"(?: (?:{LINK_WORD}|(?:left|each|a|values|of|variables?|truth|with|on)\b)){{0,6}}+ ?"
    rf"(?:[=:→|—]|- |,(?= {BIT}(?:\)|$)))? ?[{BOX}✓✗]? ?"
)
_BITS = rf"(?:{BIT}(?:(?:,? and |,\s| ){BIT})++|(?:yes|no)(?:, (?:yes|no)\b)++)"
_ANNOUNCED = Lazy(
    rf"(?:assignments?|solution|model|witness|answer|output|literals|values|{BOX}|\bx|sat|"
    r"satisfiable|string|vector|certificate)(?: vector| string|,? \(?in order\)?)?"
    r"(?: is| are|,? with| by)?[\s:=(,—-]{0,8}\Z"
)
_AS_SOLUTION = Lazy(rf"(?:assignment|solution|model|answer|{BOX})(?: is)?[\s:=(]{{0,8}}\Z")


def find_mentions(text: str, start: int, n_vars: int) -> Iterator[Mention]:
    """The mentions of text[start:], in order."""
    for table_start, table_end, row in find_tables(text, start):
        yield from _in_prose(text, start, table_start, n_vars)
        if row:
            yield row
        start = table_end
    yield from _in_prose(text, start, len(text), n_vars)


def _in_prose(text: str, start: int, end: int, n_vars: int) -> Iterator[Mention]:
    for match in _ANY_NOTATION.finditer(text, start, end):
        if mention := _NOTATIONS[match.lastgroup][1](match, n_vars):
            yield mention


def _literals(names: str, n_vars: int) -> list[tuple[int, bool]]:
    """Each variable of a list and whether it is not negated, with ranges filled in."""
    literals: list[tuple[int, bool]] = []
    for through, negation, number in _ONE_NAME.findall(names):
        if through and literals:
            between = range(literals[-1][0] + 1, min(int(number), n_vars + 1))
            literals += [(variable, True) for variable in between]
        literals.append((int(number), not negation))
    return literals


def _is_announced(match: Match[str], words: Lazy = _ANNOUNCED) -> bool:
    return bool(words.search(match.string[max(0, match.start() - 30) : match.start()]))


def _is_alone(match: Match[str]) -> bool:
    """Whether it has its line to itself, but for a bullet, brackets and a comma."""
    text, (start, end) = match.string, match.span()
    before = text[max(0, start - 3) : start].removesuffix("(").removesuffix("- ")
    return before[-1:] in ("", "\n") and text[end : end + 3].lstrip("),.")[:1] in ("", "\n")


# x1 = true, as an item of a list. The next notation reads it too, but this is faster.
_PAIR = r"x(?P<variable>\d{1,7}+) = (?P<value>true|false)(?=$|[,;] x)"


def _pair(match: Match[str], n_vars: int) -> Mention:
    return Mention(*match.span(), [(int(match["variable"]), match["value"] == "true")])


# Names, and after them one of these, or nothing.
_NAMED = "(?P<names>{})(?:{})?".format(
    _NAMES,
    "|".join(
        [
            r"(?P<clause>(?: ∨ ¬?\w++)++)",
            rf" ∈ \((?P<both>{_BITS})\)",
            rf"{_LINK}\(?\n?(?P<vector>{_BITS}|[01tf]{{2,}}+\b)(?! =)",
            rf"{_LINK}\(?(?P<free>{FREE})",
            rf"(?:{_LINK}\(?|(?P<denied> is not ))(?P<bit>{BIT})(?P<chained>(?: = {_LITERAL})*+)",
        ]
    ),
)
# "x3 is free, so take true".
_PICKED = Lazy(
    r"[^\n;x]{0,40}?\b(?:pick|choose|say|e\.g\.|set|take|use|chosen)"
    r"[a-z ,]{0,12}?(true|false|[01])\b"
)
# The first of several values in a form that was not understood is not the value of all.
_OPEN_TUPLE = Lazy(rf"[( ]{BIT}(?:\s{{0,2}}[;/]?\s{{0,2}}{BIT})++\)")
# A table with two columns of values does not say which is meant.
_NEXT_CELL = Lazy(rf" \| ({BIT}) \|")


def _named(match: Match[str], n_vars: int) -> Mention | None:
    if match["clause"]:
        return None
    text, (start, end) = match.string, match.span()
    literals = _literals(match["names"] + (match["chained"] or ""), n_vars)
    if match["vector"]:
        bits = bits_of(match["vector"])
        if len(bits) != len(literals):
            return None
        return Mention(start, end, [(v, b == s) for (v, s), b in zip(literals, bits, strict=True)])
    bit = match["bit"]
    if match["free"] or match["both"]:
        picked = _PICKED.match(text, end)
        if picked is None:
            return Mention(start, end, [(variable, None) for variable, _ in literals])
        bit, end = picked[1], picked.end()
    if bit is None:
        return _true_literals(match, literals)
    value = value_of(bit) != bool(match["denied"])
    if len(literals) > 1 and _OPEN_TUPLE.match(text, end - len(bit) - 1):
        return None
    if (cell := _NEXT_CELL.match(text, end)) and value_of(cell[1]) != value:
        return None
    values = [(variable, value == sign) for variable, sign in literals]
    if text.endswith("only ", 0, start):
        values.append((REST, not value))
    return Mention(start, end, values)


def _true_literals(match: Match[str], literals: list[tuple[int, bool]]) -> Mention | None:
    """(x1, ¬x2, x3), x1 ∧ ¬x2, or a literal to a line."""
    if match.string.startswith((" =", ") ="), match.end()):
        # Names whose values were not understood.
        return None
    negated = not all(sign for _, sign in literals)
    listed = len(literals) > 1 and (negated or "∧" in match[0] or _is_announced(match))
    alone = _is_alone(match) and not match.string.endswith("(", 0, match.start())
    return Mention(*match.span(), literals, ambiguous=True) if listed or alone else None


# True: x1, x3; assign false to x2; regardless of x4.
_SIDE = (
    r"(?P<side>true|false|free|any|arbitrary|regardless|don't[ -]cares?|whatever|no matter)"
    r"(?: (?:variables?|vars|literals|values?))?"
    r"(?::| =| are:?| to| for| of(?: the values? of)?| what|(?<=whatever))"
    rf"(?: variables?)? ?\(?\s{{0,3}}(?P<members>{_NAMES})"
    # The names have no value of their own, and begin no clause.
    rf"(?!{_LINK}(?:{BIT}(?!: \(?x)|{FREE})| ∨)"
)


def _side(match: Match[str], n_vars: int) -> Mention:
    value, literals = value_of(match["side"]), _literals(match["members"], n_vars)
    return Mention(*match.span(), [(v, None if value is None else value == s) for v, s in literals])


# The rest are false; all variables are true except x2.
_MANY = (
    r"(?P<which>(?:(?:all |every |the ){1,2}(?:others?|remaining|rest)|other|remaining|others|rest|"
    r"everything(?: else)?|all|every|each)(?: of the)?(?: \d+)?(?: variables?| ones| xi)?)"
    rf"(?:{_LINK}|-(?=\w+ assignment))(?P<theirs>{FREE}|true\b|false\b|(?<=[=o] )[01tf]\b)"
    rf"(?:,? (?:except|but|apart from)(?: for)? (?P<excepted>{_NAMES})(?!{_LINK}{BIT}))?"
)
_RELATIVE = Lazy("other|remaining|rest|else")
_OF_VARIABLES = Lazy(r" assignment|,? (?:except|but|apart from)(?: for)? x")


def _many(match: Match[str], n_vars: int) -> Mention | None:
    value = value_of(match["theirs"])
    if _RELATIVE.search(match["which"]):
        values: list[tuple[int, bool | None]] = [(REST, value)]
    elif value is None:
        # "Each variable can be true or false" states the problem.
        return None
    elif "variable" in match["which"] or _OF_VARIABLES.match(match.string, match.end("theirs")):
        values = [(ALL, value)]
    else:
        # "All true" is also said of clauses.
        return Mention(*match.span(), [(ALL, value)], True) if _is_announced(match) else None
    if match["excepted"] and value is not None:
        values += [(variable, not value) for variable, _ in _literals(match["excepted"], n_vars)]
    return Mention(*match.span(), values)


# 1: true, 2: false.
_BY_NUMBER = rf"\d{{1,7}}+(?::| [=→]) ?{BIT}(?:(?:,\s|\s(?:- )?)\d{{1,7}}+(?::| [=→]) ?{BIT})++"
_ONE_BY_NUMBER = Lazy(r"(\d+)(?::| [=→]) ?(\w+)")


def _by_number(match: Match[str], n_vars: int) -> Mention | None:
    values = [(int(name), value_of(bit)) for name, bit in _ONE_BY_NUMBER.findall(match[0])]
    # Outside a dictionary, the numbers could be those of clauses.
    in_braces = match.string.endswith(("(", "(\n"), 0, match.start())
    opens_answer = match.start() < 3
    meant = in_braces or (len(values) == n_vars and (opens_answer or _is_announced(match)))
    return Mention(*match.span(), values, ambiguous=not in_braces) if meant else None


# (true, false, true); 101; 1 2 3 0. The reader has named the numbers of a list with a sign in it.
_NUMBER = r"[+-]?\d{1,7}+(?!\d|\.\d)"
_NAMELESS = (
    r"^(?:true|false)(?:\n(?:true|false)$)++|"
    r"[01]{4,}+(?: [01]++\b)++|"
    rf"(?:{BIT}|{_NUMBER})(?:(?:[,;]\s| )(?:{BIT}|{_NUMBER}))++|[01tf]{{3,}}+\b|"
    r"(?:yes|no)(?:, (?:yes|no)\b)++"
)
_ALL_BITS = Lazy(r"(?:true|false|yes|no|-?1|[tf0,;\s])++")
_ALL_NUMBERS = Lazy(r"[-+\d,\s]++")


def _nameless(match: Match[str], n_vars: int) -> Mention | None:
    text, (start, end) = match.string, match.span()
    bracketed = text.endswith("(", 0, start) and text.startswith(")", end)
    alone, announced = _is_alone(match), _is_announced(match)
    if not (bracketed or alone or announced):
        return None
    if _ALL_BITS.fullmatch(match[0]):
        bits = bits_of(match[0])
        # A list of clauses does not show the last variables, if they occur in none.
        meant = len(bits) == n_vars or (bracketed and _is_announced(match, _AS_SOLUTION))
        return Mention(start, end, list(enumerate(bits, 1)), ambiguous=True) if meant else None
    # With no sign among them, numbers in brackets are as likely the names of the variables.
    if not _ALL_NUMBERS.fullmatch(match[0]) or not (alone or announced or "-" in match[0]):
        return None
    numbers = map(int, match[0].replace(",", " ").split())
    return Mention(start, end, [(abs(n), n > 0) for n in numbers if n], ambiguous=True)


_NOTATIONS: dict[str, tuple[str, Callable[[Match[str], int], Mention | None]]] = {
    "pair": (_PAIR, _pair),
    "named": (_NAMED, _named),
    "sides": (_SIDE, _side),
    "many": (_MANY, _many),
    "by_number": (_BY_NUMBER, _by_number),
    "nameless": (_NAMELESS, _nameless),
}
_ANY_NOTATION = Lazy(
    r"(?<![\w¬])(?=[a-z\d¬+-])(?:{})".format(
        "|".join(f"(?P<{name}>{pattern})" for name, (pattern, _) in _NOTATIONS.items())
    )
)
