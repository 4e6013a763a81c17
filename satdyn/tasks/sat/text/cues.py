"""Which steps of the spelling a sentence may need, told from its words alone.

Most sentences need none, and a look-up for each word is much cheaper than a regex for each step.
"""

import re
from functools import reduce
from operator import or_

from satdyn.traces.memo import remembered

# A number that is no part of a name.
NUMBER = 1
# A letter by itself, or with an index, that may be a variable.
LETTER = 2
# t, 0, yes, ✓ and their like.
SHORT_VALUE = 4
# A word that may join the terms of a disjunction.
OR = 8
# The first term of a list in brackets.
LIST = 16
# A variable, as x3.
NAME = 32

_PATTERNS = {
    NUMBER: r"(?<![\w.])\d",
    LETTER: r"\A[(¬-]*(?:not\()?(?:[a-hj-z]|[abqsuwyz]\d+)(?![\w'.])|\A¬i\b|\Ai:",
    SHORT_VALUE: r"\A[(¬-]*(?:not\()?(?:[tf01yn✓✗]|yes|no|on|off)(?!\w)",
    OR: r"\A(?:or|[v+|])\Z",
    LIST: r"\((?:¬?x\d+|¬?true|¬?false),",
    NAME: r"x[1-9]",
}


def cues_of(text: str) -> int:
    words = text.split()
    if text[:1].isdigit() and words[0][-1] == ".":
        # The number of a list's item.
        del words[0]
    # "I" by itself is a word, unless it is given a value.
    return reduce(or_, map(_cues_of_word, words), LETTER if "i = " in text else 0)


@remembered
def _cues_of_word(word: str) -> int:
    return sum(cue for cue, pattern in _PATTERNS.items() if re.search(pattern, word))
