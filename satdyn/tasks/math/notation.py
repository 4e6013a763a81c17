"""The ways to write one value: typesetting, plain-text math, lists and conditions."""

import re

_WRAPPER = re.compile(r"\\(?:text(?:bf|it|rm|normal)?|math(?:bf|rm|it)|mbox|bm)\s*\{([^{}]*)\}")
_DECORATION = re.compile(r"\\(?:left|right|displaystyle)(?![a-z])|\\[!,;:()\[\]$]|\$")
_DEGREES = re.compile(r"(?:\^ ?\\circ|\^\{ ?\\circ ?\}|°|\\degree| degrees?)$")
_INTEGER = re.compile(r"([-+]?) ?([1-9]\d{0,2}(?:[, ]\d{3})+|\d+)(?:\.0*)?", re.ASCII)
_BRACKETED = re.compile(r"[({]+ ?(-?\d+) ?[)}]+")
NUMBER_WORDS = (  # noqa: SIM905
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen "
    "sixteen seventeen eighteen nineteen twenty"
).split()
# Words beside a number that make it another number, or none.
CHANGES_A_NUMBER = re.compile(
    r"\b(?:not?|or|than|at least|at most|more|less|fewer|minus|plus|negative|root of|square root"
    r"|sqrt|log|ln|sin|cos|tan|pi|squared|cubed|factorial|half|halves|thirds?|twice|dozen|hundred"
    r"|thousand|\w+illion|multiples? of|divisible|lakhs?|crores?|to the power"
    r"|(?:four|fif|six|seven|eigh|nin|ten|hundred|thousand)ths|and (?:above|below|over|under|up))\b"
    r"|n't",
    re.IGNORECASE,
)

_FUNCTIONS = r"(?:arc)?(?:sin|cos|tan)h?|sec|csc|cot|ln|log|exp"
_NOT_PROSE = re.compile(
    rf"\\(?:text\w*|mathrm|mbox|begin|end|operatorname)\s*\{{[^{{}}]*\}}|\\[A-Za-z]+"
    rf"|(?<![A-Za-z])(?:{_FUNCTIONS}|sqrt|cbrt|pi|inf|infinity|mod|and|or)(?![A-Za-z])"
)
_PROSE = re.compile(
    r"[^\W\d_]{3}|\b(?:is|of|to|so|we|it|no|if|be|as|by|at|on|in|ok|hi)\b|\?", re.IGNORECASE
)

_SUPERSCRIPTS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺ⁿ", "0123456789-+n")
_SYMBOLS = {
    "½": r"\frac{1}{2}", "⅓": r"\frac{1}{3}", "⅔": r"\frac{2}{3}", "⅛": r"\frac{1}{8}",
    "¼": r"\frac{1}{4}", "¾": r"\frac{3}{4}", "π": r"\pi ", "∞": r"\infty ", "−": "-",
    "×": r"\times ", "·": r"\cdot ", "⋅": r"\cdot ", "÷": r"\div ", "±": r"\pm ", "**": "^",
    "≤": r"\le ", "<=": r"\le ", "≥": r"\ge ", ">=": r"\ge ", "≠": r"\ne ", "∪": r"\cup ",
    "√": r"\sqrt", "∛": r"\sqrt[3]", "cbrt": r"\sqrt[3]",
}  # fmt: skip
_SYMBOL = re.compile("|".join(map(re.escape, _SYMBOLS)))
_BARE_COMMAND = re.compile(
    rf"(?<![A-Za-z\\])(?<!name\{{)(?:{_FUNCTIONS}|sqrt|pi)(?![A-Za-z])(?!\}})"
)
_ROOT_OF_NUMBER = re.compile(r"([√∛]|(?<!\\)sqrt) ?(\d+(?:\.\d+)?|[a-zπ])")
_ROOT_OF_GROUP = re.compile(r"(\\sqrt(?:\[\d\])?) ?\(((?:[^()]|\([^()]*\))*)\)")
_BARE_EXPONENT = re.compile(r"\^ ?(-\d+|\d+\.\d+)")
_MIXED_NUMBER = re.compile(
    r"(?<![\d.^/_{])(\d+)(?:\\[ ,;]|[ ~])++(?:and |\\text\{ ?and ?\} ?)?(\d+) ?/ ?(\d+)(?![\d.])"
)
_SCIENTIFIC = re.compile(r"(?<![\w.^])(\d+(?:\.\d+)?)[eE]([-+]?\d{1,3})(?![\w.])", re.ASCII)
_REPEATING = re.compile(r"(?<!\d)(\d{0,20})\.(\d{0,20})\\(?:overline|bar) ?\{(\d{1,20})\}")
_LETTER = re.compile(r"\\(?:text\w*|math\w*|begin|end) ?\{[^{}]*\}|\\[A-Za-z]+|([A-Za-z])")
_EULER = re.compile(r"(?<![A-Za-z\\])e(?![A-Za-z])")

# Typeset words around a value: "The least is", "There are 5 ways", "(the maximum)".
_SUBJECT = re.compile(
    r"\\text\w* ?\{([A-Za-z ,']*(?:\b(?:is|are|equals|only|exactly)|[:=])) ?(-?\d+\b[A-Za-z .]*)?\}"
    r"|\\text\w* ?\{([A-Za-z ]{3,})\} ?[:=]"
)
_REMARK = re.compile(
    r"(?:,|\\q?quad|\\?[ ,;]){0,4}"
    r"(?:\\text\{ ?(?:\([A-Za-z ,']+\)|only|is the [a-z ]+)\.?\}|\(\\text\{[A-Za-z ,']+\}\))$"
)

_SPACE = r"(?:[ ~]|\\[ ,;]|\\q?quad)"
_BRACKET = r"(?P<opens>[(\[{])|(?P<closes>[)\]}])"
_BETWEEN_ITEMS = re.compile(
    r"(?P<separator>(?<!\\)[,;](?!\\!)|\\text\{[ ,]*(?:and|or) *\}|\b(?:and|or)\b)"
    rf"|\\[,;]|{_BRACKET}"
)
_BETWEEN_SIDES = re.compile(rf"(?P<separator>(?<![<>!])=|\\approx|≈)|{_BRACKET}")
_EDGE_SPACE = re.compile(rf"^{_SPACE}+|(?<![ ~]){_SPACE}+$")
_CONDITION = re.compile(
    rf"(?:,|{_SPACE}){{0,6}}\(?(?:\\forall|∀|(?:\\text\{{[ ,(]*)?\b(?:for|where|when|if)\b)"
    rf"|(?:,|\\q?quad| (?=\()){_SPACE}{{0,6}}\(?[a-zA-Z](?:, ?[a-z])? ?(?:\\in\b|∈)"
    rf"|(?:,|\\q?quad| (?=\()){_SPACE}{{0,6}}\(?[nk] ?(?:\\geq?|≥|>=?) ?[01]\)?$"
)
# What is left of a condition that only names a domain, once its spaces and braces are gone.
_WHOLE_DOMAIN = re.compile(
    r"(?:\\forall|∀|for|where|all|every|each|any|some|is|an?|arbitrary|constants?|reals?|numbers?"
    r"|positive|non-?negative|natural|integers?|values|of|(?:\\in|∈|in)(?:\\mathbb)?[RZNQCℝℤℕℚ]"
    r"(?:[\^_](?:\+|\*|>0|0))?|(?:\\geq?|≥|>=)[01]|[a-zA-Z](?![a-z]))+"
)


def normalise(answer: str) -> str:
    """An answer without its typesetting. An integer comes out in its shortest form."""
    text = answer.replace("{,}", ",").replace("−", "-").replace("\\ ", " ")
    text = _DECORATION.sub("", without_wrappers(text))
    text = " ".join(re.sub(r"\\[dt]frac", r"\\frac", text).split())
    text = _DEGREES.sub("", text.lstrip("* ").rstrip("*. ")).strip()
    bracketed = _BRACKETED.fullmatch(text)
    if integer := _INTEGER.fullmatch(bracketed[1] if bracketed else text):
        digits = re.sub("[, ]", "", integer[2]).lstrip("0")
        return integer[1].strip("+") + digits if digits else "0"
    return str(NUMBER_WORDS.index(text.lower())) if text.lower() in NUMBER_WORDS else text


def without_wrappers(latex: str) -> str:
    """Without the commands that set text or a font, two deep."""
    return _WRAPPER.sub(r"\1", _WRAPPER.sub(r"\1", latex))


def without_delimiters(answer: str) -> str:
    """LaTeX without the marks around a formula, currency signs and a full stop."""
    latex = " ".join(re.sub(r"(?<!\\)(?:\\?\$|\\[()\[\]])|[€£¥]", "", answer).split())
    return latex if latex.endswith("\\right.") else latex.removesuffix(".")


def without_sentence(latex: str) -> str:
    """The value in a typeset sentence, if the words only introduce it or remark on it."""
    value = latex
    if (found := _SUBJECT.match(value)) and not CHANGES_A_NUMBER.search(found[1] or found[3]):
        value = (found[2] or "") + _EDGE_SPACE.sub("", value[found.end() :])
    if (found := _REMARK.search(value)) and not CHANGES_A_NUMBER.search(found[0]):
        value = value[: found.start()]
    return value or latex


def is_integer(normalised: str) -> bool:
    return _INTEGER.fullmatch(normalised) is not None


def is_math(text: str) -> bool:
    """Whether it is a number, a formula or a list of them, with no words but typeset ones."""
    return bool(re.search(r"[\w∞∅]", text)) and not _PROSE.search(_NOT_PROSE.sub(" ", text))


def has_euler(latex: str) -> bool:
    """Whether it holds an e that cannot be the exponent mark of 2e-3."""
    return _EULER.search(_SCIENTIFIC.sub("", latex)) is not None


def to_latex(value: str, *, euler: bool) -> str:
    """Plain-text math as LaTeX. With `euler`, 2e-1 means twice Euler's number less one."""
    if is_integer(normalised := normalise(value)):
        return normalised
    value = re.sub("[⁰¹²³⁴-⁹⁻⁺ⁿ]+", lambda up: f"^{{{up[0].translate(_SUPERSCRIPTS)}}}", value)
    value = _ROOT_OF_NUMBER.sub(r"\1{\2}", value)
    value = _SYMBOL.sub(lambda symbol: _SYMBOLS[symbol[0]], value)
    value = re.sub(r"(?<![A-Za-z\\])inf(?:inity)?\b", r"\\infty", value)
    value = _BARE_COMMAND.sub(r"\\\g<0>", value)
    while (rooted := _ROOT_OF_GROUP.sub(r"\1{\2}", value)) != value:
        value = rooted
    value = _BARE_EXPONENT.sub(r"^{\1}", value)
    value = re.sub(r"(?<=\d) x (?=10\^)", r"\\times ", value)
    value = _REPEATING.sub(_repeating_as_fraction, join_mixed_numbers(value))
    if not euler:
        value = _SCIENTIFIC.sub(lambda found: rf"{found[1]}\times10^{{{int(found[2])}}}", value)
    return value


def with_cases_apart(*formulas: str) -> list[str]:
    """math-verify reads R as r. Where a formula has both, R becomes a letter that none has."""
    letters = [set(_LETTER.findall(formula)) for formula in formulas]
    capitals = {x for own in letters for x in own if x.isupper() and x.lower() in own}
    taken = {x.lower() for own in letters for x in own}
    # Without the letters that it takes for a constant, a differential or a transpose.
    free = (x for x in "zyxwvusrqpnmlkhgfcba" if x not in taken)
    renamed = dict(zip(sorted(capitals), free, strict=False))
    return [_LETTER.sub(lambda x: renamed.get(x[1], x[0]), formula) for formula in formulas]


def join_mixed_numbers(latex: str) -> str:
    """Writes 2 1/4 as one term."""
    return _MIXED_NUMBER.sub(r"(\1+\\frac{\2}{\3})", latex)


def split_items(latex: str) -> list[str]:
    """The items of a list that stands in no brackets. Any other value is one item."""
    return _split(latex, _BETWEEN_ITEMS)


def split_sides(latex: str) -> list[str]:
    """The sides of an equation. Any other value is one side."""
    return _split(latex, _BETWEEN_SIDES)


def _split(latex: str, marks: re.Pattern[str]) -> list[str]:
    items, start, depth = [], 0, 0
    for found in marks.finditer(latex):
        depth += bool(found["opens"]) - bool(found["closes"])
        if found["separator"] and depth == 0:
            items.append(latex[start : found.start()])
            start = found.end()
    stripped = (_EDGE_SPACE.sub("", item) for item in (*items, latex[start:]))
    return [item for item in stripped if item]


def split_condition(latex: str) -> tuple[str, str]:
    """A formula, and what follows it such as "for all x", in a form that can be compared."""
    found = _CONDITION.search(latex)
    formula = latex[: found.start()] if found else latex
    has_variable = re.search("[A-Za-z]", formula) and is_math(formula)
    has_cases = "\\begin" in formula or re.search(r"\bor\b[^=]{0,20}=", latex[len(formula) :])
    if not has_variable or has_cases:
        return latex, ""
    return formula, re.sub(r"\\q?quad|[,(){}~]", " ", normalise(latex[len(formula) :])).strip()


def is_whole_domain(condition: str) -> bool:
    """Whether a condition only names the domain, as "for every real x" does, and is no case."""
    joined = re.sub(r"(\\in|∈|\bin|\\mathbb|\\geq?|≥|>=) +", r"\1", condition)
    words = re.sub(r" *([\^_]) *", r"\1", joined).split()
    return all(len(word) < 30 and _WHOLE_DOMAIN.fullmatch(word) for word in words)


def _repeating_as_fraction(found: re.Match[str]) -> str:
    whole, fixed, period = found.groups()
    numerator = int(whole + fixed + period) - int(whole + fixed or 0)
    return rf"\frac{{{numerator}}}{{{'9' * len(period)}{'0' * len(fixed)}}}"
