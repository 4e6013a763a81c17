"""Typeset the LaTeX in a text as trees of MathML elements.

The script builds its elements from these trees, so the browser parses no markup of a model's.
"""

import re
from collections.abc import Container
from typing import Any
from xml.etree import ElementTree

from math_core import LatexError, LatexToMathML

_LONGEST = 2000
_DEEPEST = 40

# The script finds formulas by this pattern too, so it keeps to what both languages read alike.
# No formula runs past the opening of another, which keeps the time linear.
FORMULA = "|".join(
    [
        r"\$\$[^$]{1,N}\$\$",
        r"\\\[(?:[^\\]|\\[^\[\]]){1,N}\\\]",
        r"\\\((?:[^\\]|\\[^()]){1,N}\\\)",
        # Padded on both sides or on neither, and before no digit: "$5 or $6" is money.
        r"\$(?<![\\$]\$)(?: [^$\n]{1,N} |(?![ \n])[^$\n]{1,N}(?<![ \\]))\$(?![0-9])",
        r"\\begin\{(?:align|equation|gather)\*?\}(?:(?!\\begin\{(?:align|equation|gather))[\s\S])"
        r"{1,N}?\\end\{(?:align|equation|gather)\*?\}",
        r"\\boxed\{(?:[^{}]|\{(?:[^{}]|\{[^{}]{0,N}\}){0,N}\}){1,N}\}",
    ]
).replace("N", str(_LONGEST))
_FORMULA = re.compile(FORMULA)
_DELIMITED = re.compile(r"(\$\$|\\\[|\\\(|\$)([\s\S]*?)(?:\$\$|\\\]|\\\)|\$)")
# These would hide some of what the model wrote, or put something else in its place.
_HIDING = re.compile(r"(?<!\\)%|\\\\%|\\(?:[egx]?def|let|label|(?:re)?new\w+|provide\w+)(?![a-z])")
_NUMBERED = re.compile(r"(\\(?:begin|end)\{(?:align|equation|gather))\}")

_TAGS = frozenset(
    {"math", "mrow", "mi", "mn", "mo", "mtext", "mspace", "mfrac", "msqrt", "mroot", "menclose"}
    | {"msub", "msup", "msubsup", "munder", "mover", "munderover", "mtable", "mtr", "mtd"}
)
# Colours and sizes of the model's choosing are dropped, like every attribute that is not here.
_ATTRIBUTES = frozenset(
    {"display", "displaystyle", "mathvariant", "linethickness", "notation", "accent", "accentunder"}
    | {"form", "stretchy", "symmetric", "largeop", "movablelimits", "lspace", "rspace"}
)
_SMALL_SPACE = re.compile(r"[012](?:\.\d+)?em")
_ALIGNMENT = re.compile(r"text-align: (left|right)")

# [tag, attributes (left out if there are none), text or children...]
Tree = list[Any]


class _Refused(Exception):
    pass


class Typesetter:
    def __init__(self) -> None:
        self._converter = LatexToMathML(fancy_error=False, allow_unreliable_rendering=True)
        self._trees: dict[str, Tree | None] = {}

    def formulas(self, text: str, known: Container[str] = ()) -> dict[str, Tree]:
        """The trees of a text's formulas by their source. One that fails stays as it is written."""
        found = {}
        for source in dict.fromkeys(_FORMULA.findall(text)):
            if source not in self._trees:
                self._trees[source] = self._typeset(source)
            if source not in known and (tree := self._trees[source]):
                found[source] = tree
        return found

    def _typeset(self, source: str) -> Tree | None:
        if len(source) > _LONGEST or _HIDING.search(source):
            return None
        if delimited := _DELIMITED.fullmatch(source):
            latex, display = delimited[2], delimited[1] in ("$$", r"\[")
        else:
            latex, display = source, source.startswith(r"\begin")
        # Equation numbers would be ours, and not the model's.
        latex = _NUMBERED.sub(r"\1*}", latex)
        try:
            markup = self._converter.convert_with_local_state(latex, displaystyle=display)
            root = ElementTree.fromstring(markup)
            return _tree(root, 0) if len(root) else None
        except (LatexError, ElementTree.ParseError, _Refused):
            return None


def _tree(element: ElementTree.Element, depth: int) -> Tree:
    if element.tag not in _TAGS or depth > _DEEPEST:
        raise _Refused
    tree: Tree = [element.tag]
    if element.attrib and (attributes := _attributes(element.attrib)):
        tree.append(attributes)
    if element.text:
        tree.append(element.text)
    for child in element:
        tree.append(_tree(child, depth + 1))
    return tree


def _attributes(given: dict[str, str]) -> dict[str, str]:
    # Our style can draw a box, but no stroke through a term.
    if given.get("notation", "box") != "box":
        raise _Refused
    kept = {name: value for name, value in given.items() if name in _ATTRIBUTES}
    if _SMALL_SPACE.fullmatch(given.get("width", "")):
        kept["width"] = given["width"]
    if aligned := _ALIGNMENT.search(given.get("style", "")):
        kept["columnalign"] = aligned[1]
    return kept
