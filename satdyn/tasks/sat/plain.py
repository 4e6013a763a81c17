"""Reduce an answer to lower-case prose, so that its readers meet one spelling of each thing.

Code and markup go. Variables become `x3`, negation `¬`, connectives `∨` and `∧`, arrows `→`,
table cells `|`, and a LaTeX box BOX. Line breaks stay.
"""

import re
from collections.abc import Callable
from functools import cache
from typing import Any

BOX = "▣"


class Lazy:
    """A pattern that is compiled at first use, since every command imports the family."""

    def __init__(self, source: str) -> None:
        self.source = source

    def __getattr__(self, name: str) -> Callable[..., Any]:
        method = getattr(re.compile(self.source, re.MULTILINE), name)
        setattr(self, name, method)
        return method


_DATA_FENCES = {"", "text", "txt", "plain", "plaintext", "output", "console", "json", "jsonc"}
_DATA_FENCES |= {"yaml", "yml", "markdown", "md", "latex", "tex", "math", "dimacs", "cnf", "csv"}
_FENCE_TAG = Lazy(r"[\w+#-]{0,20}(?= *\r?\n)")
_PROGRAM = Lazy(
    r"\b(?:print\w{0,2}|solve|solver|add_clause|console\.log)\(|\b(?:import|def|elif) \w|"
    r"\(check-sat\)|"
    r"^[ \t]*+(?:return\b|else:|(?:if|for|while)\b[^\n]{0,200}[:{][ \t]*+$)"
)
_CODE_COMMENT = Lazy(r"(?:#|//).*+")
# A dictionary, or what a solver prints.
_RESULT = Lazy(r"\s*+(?:\{|(?:un)?sat$)")
_PROGRAM_LINE = Lazy(r"^[^\n]{0,200}?\b(?:print\w{0,2}|console\.log)\([^\n]*")

_COMMANDS = {
    "boxed": BOX,
    "fbox": BOX,
    "top": "true",
    "bot": "false",
    "checkmark": "✓",
    "\\": "\n",
    "{": "(",
    "}": ")",
    "_": "_",
    **dict.fromkeys(["neg", "lnot", "overline", "bar", "sim"], "¬"),
    **dict.fromkeys(["lor", "vee"], "∨"),
    **dict.fromkeys(["land", "wedge"], "∧"),
    **dict.fromkeys(["to", "mapsto", "rightarrow", "longrightarrow", "implies"], "→"),
    **dict.fromkeys(["gets", "leftarrow", "coloneqq", "equiv"], "="),
    **dict.fromkeys(["ne", "neq"], "≠"),
    **dict.fromkeys(["dots", "ldots", "cdots"], "..."),
    "langle": "(",
    "rangle": ")",
    "in": "∈",
}
_ENVIRONMENT = Lazy(r"\\(?:begin|end)\{[a-z*]{1,20}\}(?:\{[lcr| ]{1,200}\})?|\\color\{\w{1,20}\}")
_COMMAND = Lazy(r"\\([a-z]++|[^a-z])")
_TAG = Lazy(r"</?([a-z_]{1,20}\d{0,7}) ?/?>")
_TAGS = {"br": "\n", "tr": "\n", "li": "\n", "p": "\n", "td": "|", "th": "|"}
_INLINE_TAGS = {"b", "i", "u", "em", "strong", "sub", "code", "span"}

_SPELLINGS = {
    **{chr(0x2080 + digit): str(digit) for digit in range(10)},
    **dict.fromkeys('*`$"“”#\r\ufe0f\u200b', ""),
    **dict.fromkeys("\t\xa0\u2009\u202f", " "),
    **dict.fromkeys("−–‑", "-"),
    **dict.fromkeys(["-->", "->", "=>", "⇒", "⟹", "↦", "⟶"], "→"),
    **dict.fromkeys([":=", "==", "<-", "←", "≔", "≡", "⇔", "＝", "&="], "="),
    **dict.fromkeys("✔✅☑", "✓"),
    **dict.fromkeys("✘❌✖", "✗"),
    **dict.fromkeys("‘’", "'"),
    **dict.fromkeys("{⟨", "("),
    **dict.fromkeys("}⟩", ")"),
    "!=": "≠",
    "&&": "∧",
    "||": "∨",
    "│": "|",
    "⊤": "true",
    "⊥": "false",
    "…": "...",
    "：": ":",
    "，": ",",
    "𝑥": "x",
}


def _name_first_column(table: re.Match[str]) -> str:
    return _NUMBERED_ROW.sub("| x", table[0])


def _as_tuple(matrix: re.Match[str]) -> str:
    return "(" + re.sub(r"\\\\|&", ",", matrix[1]).strip() + ")"


def _as_truth_values(words: re.Match[str]) -> str:
    return _OTHER_VALUE.sub(lambda word: "true" if word[1] else "false", words[0])


_OTHER_VALUE = Lazy(r"(\b(?:yes|y|on)\b|✓)|\b(?:no|n|off)\b|✗")
_NUMBERED_ROW = Lazy(r"^\| ?(?=\d{1,7} ?\|)")
# A rule runs only on text that holds one of its triggers.
_Rule = tuple[tuple[str, ...], Lazy, str | Callable[[re.Match[str]], str]]
_BEFORE: list[_Rule] = [
    (("~~",), Lazy(r"~~[^~\n]{1,500}~~"), ""),
    # A tilde is LaTeX's space, unless it negates a variable.
    (("~",), Lazy(r"~(?! ?\(?x\d)(?:(?<![ (\[{]~)|(?!x_))"), " "),
    (("[ ]",), Lazy(r"\[ \][^\n\[]*+|\[x\]"), ""),
    (("= *", "=*"), Lazy(r"= ?\*(?=[ ]?(?:[,;)]|$))"), "= any"),
    (('":', "':"), Lazy(r"""["'](\d{1,7})["']:"""), r"x\1:"),
    (
        ("matrix}",),
        Lazy(r"\\begin\{[pb]matrix\}((?:[^\\]|\\(?!begin|end))*+)\\end\S{9}"),
        _as_tuple,
    ),
]
_AFTER: list[_Rule] = [
    (
        ("x_", "x[", "x(", "x "),
        Lazy(r"x(?<![a-z]x)(?:_? ?[(\[](\d{1,7})[)\]]|[_ ](\d{1,7}))"),
        r"x\1\2",
    ),
    (("_",), Lazy("_"), " "),
    (("  ",), Lazy("  +"), " "),
    (
        ("var", "] =", "]="),
        Lazy(
            r"(?:var(?:iable)?:? ?|(?:assignment|model|values?)\[)(\d{1,7})\]?"
            r"(?= ?(?:[=:]|is\b|to\b|,\s{0,2}value))"
        ),
        r"x\1",
    ),
    (("| value", "|value"), Lazy(r"^\| ?var(?:iable)?s? ?\|.*+(?:\n\|.*)++"), _name_first_column),
    (("'",), Lazy(r"'(?:(?<![a-z]')|(?!(?:t|s|ll|ve|m|re|d)\b))"), ""),
    (
        ("not x", "not(", "not (", "~", "!x", "¬ ", "¬("),
        Lazy(r"(?:\bnot ?|[~¬] ?|(?<![a-z])!)(?:(x\d++)|\((x\d++)\))"),
        r"¬\1\2",
    ),
    (("issat", "isunsat"), Lazy(r"\bis(?=(?:un)?sat)"), "is "),
    # Values as SMT-LIB and Python write them, and in other words than true and false.
    (("define-fun",), Lazy(r"define-fun (x\d+) \(\) bool\s+"), r"\1 = "),
    (("true)", "false)"), Lazy(r"\((\d{1,7}), ?(true|false)\)"), r"(x\1 = \2)"),
    (
        ("yes", "=y", "=n", "=o", "= y", "= n", "= o", ": no", "| no", "= ✓", "= ✗"),
        Lazy(
            r"x\d++(?: ?= ?(?:[yn✓✗]|on|off)|(?: ?[=:|→] ?| is )(?:yes|no))"
            r"(?= ?(?:[,.;|)\]]|and x|x\d|satisf|works|$))"
        ),
        _as_truth_values,
    ),
    (("yes",), Lazy(r"[(\[|] ?(?:yes|no)(?: ?[,|] ?(?:yes|no)\b)++"), _as_truth_values),
    (("not true",), Lazy(r"(x\d++ is) not true"), r"\1 false"),
    (("from",), Lazy(r"(x\d++) from (?:true|false|[tf01])(?= to )"), r"\1"),
    (("all-",), Lazy(r"all-(true|false) assignment"), r"assignment: all variables \1"),
]


def plain(answer: str) -> str:
    text = _without_code(answer.lower())
    text = _apply(_BEFORE, text)
    if "\\" in text:
        text = _without_latex(text)
    if "</" in text or "<br" in text:
        text = _TAG.sub(_tag, text)
    for old, new in _spellings(text.isascii()):
        if old in text:
            text = text.replace(old, new)
    return _apply(_AFTER, text)


@cache
def _spellings(ascii_only: bool) -> list[tuple[str, str]]:
    return [(old, new) for old, new in _SPELLINGS.items() if old.isascii() or not ascii_only]


def _apply(rules: list[_Rule], text: str) -> str:
    for triggers, pattern, replacement in rules:
        for trigger in triggers:
            if trigger in text:
                text = pattern.sub(replacement, text)
                break
    return text


def _without_code(text: str) -> str:
    """Drop programs. A fence may also hold the answer itself, as text or data, and that stays."""
    if "```" in text:
        parts = text.split("```")
        parts[1::2] = map(_fenced, parts[1::2])
        text = "".join(parts)
    return _PROGRAM_LINE.sub("", text) if "print" in text or ".log(" in text else text


def _fenced(block: str) -> str:
    tag = _FENCE_TAG.match(block)
    language = tag[0] if tag and "sat" not in tag[0] else ""
    body = block[len(language) :]
    if language in _DATA_FENCES:
        return "" if not language and _PROGRAM.search(body) else body
    # Under a language's name, only a result or a bare listing of values is not a program.
    body = _CODE_COMMENT.sub("", body)
    return "" if _PROGRAM.search(body) or ("sat" in body and not _RESULT.match(body)) else body


def _without_latex(text: str) -> str:
    text = _ENVIRONMENT.sub("", text)
    text = _COMMAND.sub(lambda match: _COMMANDS.get(match[1], " "), text.replace("\\{", "("))
    # What braces are left only group, and an alignment mark before a relation is not a cell.
    text = text.replace("{", "").replace("}", "").replace("&=", "=").replace("& =", "=")
    return text.replace("&", "|")


def _tag(match: re.Match[str]) -> str:
    name = match[1]
    if name in _INLINE_TAGS:
        return ""
    if match[0].startswith("</"):
        return "" if name in ("td", "th") else "\n"
    return _TAGS.get(name, f"\n{name}: ")
