"""The `cues` scorer: backtrack severity from the wording of one line, with no model."""

import re
from collections.abc import Iterable

from satdyn.hashing import digest

_CUES = {"wait": 30, "alternatively": 25, "mistake": 50, "contradiction": 50, "backtrack": 70}


def cue_score(line: str) -> int:
    return max((_CUES.get(word, 0) for word in re.findall("[a-z]+", line.lower())), default=0)


def cue_scores(texts: Iterable[str]) -> list[int]:
    return list(map(cue_score, texts))


def cues_fingerprint() -> str:
    """Changes with the cues, so that a detector fitted on other scores can be refused."""
    return digest(_CUES)
