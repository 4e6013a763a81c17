"""Find every place where text gives variables values. All text here has been through `plain`."""

from collections.abc import Iterator, Sequence
from re import Match
from typing import NamedTuple

from satdyn.tasks.sat.plain import BOX, Lazy

# In a mention's values these stand for "the other variables" and "all variables".
REST, ALL = -1, -2


class Mention(NamedTuple):
    start: int
    end: int
    # Variables and their values. None declares one free.
    values: Sequence[tuple[int, bool | None]]
    # True for a notation that a clause or a list of names can share: {x1, ¬x2} or (T, F).
    ambiguous: bool = False


_BIT = r"(?:true|false|[tf01])(?![\w']|\.\d)"
_FREE = (
    rf"(?:{_BIT} ?(?:/|\(?or|\| ?(?=\w+ ?(?:[,;)]|$))) ?{_BIT}(?! ?(?:or|∨))|"
    r"either\b|any(?:thing)?\b|free(?:ly)?\b|"
    r"arbitrar\w+|whatever|irrelevant|immaterial|un(?:constrained|assigned|determined|restricted|"
    r"specified|set|used)|not (?:assigned|needed|constrained|relevant)|"
    r"(?:don't|do not|dont)[ -]care|(?:does|do)(?:n't| not) (?:matter|affect)|"
    r"null\b|n/a\b|dc\b|(?:(?<=[=:|])|(?<=[=:|] ))(?:\?|(?:x|none)(?= ?(?:[,.;|)]|$))))"
)
_VALUE = rf"(?:(?P<free>{_FREE})|(?P<bit>{_BIT}))"
_LITERAL = r"[¬-]?x\d{1,7}+"
_JOIN = r"(?: ?(?:,? ?\.\.\.? ?,?|, and|[,=∧&]|and|through|to|-(?=x)) ?| ?)"
_NAMES = rf"{_LITERAL}(?:{_JOIN}{_LITERAL})*+"
_VERB = (
    r"(?:is|are|be|being|to|as|can|could|may|must|should|will|has|have|gets?|takes?|becomes?|"
    r"needs?|remains?|stays?|equals?|set|assigned|forced|chosen|left|both|all|each|also|now|then|"
    r"the|a|values?|of|variables?|truth|with|on)"
)
_LINK = (
    rf"[)\]]?(?:,\s{{0,2}}value)?(?: {_VERB}\b){{0,6}}+ ?"
    rf"(?:[=:→|—]|- |,(?= ?{_BIT}(?:[)\]]|$)))? ?[{BOX}✓✗]? ?"
)
_BITS = rf"{_BIT}(?:(?:,? and | ?,\n? ?| ){_BIT})++"
_OTHERS = (
    r"(?:(?:all |every |the ){1,2}(?:others?|remaining|rest)|other|remaining|others|rest|"
    r"everything(?: else)?|all|every|each)(?: of the)?(?: \d+)?(?: variables?| ones| xi)?"
)
_PAIR = rf"\d{{1,7}}+ ?[:=→] ?{_BIT}"
_NUMBER = r"[+-]?\d{1,7}+(?!\d|\.\d)"

_MENTION = Lazy(
    r"(?<![\w¬])(?=[a-z\d¬+-])(?:"
    # The commonest form comes first, for speed alone.
    rf"x(?P<one>\d{{1,7}}+) ?= ?(?P<its>{_BIT})(?= ?$|[,;] x)|"
    # x1 = x3 = true; x1 and x2 are free; (x1, x2) = (T, F); and bare lists of literals.
    rf"(?P<names>(?!(?:^|(?<=^ ))-x\d++ ?[=:]){_NAMES})"
    rf"(?:(?P<clause>(?: ?(?:∨|or|v) ?{_LITERAL})++)|"
    rf" ?∈ ?\((?P<both>{_BITS})\)|"
    rf"{_LINK}(?:[(\[]?\n? ?(?P<vector>{_BITS}|[01tf]{{2,}}+\b)(?! ?=)|\(?{_VALUE}"
    rf"(?P<chained>(?: ?= ?{_LITERAL})*+)))?"
    # True: x1, x3; assign false to x2.
    r"|(?P<side>true|false|free|any|arbitrary|regardless|don't[ -]cares?|whatever|no matter)"
    r"(?: (?:variables?|vars|literals|values?))?"
    r"(?: ?[:=]| are:?| to| for| of(?: the values? of)?| what|(?<=whatever))"
    rf" ?[(\[]?\s{{0,3}}(?P<members>{_NAMES})"
    rf"(?!{_LINK}(?:{_BIT}(?!: ?[(\[]?x)|{_FREE})| ?∨| or )"
    # The rest are false; all are true except x2.
    rf"|(?P<others>{_OTHERS}){_LINK}(?P<theirs>{_FREE}|true\b|false\b|(?<=[=o] )[01tf]\b)"
    rf"(?:,? (?:except|but|apart from)(?: for)? (?P<excepted>{_NAMES})(?!{_LINK}{_BIT}))?"
    # v 1 -2 0; {1: true, 2: false}; and bits or numbers with no names.
    rf"|(?:^|(?<=^ ))v:? (?P<dimacs>{_NUMBER}(?:,? {_NUMBER})*+)"
    rf"|(?P<numbered>{_PAIR}(?:(?:,\n?|\n) ?{_PAIR})++)"
    rf"|(?:{_BIT}|{_NUMBER})(?:(?:,\n? ?| )(?:{_BIT}|{_NUMBER}))++|[01tf]{{3,}}+\b"
    r")"
)
_NAME = Lazy(r"(\.\.|through|to|(?<=\d)-(?=x))?[ ,.]{0,4}([¬-]?)x(\d+)")
_ONE_PAIR = Lazy(r"(\d+) ?[:=→] ?(\w+)")
_ONE_BIT = Lazy(r"true|false|[tf01]")
_ALL_BITS = Lazy(r"(?:true|false|[tf01,\s])++")
_ALL_NUMBERS = Lazy(r"[-+\d,\s]++")
_PICKED = Lazy(
    r"[^\n;x]{0,40}?\b(?:pick|choose|say|e\.g\.|set|take|use|chosen)"
    r"[a-z ,]{0,12}?(true|false|[01])\b"
)
# The first of several values in a form that was not understood is not the value of all.
_OPEN_TUPLE = Lazy(rf"[(\[ ]{_BIT}(?:\s{{0,2}}[;/]?\s{{0,2}}{_BIT})++ ?[)\]]")
# Names whose values were not understood are not a list of true literals.
_UNREAD_VALUES = Lazy(r"[)\]]? ?=")
# A table with two columns of values does not say which is meant.
_NEXT_CELL = Lazy(rf" ?\| ?({_BIT}) ?\|")
_ANNOUNCED = Lazy(
    rf"(?:assignment|solution|model|witness|answer|literals|values|{BOX}|\bx|sat|satisfiable)"
    r"(?: vector|,? \(?in order\)?)?(?: is| are|,? with| by)?[\s:=(\[,—]{0,8}\Z"
)
_RELATIVE = Lazy("other|remaining|rest|else")
_EXCEPT = Lazy(r",? (?:except|but|apart from)(?: for)? x")
_LINE_START = Lazy(r"(?:\A|\n)[ •+-]{0,4}\Z")

_TWO_NAMES = Lazy(r"x\d++ ?[|, ] ?x\d")
_HEADER = Lazy(r"^[^\n\d]{0,30}?x\d{1,7}+(?: ?[|, ] ?x\d{1,7}+)++[^\n]*+(?:\n[ |:+=─-]*+(?=\n))*+")
_CELL_BORDER = Lazy(r" ?[|,] ?")
_CELL = Lazy(_VALUE + r"|\?")
_ACCEPTED = Lazy(r"true|[t1]\Z|yes|✓|sat|all ")


def find_mentions(text: str, start: int, n_vars: int) -> Iterator[Mention]:
    """The mentions of text[start:], in order."""
    for header in _HEADER.finditer(text, start) if _TWO_NAMES.search(text, start) else ():
        if header.start() >= start and (rows := list(_rows(text, header))):
            yield from _in_prose(text, start, header.start(), n_vars)
            yield from _chosen_rows(rows, header.start())
            start = rows[-1][0].end
    yield from _in_prose(text, start, len(text), n_vars)


def _in_prose(text: str, start: int, end: int, n_vars: int) -> Iterator[Mention]:
    for match in _MENTION.finditer(text, start, end):
        if variable := match["one"]:
            yield Mention(match.start(), match.end(), [(int(variable), match["its"][0] in "t1")])
        elif mention := (_of_names if match["names"] else _of_other)(text, match, n_vars):
            yield mention


def _of_names(text: str, match: Match[str], n_vars: int) -> Mention | None:
    start, end = match.span()
    if match["clause"]:
        return None
    literals = _literals(match["names"] + (match["chained"] or ""), n_vars)
    if vector := match["vector"]:
        bits = [bit[0] in "t1" for bit in _ONE_BIT.findall(vector)]
        if len(bits) != len(literals):
            return None
        return Mention(start, end, [(v, b == s) for (v, s), b in zip(literals, bits, strict=True)])
    bit = match["bit"]
    if match["free"] or match["both"]:
        picked = _PICKED.match(text, end)
        if picked is None:
            return Mention(start, end, [(variable, None) for variable, _ in literals])
        bit, end = picked[1], picked.end()
    if bit:
        value = bit[0] in "t1"
        if len(literals) > 1 and _OPEN_TUPLE.match(text, end - len(bit) - 1):
            return None
        if (cell := _NEXT_CELL.match(text, end)) and _cell(cell[1]) != value:
            return None
        values = [(variable, value == sign) for variable, sign in literals]
        if text.endswith("only ", 0, start):
            values.append((REST, not value))
        return Mention(start, end, values)
    if _UNREAD_VALUES.match(text, end):
        return None
    before = text[max(0, start - 30) : start]
    alone = _LINE_START.search(before[-5:]) and text[end : end + 2].lstrip(" ,")[:1] in ("", "\n")
    negated = len(literals) > 1 and not all(sign for _, sign in literals)
    if alone or negated or "∧" in match[0] or (len(literals) > 1 and _ANNOUNCED.search(before)):
        return Mention(start, end, literals, ambiguous=True)
    return None


def _of_other(text: str, match: Match[str], n_vars: int) -> Mention | None:
    start, end = match.span()
    if side := match["side"]:
        value, literals = _cell(side), _literals(match["members"], n_vars)
        return Mention(
            start, end, [(v, None if value is None else value == s) for v, s in literals]
        )
    if match["others"]:
        return _of_many(text, match, n_vars)
    if pairs := match["numbered"]:
        # Outside a dictionary, the numbers could be those of clauses.
        values = [(int(name), _cell(bit)) for name, bit in _ONE_PAIR.findall(pairs)]
        in_braces = text[max(0, start - 3) : start].rstrip().endswith("(")
        meant = in_braces or (len(values) == n_vars and _is_announced(text, start))
        return Mention(start, end, values, ambiguous=not in_braces) if meant else None
    return _of_nameless(text, match, n_vars)


def _of_many(text: str, match: Match[str], n_vars: int) -> Mention | None:
    start, end = match.span()
    value = _cell(match["theirs"])
    if _RELATIVE.search(match["others"]):
        values: list[tuple[int, bool | None]] = [(REST, value)]
    elif value is None:
        # "Each variable can be true or false" states the problem.
        return None
    elif "variable" in match["others"] or _EXCEPT.match(text, match.end("theirs")):
        values = [(ALL, value)]
    else:
        # "All true" is also said of clauses.
        return Mention(start, end, [(ALL, value)], True) if _is_announced(text, start) else None
    if match["excepted"] and value is not None:
        values += [(variable, not value) for variable, _ in _literals(match["excepted"], n_vars)]
    return Mention(start, end, values)


def _of_nameless(text: str, match: Match[str], n_vars: int) -> Mention | None:
    """A vector of bits, or signed numbers as DIMACS writes them."""
    start, end = match.span()
    bracketed = text[start - 1 : start] in ("(", "[") and text[end : end + 1] in (")", "]")
    alone = text[start - 1 : start] in ("", "\n") and text[end : end + 1] in ("", "\n")
    if not (match["dimacs"] or bracketed or alone or _is_announced(text, start)):
        return None
    listed = match["dimacs"] or match[0]
    if not match["dimacs"] and _ALL_BITS.fullmatch(listed):
        bits = _ONE_BIT.findall(listed)
        if len(bits) != n_vars:
            return None
        return Mention(start, end, list(enumerate(map(_cell, bits), 1)), ambiguous=True)
    if not _ALL_NUMBERS.fullmatch(listed):
        return None
    numbers = map(int, listed.replace(",", " ").split())
    return Mention(start, end, [(abs(n), n > 0) for n in numbers if n], not match["dimacs"])


def _is_announced(text: str, start: int) -> bool:
    return _ANNOUNCED.search(text[max(0, start - 30) : start]) is not None


def _literals(names: str, n_vars: int) -> list[tuple[int, bool]]:
    """Each variable of a list and whether it is not negated, with ranges filled in."""
    literals: list[tuple[int, bool]] = []
    for through, negation, number in _NAME.findall(names):
        if through and literals:
            literals += [
                (v, True) for v in range(literals[-1][0] + 1, min(int(number), n_vars + 1))
            ]
        literals.append((int(number), not negation))
    return literals


def _cell(text: str) -> bool | None:
    return text[0] in "t1" if _ONE_BIT.fullmatch(text) else None


def _cells(line: str) -> list[str]:
    line = line.strip(" |")
    return _CELL_BORDER.split(line) if "|" in line or "," in line else line.split()


def _rows(text: str, header: Match[str]) -> Iterator[tuple[Mention, str | None]]:
    """The rows under a header of variables, each with its last cell if that follows theirs."""
    names = _cells(header[0].partition("\n")[0])
    columns = {
        at: int(name[1:])
        for at, name in enumerate(names)
        if name[:1] == "x" and name[1:8].isdecimal() and len(name) < 9
    }
    start = header.end() + 1
    while columns and start < len(text):
        end = text.find("\n", start) % (len(text) + 1)
        cells = _cells(text[start:end])
        if cells and not _CELL.match(cells[0]) and 0 in columns:
            # A row's label, under an empty corner.
            del cells[0]
        if len(cells) < len(names) or not all(_CELL.match(cells[at]) for at in columns):
            return
        values = [(variable, _cell(cells[at])) for at, variable in columns.items()]
        yield Mention(start, end, values), cells[-1] if len(cells) > max(columns) + 1 else None
        start = end + 1


def _chosen_rows(rows: list[tuple[Mention, str | None]], start: int) -> Iterator[Mention]:
    """A table's only row, or the last row of a truth table that its result column accepts."""
    if len(rows) > 1:
        accepted = [row for row, result in rows if result and _ACCEPTED.match(result)]
        yield from (row._replace(start=start, end=rows[-1][0].end) for row in accepted[-1:])
    else:
        yield rows[0][0]._replace(start=start)
