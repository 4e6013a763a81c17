"""Tell from its text alone whether a response broke off, for rows with no finish reason."""

import re
from collections.abc import Callable

# Only the end of a response is read.
_WINDOW = 4000
# A label, or its value, has at most this many words.
_SHORT = 3
# An answer ends a sentence only within this many characters of its end.
_NEAR_END = 160

_FENCE = re.compile(r"^[ \t]*+```(?!.*```)|```[ \t]*$", re.MULTILINE)
# A full stop, a closing tag, a proof's end or an emoji, and any markup that closes around it.
_FULL_STOP = re.compile(
    r"(?:[.!?。！？…∎□■✓✔✅\U0001f300-\U0001faff]|</\w+>|\[/\w+\]|<\|end_of_box\|>|\bQED)"
    r"(?:[*_`\"'”’)\]}$\s\ufe0f]|\\[)\]])*+\Z"
)
_CLOSING_LINE = re.compile(r"[-=*_]{3,}|```|\$\$|\\\]|\\end\{\w+\*?\}|[\]}]+")
_BRACKET = re.compile(r"\\[{}]|[(\[{]|[)\]}]")
_OPEN_MARKUP = re.compile(r"(?:^|\s)(\*\*|`|\$(?![\d$\s]))(?![*`\s])(?:(?!\1).)*+$")
# An operator, a mark that opens something, the start of "true" or "false", or a linking word.
_DANGLING = re.compile(
    r"(?:[,;:=≠<≤≥+/^∨∧¬~→⇒–—\\]|[-=]>|(?:^|\s)[-*#`]|\b(?i:tru?|fa(?:ls?)?)|(?<!\d )\bin"
    r"|\b(?i:the|an|and|or|but|so|of|to|at|by|for|from|with|is|are|be|that|this|which|because"
    r"|since|if|then|we|not|let|must|can|needs?|becomes|already|least|setting))[*_`]*\Z"
)
_LIST_NUMBER = re.compile(r"(\d{1,4})(?:([.)])[ *`]*)?")
_NAME = re.compile(r"(\D{1,12})\d+")
_SENTENCE_END = re.compile(r"[^\W\d][.!?][*_`\"')]* +|\d[.!?] +(?=[A-Z])")
_GOES_ON = re.compile(
    r"\b(?:but|however|wait|hmm|let(?:'s| us| me(?! know))|try|check(?:ing)?|next|now)\b",
    re.IGNORECASE,
)
_SUBORDINATE = re.compile(r"\b(?:because|since|if|when|which|although)\b[^,]*+$", re.IGNORECASE)
_CLOSED_BOX = re.compile(r"\\boxed.*\}(?:[$*\s]|\\[)\]])*+$")
# A word that is set apart as an answer. "Next" may be the start of a sentence.
_LONE_WORD = re.compile(r"[a-z]+|[A-Z]+|([*_`\"]+)\w+\1")
# Signs that a line is a step of the work, not a list of results.
_WORKING = re.compile(r"∨|\\lor|\bor\b.*\bor\b|\d\)[*`]*:|\b(?i:clause|set|assign|choose)\b")
_ANSWER_LABEL = re.compile(r"\banswer(?: is)?[*_ ]{0,4}[:：–—-]", re.IGNORECASE)
_SIGN_OFF = re.compile(r"\b(?:hope (?:this|that|it) helps|let me know|thank you|done$)", re.I)
_ASIDE = re.compile(r" \([^()]*\)[*_]*$")
_TYPESETTING = re.compile(r"\\(?:text|math|box)\w*\{[^{}]*\}|\\[A-Za-z]+|\b(?i:true|false)\b")
_WORD = re.compile(r"[^\W\d_]{2,}")


def breaks_off(text: str, gives_answer: Callable[[str], bool]) -> bool:
    """Whether `text` stops in mid-sentence. `gives_answer` says if a sentence states an answer.

    A text that was cut exactly at the end of a sentence or of a line of values looks finished.
    """
    text = text.strip()
    *earlier, line = text[-_WINDOW:].split("\n")
    line = line.strip()
    if _starts_next_item(earlier, line):
        return True
    if "```" in text and len(_FENCE.findall(text)) % 2 and not line.endswith("}"):
        return True
    if _FULL_STOP.search(line) or line.endswith("```"):
        return False
    if _has_open_bracket(text[-_WINDOW:].rpartition("\n\n")[2], line):
        return True
    if _CLOSING_LINE.fullmatch(line):
        return False
    has_markup = "**" in line or "`" in line or "$" in line
    if (has_markup and _OPEN_MARKUP.search(line)) or _DANGLING.search(line[-20:]):
        return True
    if _LONE_WORD.fullmatch(line) or (not earlier and len(_words(line)) <= 1):
        return False
    start = max((end.end() for end in _SENTENCE_END.finditer(line)), default=0)
    return not _is_whole(line[start:], earlier, gives_answer)


def _is_whole(sentence: str, earlier: list[str], gives_answer: Callable[[str], bool]) -> bool:
    """Whether a last sentence with no full stop is one that people leave without."""
    sentence = _ASIDE.sub("", sentence)
    if _SIGN_OFF.search(sentence) or _CLOSED_BOX.search(sentence):
        return True
    if label := _ANSWER_LABEL.search(sentence):
        return not _GOES_ON.search(sentence, label.end())
    if _GOES_ON.search(sentence) or _SUBORDINATE.search(sentence):
        return False
    # "1 -2 3", "x3 = true", "Conflicts: 4"
    *labels, value = re.split("[:=]", sentence)
    if len(_words(value)) <= (_SHORT if labels else 0) and not _WORKING.search(sentence):
        return True
    # The sentence may be the value of a label or heading on the line above.
    above = next(filter(None, map(str.strip, reversed(earlier))), "")
    is_label = len(_words(above)) <= _SHORT and not gives_answer(above)
    return gives_answer((f"{above}\n{sentence}" if is_label else sentence)[-_NEAR_END:])


def _words(text: str) -> list[str]:
    return _WORD.findall(_TYPESETTING.sub("", text))


def _starts_next_item(earlier: list[str], line: str) -> bool:
    """Whether the line is only the number or name that the next item of a list would open with."""
    previous = earlier[-1].strip() if earlier else ""
    if number := _LIST_NUMBER.fullmatch(line):
        # With no dot it may be the answer, unless it follows the list at once.
        candidates = earlier if number[2] else [previous]
        before = int(number[1]) - 1
        return any(each.strip().startswith((f"{before}. ", f"{before}) ")) for each in candidates)
    name = _NAME.fullmatch(line)
    return bool(name and re.match(rf"{re.escape(name[1])}\d+ ?[:=]", previous))


def _has_open_bracket(paragraph: str, line: str) -> bool:
    """Any bracket closes any other, as in [0, 1). Only a list or an object spans lines."""
    if "(" not in line and "[" not in paragraph and "{" not in paragraph:
        return False
    opened: list[re.Match[str]] = []
    for bracket in _BRACKET.finditer(paragraph):
        if bracket[0] in ("(", "[", "{"):
            opened.append(bracket)
        elif opened and bracket[0] in (")", "]", "}"):
            opened.pop()
    return any(each[0] != "(" or each.start() >= len(paragraph) - len(line) for each in opened)
