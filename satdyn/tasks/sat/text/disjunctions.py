"""Spell every disjunction with `∨`, and the truth values in it as `true` and `false`."""

import re

from satdyn.tasks.sat.text.patterns import LITERAL, VALUE, Lazy, last_group, lead_of

_SHORT = {"t": "true", "1": "true", "f": "false", "0": "false"}
_TERM = rf"(?:{LITERAL}|(?:¬|not )?(?:{VALUE}|[tf01](?![\w']|\.\d)))"

# "x1 is true or x2 is false", "x1 = true, x2 = false, or x3 = true".
_STATED = rf"{LITERAL} (?:is|=|must be|to be|be) {VALUE}"
_STATEMENTS = Lazy(rf"(?:(?:{_STATED}, ){{2,9}}or |{_STATED},? or )(?:{_STATED},? or )*+{_STATED}")
_ONE_STATEMENT = Lazy(r"(¬?)x(\d+) [a-z= ]+? (true|false)")
_VALUE_BEFORE = Lazy(rf"= {VALUE}(?:,| and) \Z")
_VALUE_AFTER = Lazy(rf"(?:,| and) {LITERAL} = ")
# The same with values put in for some: "false or x2 is false or false".
_PARTLY_STATED = Lazy(
    rf"(?<![\w¬])(?:{VALUE} or ){{0,9}}+{LITERAL} is {VALUE}(?: or (?:{LITERAL} is )?{VALUE})++"
)

# "x1, ¬x2, or x3". With no last comma, only after "one of".
_SERIES = Lazy(
    rf"(?:{LITERAL}, ){{2,9}}or {LITERAL}|(?<=one of )(?:{LITERAL}, ){{1,9}}{LITERAL} or {LITERAL}"
)
_WRAPPED = Lazy(rf"\(({LITERAL})\)(?= (?:∨|or) )|(?:(?<=∨ )|(?<= or ))\(({LITERAL})\)")
_JOINED = Lazy(rf"(?<![\w¬']){_TERM}(?: (?:or|[∨v+|]) {_TERM})++")
_JOINT = Lazy(r" (?:or|[∨v+|]) ")
# A sign that there is more to do than the usual `x1 ∨ ¬x2`.
_UNUSUAL = Lazy(r" (?:or|[v+|]) |∨ ¬?[tf01]\b|∨(?<=\b[tf01] ∨)|∨ not ")
_IS_EVALUATED = Lazy(r"\)?(?: [=→✓✗]|,? (?:which )?is (?:true|false)| -)")
_IS_GIVEN = Lazy(r"(?<!∨ )(?<!or )(?<![\w¬])¬?x\d+(?::| [=→]| is| be| becomes| to) \Z")

_RESULT = Lazy(r"(?:(?<=[=→] )|(?<=\): )|(?<=\d: )|(?<=¬))[tf](?![\w'/]| [=(]x| or\b)")
_BIT_RESULT = Lazy(rf"(∨ ¬?{VALUE}\)? [=→] )([01])(?![\w.]\d)")
_LETTER_TUPLE = Lazy(r"\([tf](?:, [tf])*+\)")
_ANY_LETTER_VALUE = Lazy(r"[ (¬][tf]\b")


def spell_disjunctions(text: str) -> str:
    if " or " in text and "x" in text:
        if " is " in text and ("or true" in text or "or false" in text):
            text = _PARTLY_STATED.sub(_of_partly_stated, text)
        text = _STATEMENTS.sub(_of_statements, text)
        if ", " in text:
            text = _SERIES.sub(lambda series: re.sub(",? or |, ", " ∨ ", series[0]), text)
    if ") ∨" in text or "∨ (" in text or ") or " in text or " or (" in text:
        text = _WRAPPED.sub(last_group, text)
    if _UNUSUAL.search(text):
        text = _JOINED.sub(_of_terms, text)
        text = _BIT_RESULT.sub(lambda result: result[1] + _SHORT[result[2]], text)
    if _ANY_LETTER_VALUE.search(text):
        text = _RESULT.sub(lambda value: _SHORT[value[0]], text)
        text = _LETTER_TUPLE.sub(_of_letters, text)
    return text


def _of_statements(found: re.Match[str]) -> str:
    stated = _ONE_STATEMENT.findall(found[0])
    # "x1 = true or x1 = false" is a choice, and "..., x2 = true or x1 = false, ..." two listings.
    if len({variable for _, variable, _ in stated}) < len(stated):
        return found[0]
    if _VALUE_BEFORE.search(lead_of(found)) and _VALUE_AFTER.match(found.string, found.end()):
        return found[0]
    return " ∨ ".join(map(_literal, _ONE_STATEMENT.finditer(found[0])))


def _of_partly_stated(found: re.Match[str]) -> str:
    terms = found[0].split(" or ")
    # "x2 is true or false" leaves it free.
    if len(terms) == 2 and not terms[0].endswith(terms[1]):
        return found[0]
    return " ∨ ".join(_ONE_STATEMENT.sub(_literal, term) for term in terms)


def _literal(stated: re.Match[str]) -> str:
    negated, variable, value = stated.groups()
    return f"{'' if bool(negated) == (value == 'false') else '¬'}x{variable}"


def _of_terms(found: re.Match[str]) -> str:
    if found.string[0] == "|" and "|" in found[0] and "∨" in found[0]:
        # In a row of a table, the bars part its cells.
        return " | ".join(_JOINED.sub(_of_terms, cell) for cell in found[0].split(" | "))
    terms = _JOINT.split(found[0].replace("not ", "¬"))
    if "∨" not in found[0] and not _is_disjunction(found, terms):
        return found[0]
    return " ∨ ".join(
        term[:-1] + _SHORT[term[-1]] if term.lstrip("¬") in _SHORT else term for term in terms
    )


def _is_disjunction(found: re.Match[str], terms: list[str]) -> bool:
    text, lead = found.string, lead_of(found)
    n_literals = found[0].count("x")
    bracketed = lead.endswith("(") and text.startswith(")", found.end())
    is_evaluated = _IS_EVALUATED.match(text, found.end()) is not None
    if "|" in found[0]:
        # Bars also part the cells of a table, whose header counts the variables up.
        if bracketed or text[0] == "|":
            return bracketed
        is_header = terms[:2] == ["x1", "x2"] and not any(map(str.isdigit, lead))
        is_row = is_header or n_literals == 0 or (n_literals == 1 and "x" in terms[0])
        return "¬" in found[0] or is_evaluated or not is_row
    if "+" in found[0]:
        return bracketed and n_literals > 1
    if n_literals:
        return "x" in terms[0] or not _IS_GIVEN.search(lead)
    # "True or false" is prose, unless it is worked out.
    is_prose = len(terms) == 2 and terms[0] != terms[1] and "¬" not in "".join(terms)
    follows_a_clause = lead.endswith(("→ ", "becomes ", "): ")) and not _IS_GIVEN.search(lead)
    return not is_prose or is_evaluated or follows_a_clause


def _of_letters(values: re.Match[str]) -> str:
    return f"({', '.join(_SHORT[letter] for letter in values[0][1:-1].split(', '))})"
