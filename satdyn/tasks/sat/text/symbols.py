"""Take the markup off a sentence, and spell each symbol and named variable in one way."""

import re

from satdyn.tasks.sat.text.patterns import Lazy
from satdyn.traces.memo import remembered

# Stand for a LaTeX box, and for a line break that is written as markup.
BOX = "▣"
BREAK = "¶"

_LATEX = {
    **dict.fromkeys(["boxed", "fbox"], BOX),
    **dict.fromkeys(["neg", "lnot", "overline", "bar", "sim"], "¬"),
    **dict.fromkeys(["lor", "vee"], "∨"),
    **dict.fromkeys(["land", "wedge"], "∧"),
    **dict.fromkeys(["to", "mapsto", "rightarrow", "longrightarrow", "implies"], "→"),
    **dict.fromkeys(["gets", "leftarrow", "coloneqq", "equiv"], "="),
    **dict.fromkeys(["ne", "neq"], "≠"),
    **dict.fromkeys(["dots", "ldots", "cdots"], "..."),
    **dict.fromkeys(["{", "langle"], "["),
    **dict.fromkeys(["}", "rangle"], "]"),
    "top": "true",
    "bot": "false",
    "checkmark": "✓",
    "times": "×",
    "in": "∈",
    "\\": BREAK,
    "_": "_",
}
_LATEX_LAYOUT = Lazy(r"\\(?:begin|end)\{[a-z*]{1,20}\}(?:\{[lcr| ]{1,200}\})?|\\color\{\w{1,20}\}")
_LATEX_COMMAND = Lazy(r"\\([a-z]++|[^a-z])")

_HTML = {
    **dict.fromkeys(["b", "i", "u", "em", "strong", "sub", "code", "span"], ""),
    **dict.fromkeys(["br", "tr", "li", "p"], BREAK),
    **dict.fromkeys(["td", "th"], "|"),
}
_HTML_TAG = Lazy(r"<(/?)([a-z_]{1,20}\d{0,7}) ?/?>")

_SYMBOLS = {
    **{chr(ord("₀") + digit): str(digit) for digit in range(10)},
    **dict.fromkeys('*`$"“”#\ufe0f\u200b\ufeff', ""),
    **dict.fromkeys("−–‑", "-"),
    **dict.fromkeys(["-->", "->", "=>", "==>", "⇒", "⟹", "↦", "⟶", "➔", "➡"], "→"),
    **dict.fromkeys([":=", "==", "<-", "←", "≔", "≡", "⇔", "＝", "&="], "="),
    **dict.fromkeys(["||", "⋁"], "∨"),
    **dict.fromkeys(["&&", "⋀"], "∧"),
    **dict.fromkeys("✔✅☑", "✓"),
    **dict.fromkeys("✘❌✖", "✗"),
    **dict.fromkeys("‘’", "'"),
    **dict.fromkeys("[{⟨（", "("),
    **dict.fromkeys("]}⟩）", ")"),
    **dict.fromkeys(["x\u0304", "x\u0305"], "¬x"),
    "```": "```",
    "!=": "≠",
    "￢": "¬",
    "│": "|",
    "⊤": "true",
    "⊥": "false",
    "…": "...",
    "：": ":",
    "，": ",",
    "𝑥": "x",
}
_SYMBOL = Lazy("|".join(map(re.escape, sorted(_SYMBOLS, key=len, reverse=True))))

# Applied to each word in turn, once its symbols are replaced.
_WORD_RULES = [
    # x_3, x_(3), x(3), p3, v3, var_3. Other letters are left to `letters`.
    (Lazy(r"(?<![a-z\d])(?:x_?\((\d{1,7})\)|(?:[xpv]|var)_?(\d{1,7})|[pv]_\((\d+)\))"), r"x\1\2\3"),
    (Lazy(r"(?<![a-z\d])([a-z])_(?:\((\d+)\)|(\d+))"), r"\1\2\3"),
    (Lazy(r"(?<![a-z\d])x0+(?=\d)"), "x"),
    # A quotation mark, but no apostrophe.
    (Lazy(r"'(?:(?<![a-z\d]')|(?!(?:t|s|ll|ve|m|re|d)\b))"), ""),
    (Lazy(r"(?:~|(?<![a-z\d])!|(?<![\w)-])-)(?=\(?(?:x\d|true|false))"), "¬"),
    (Lazy(r"(?<![^(∨∧|])[~!](?=\(?(?:true|false|[a-z]\d*)\b)"), "¬"),
    (Lazy(r"\bis(?=(?:un)?sat)"), "is "),
    (Lazy(r"_|(?<=.)~|~(?=\D)"), " "),
    (Lazy(rf"((?<![<>])=|[∨∧→≠|{BREAK}])"), r" \1 "),
    (Lazy(r"([,;]|(?<!\d):|:(?!\d)|(?<=x\d):|(?<=x\d\d):)"), r"\1 "),
]
_QUOTED_KEY = Lazy(r"""["'](\d{1,7})["']:""")
# A tilde that follows no space or bracket is LaTeX's space.
_TIE = Lazy(r"(?<=[^(\[{])~(?=x_)")
# x3' is a negation, unless it closes a quotation.
_PRIMED = Lazy(r"\b([xp]_?\d{1,7})'(?!\w)")
_OPENING_QUOTE = Lazy(r"'(?<!\w')")
_STRUCK_OUT = Lazy(r"~~[^~]{1,500}~~")
_BULLET = Lazy(r"\A\s*+(?:[*•+·◦]\s|-(?=[xp]\d++ ?[=:]))")


def spell_symbols(sentence: str) -> str:
    """In lower case, with single spaces. A heading keeps one `#`, and a bullet is `-`."""
    text = sentence.lower().strip()
    if "\\" in text:
        text = _without_latex(text)
    if "<" in text:
        text = text.replace("<|begin_of_box|>", BOX).replace("<|end_of_box|>", "")
        text = _HTML_TAG.sub(_html_tag, text)
    if "'" in text and not _OPENING_QUOTE.search(text):
        text = _PRIMED.sub(r"¬\1", text)
    if "~~" in text:
        text = _STRUCK_OUT.sub("", text)
    if text[:1] in "*•+·◦-":
        text = _BULLET.sub("- ", text)
    heading = "# " if text[:1] == "#" else ""
    text = heading + " ".join(filter(None, map(_spell_word, text.split())))
    if "(" in text or ")" in text:
        text = text.replace("( ", "(").replace(" )", ")").replace(") & (", ") ∧ (")
    if text.endswith(" ."):
        text = text[:-2] + "."
    return text.replace(" ,", ",").replace(" :", ":").strip(f" {BREAK}")


# Models write with a small vocabulary, so each word is worked out once.
@remembered
def _spell_word(word: str) -> str:
    if word.isascii() and word.isalpha():
        return word
    word = _TIE.sub(" ", _QUOTED_KEY.sub(r"x\1:", word))
    word = _SYMBOL.sub(lambda symbol: _SYMBOLS[symbol[0]], word)
    for pattern, replacement in _WORD_RULES:
        if pattern.search(word):
            word = pattern.sub(replacement, word)
    return " ".join(word.split())


def _without_latex(text: str) -> str:
    text = _LATEX_LAYOUT.sub("", text)
    text = _LATEX_COMMAND.sub(lambda command: _LATEX.get(command[1], " "), text)
    # What braces are left only group, and an alignment mark before a relation is not a cell.
    text = text.replace("{", "").replace("}", "").replace("&=", "=").replace("& =", "=")
    return text.replace("&", "|")


def _html_tag(tag: re.Match[str]) -> str:
    closes, name = tag.groups()
    if closes and _HTML.get(name) != "":
        return "" if name in ("td", "th") else BREAK
    # Any other tag is a label: <answer>SAT</answer>.
    return _HTML.get(name, f"{BREAK}{name}: ")
