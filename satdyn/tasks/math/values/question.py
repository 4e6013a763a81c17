"""What a question says of its answer's form: a ratio, a percentage, a base, an expression."""

import re
from dataclasses import dataclass
from functools import cached_property

from satdyn.tasks.math.notation import normalise
from satdyn.tasks.math.values.bases import bases_in, named_bases

_SENTENCE_END = re.compile(r"(?<=[.?!])\$*\s+(?=[A-Z(])|\n\n")
# In "If x + y = 1, find x" the request starts at "find".
_REQUEST = re.compile(
    r"\b(?:what|which|how|find|compute|calculate|determine|evaluate|express|give|write|convert"
    r"|solve|state|round|enter|answer)\b.*",
    re.IGNORECASE | re.DOTALL,
)
_RATIO = re.compile(r"\bratios?\b|\bodds\b", re.IGNORECASE)
# Not "20 percent", which is given.
_PERCENT = re.compile(r"(?<!\d )(?<!\d\$ )\bper ?cent(?!ile)|\bin \$?\\?%|\(\$?\\?%", re.IGNORECASE)
_UNKNOWN_PERCENT = re.compile(r"(?<![\w\\])[b-zA-Z]\$? ?(?:\\?%|percent)")
_SHARE = re.compile(r"%|\b(?:per ?cent|rate|chance|probabilit|share|discount)", re.IGNORECASE)
_HOW_MANY = re.compile(r"\bhow many (?!per ?cent)([a-z]+)", re.IGNORECASE)
_ASKED = re.compile(
    r"\b(?:what is|find|compute|calculate|determine|for)(?: the value of)? "
    r"(?:\$([^$]+)\$|\\\((.+?)\\\))",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Question:
    # None where it was not recorded.
    text: str | None
    # The end of the response, which then tells a ratio from a time of day.
    context: str = ""

    @property
    def about_ratios(self) -> bool:
        return _RATIO.search(self.text or self.context) is not None

    @property
    def about_shares(self) -> bool:
        return _SHARE.search(self.text or "") is not None

    @property
    def asks_percent(self) -> bool:
        return bool(_PERCENT.search(self._request) or _UNKNOWN_PERCENT.search(self.text or ""))

    @property
    def base(self) -> int | None:
        """The base that the answer is asked in: the last that the request names."""
        return next(reversed(named_bases(self._request)), None)

    def mentions_base(self, base: int) -> bool:
        return base in bases_in(normalise(self.text or ""))

    def asks_for(self, expression: str) -> bool | None:
        """None where no formula is what it asks for."""
        asked = [_symbols("".join(found)) for found in _ASKED.findall(self._request)]
        return _symbols(expression) in asked if asked else None

    @property
    def counted(self) -> str | None:
        """The word after "how many"."""
        found = _HOW_MANY.search(self._request)
        return found[1] if found else None

    @cached_property
    def _request(self) -> str:
        requests = map(_REQUEST.search, _SENTENCE_END.split(self.text or ""))
        return ". ".join(found[0] for found in requests if found)


def _symbols(latex: str) -> list[str]:
    """In no order, and without what is only a matter of spelling."""
    text = normalise(latex).replace(r"\frac", "/")
    return sorted(re.sub(r"[\s{}()=?.,]|\\(?:cdot|times)\b", "", text))
