"""Name the variables of a trace that writes them with other letters: y3 is x3, and so is C."""

import re

from satdyn.tasks.sat.text.patterns import LINK_WORD, VALUE, Lazy

_INDEXED = Lazy(r"(?<![\w'])(-(?<![\w)]-))?[abqsuwyz]([1-9]\d{0,6})\b")

_LETTER = r"(?<![\w'.])[a-z](?![\w'])"
_TRUTH = rf"(?:{VALUE}|[tf01]\b)"
_HAS_VALUE = rf"(?: =|:|(?: {LINK_WORD}){{1,4}}+) {_TRUTH}"
_ONLY_CELL = rf" \| {_TRUTH}(?! \| {_TRUTH})"
# A letter by itself is a variable only in these places.
_IN_USE = Lazy(
    "|".join(
        [
            # a | ¬b | c, as a clause or as a table's header
            rf"{_LETTER}(?!(?: \| [tf]\b){{1,26}}+(?! \| ¬?{_LETTER}))(?: \| ¬?{_LETTER})++",
            # a, ¬b, c
            rf"(?:{_LETTER}, ){{0,25}}+¬{_LETTER}(?:, ¬?{_LETTER})*+",
            # ¬a; a ∨ b; a or not b; a = true
            rf"(?:(?<=¬)|(?<=[∨∧] )|(?<=not\()|(?<=or not )){_LETTER}",
            rf"{_LETTER}(?= [∨∧]| or (?:not |¬)?[a-z]\b(?<![tf])|{_HAS_VALUE})",
            rf"(?<=\b[a-eg-su-z] or ){_LETTER}",
            # a, b and c are true; (a, b) = (1, 0)
            rf"{_LETTER}(?:(?:,|,? and) {_LETTER}){{1,25}}+(?= are{_HAS_VALUE}| are [tf]|\) = \()",
            # a (true), or a table's row
            rf"{_LETTER}(?= \({_TRUTH}\))|(?<=\A\| ){_LETTER}(?={_ONLY_CELL})",
        ]
    )
)
_ONE_LETTER = Lazy(_LETTER)
_GIVEN_A_VALUE = Lazy(f"{_HAS_VALUE}|{_ONLY_CELL}")
_LONE_T = Lazy(r"(?<![\w'])t\b")
_AMONG_LETTERS = Lazy(r"[¬(][a-eg-su-z](?: [∨∧]|[),])|[∨∧|] ¬?[a-eg-su-z]\b")


def has_letter_names(text: str) -> bool:
    return bool(_INDEXED.search(text) or _IN_USE.search(text))


def spell_letters(text: str, n_vars: int) -> str:
    text = _INDEXED.sub(lambda name: f"{'¬' if name[1] else ''}x{name[2]}", text)
    # F is the sixth variable among other letters, unless a T that is no variable stands near.
    among_letters = _AMONG_LETTERS.search(text) and (n_vars >= 20 or not _LONE_T.search(text))

    def name(letter: re.Match[str], is_given_a_value: bool) -> str:
        variable = ord(letter[0]) - ord("a") + 1
        is_truth_value = letter[0] in "tf" and not (among_letters or is_given_a_value)
        return letter[0] if is_truth_value or variable > n_vars else f"x{variable}"

    def names(found: re.Match[str]) -> str:
        is_given_a_value = _GIVEN_A_VALUE.match(text, found.end()) is not None
        return _ONE_LETTER.sub(lambda letter: name(letter, is_given_a_value), found[0])

    return _IN_USE.sub(names, text)
