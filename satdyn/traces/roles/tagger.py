"""Give each sentence a role, by the first rule that fits it.

The tagger sees the sentence and the context that earlier sentences left, and nothing else: no
label, and no later text. So the same code serves a finished trace and a live one.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from functools import lru_cache, reduce
from operator import or_
from pathlib import Path
from typing import NamedTuple

from satdyn.files import read_text
from satdyn.hashing import digest
from satdyn.traces.roles.rules import START, WORD, RulesFile, read_rules

# Rules read this many characters from each end of a sentence, which bounds any regex's work.
_READ_CHARS = 240
_VOCABULARY = 1 << 15
_Search = Callable[[str], object]


class _Rule(NamedTuple):
    # One bit for each list of words that the sentence needs a word from.
    needs: int
    within: tuple[str, ...]
    match: _Search | None
    unless: _Search | None
    role: str
    then: str | None


class Tagger:
    """A compiled rules file.

    Most of the speed comes from `words`: each list of words is one bit, a sentence's words
    combine into one integer, and only the rules whose bits are all set have their regexes run.
    """

    def __init__(self, file: RulesFile) -> None:
        self.task = file.task
        self.roles = file.roles
        self.final = file.final
        self.coarse = {role: file.view.get(role, role) for role in file.roles}
        self.coarse_roles = tuple(dict.fromkeys(self.coarse.values()))
        self.fingerprint = digest(file.model_dump(mode="json", exclude_defaults=True))

        self._default, self._default_begins = file.default, file.begins.get(file.default)
        self._replacements = file.replace
        longest_first = sorted(file.replace, key=len, reverse=True)
        self._replaceable = re.compile("|".join(map(re.escape, longest_first)) or "(?!)")
        self._skip = file.regex([file.skip]).match
        lists = dict.fromkeys(words for rule in file.rules for words in rule.words)
        bits = {words: 1 << place for place, words in enumerate(lists)}
        self._listed: dict[str, int] = {}
        for words, bit in bits.items():
            for word in words.split():
                self._listed[word] = self._listed.get(word, 0) | bit
        self._longest_entry = max(map(len, self._listed), default=0)
        self._rules = [
            _Rule(
                needs=reduce(or_, (bits[words] for words in rule.words), 0),
                within=rule.within,
                match=file.regex(rule.match).search if rule.match else None,
                unless=file.regex(rule.unless).search if rule.unless else None,
                role=rule.role,
                then=rule.then or file.begins.get(rule.role),
            )
            for rule in file.rules
        ]
        # Models write with a small vocabulary, so each token is worked out once.
        self._read = lru_cache(maxsize=_VOCABULARY)(self._read_token)
        self._candidates = lru_cache(maxsize=_VOCABULARY)(self._candidates_for)

    @staticmethod
    @lru_cache(maxsize=16)
    def parse(yaml_text: str, source: str = "the rules file") -> Tagger:
        """The tagger of a rules file. `source` names the file in errors."""
        return Tagger(read_rules(yaml_text, source))

    @staticmethod
    def read(path: Path) -> Tagger:
        """The tagger of the rules file at `path`."""
        return Tagger.parse(read_text(path, "the tagger rules"), str(path))

    def tag(self, sentences: Iterable[str]) -> list[str]:
        """The role of each sentence of one trace."""
        return list(map(self.stream(), sentences))

    def stream(self) -> Callable[[str], str]:
        """A function that takes the sentences of one trace in turn, and gives each one's role."""
        context = START
        read, skip, candidates = self._read, self._skip, self._candidates

        def role_of(sentence: str) -> str:
            nonlocal context
            if len(sentence) > 2 * _READ_CHARS:
                sentence = f"{sentence[:_READ_CHARS]} … {sentence[-_READ_CHARS:]}"
            text, present = "", 0
            for plain, bits in map(read, sentence.split()):
                text += plain
                present |= bits
            skipped = skip(text)
            text = text[skipped.end() if skipped else 0 : -1]
            for _, _, match, unless, role, then in candidates(present, context):
                if (match is None or match(text)) and not (unless and unless(text)):
                    context = then or context
                    return role
            context = self._default_begins or context
            return self._default

        return role_of

    def _read_token(self, token: str) -> tuple[str, int]:
        """The token as the rules see it, with a space after it, and the bits of its words."""
        plain = self._replaceable.sub(lambda found: self._replacements[found[0]], token.lower())
        bits = 0
        for word in WORD.findall(plain):
            bits |= self._listed.get(word, 0)
            for length in range(1, min(len(word), self._longest_entry) + 1):
                bits |= self._listed.get(word[:length] + "*", 0)
        return plain and f"{plain} ", bits

    def _candidates_for(self, present: int, context: str) -> list[_Rule]:
        return [
            rule
            for rule in self._rules
            if rule.needs & present == rule.needs and (not rule.within or context in rule.within)
        ]
