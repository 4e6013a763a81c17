"""Give each sentence a role, by the first rule that fits it.

The tagger sees the sentence and the context that earlier sentences left, and nothing else: no
label, and no later text. So the same code serves a finished trace and a live one.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from functools import cache, lru_cache, reduce
from operator import or_
from pathlib import Path
from typing import NamedTuple

from satdyn.files import read_text
from satdyn.hashing import digest
from satdyn.traces.roles.rules import START, WORD, Rule, RulesFile, read_rules

# Rules read this many characters from each end of a sentence, which bounds any regex's work.
_READ_CHARS = 240
# An outline is much shorter than its sentence, so more of that is read.
_OUTLINED_CHARS = 5000
_CACHED = 1 << 15
_Search = Callable[[str], object]
# Takes the sentences of one trace in turn, and gives what the rules read in place of each.
Outline = Callable[[str], str]


class _Rule(NamedTuple):
    # One bit for each list of words that the sentence needs a word from.
    needs: int
    within: tuple[str, ...]
    after: tuple[str, ...]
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
        self.final, self.default = file.final, file.default
        self.coarse = {role: file.view.get(role, role) for role in file.roles}
        self.coarse_roles = tuple(dict.fromkeys(self.coarse.values()))
        self.fingerprint = digest(file.model_dump(mode="json", exclude_defaults=True))

        self.reads_outline = file.reads == "outline"
        self._begins, self._outlasts = file.begins, file.outlasts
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
                after=rule.after,
                match=file.regex(rule.match).search if rule.match else None,
                unless=file.regex(rule.unless).search if rule.unless else None,
                role=rule.role,
                then=rule.then,
            )
            for rule in (*file.rules, Rule(role=file.default))
        ]
        # Models write with a small vocabulary, so each token and outline is worked out once.
        self._read = lru_cache(maxsize=_CACHED)(self._read_token)
        self._candidates = lru_cache(maxsize=_CACHED)(self._candidates_for)
        self._in_context = cache(self._rules_in)
        self._fitting = lru_cache(maxsize=_CACHED)(self._fitting_rules)

    @staticmethod
    @lru_cache(maxsize=16)
    def parse(yaml_text: str, source: str = "the rules file") -> Tagger:
        """The tagger of a rules file. `source` names the file in errors."""
        return Tagger(read_rules(yaml_text, source))

    @staticmethod
    def read(path: Path) -> Tagger:
        """The tagger of the rules file at `path`."""
        return Tagger.parse(read_text(path, "the tagger rules"), str(path))

    def tag(self, sentences: Iterable[str], outline: Outline | None = None) -> list[str]:
        """The role of each sentence of one trace. `outline` is from `Family.outliner`."""
        return list(map(self.stream(outline), sentences))

    def stream(self, outline: Outline | None = None) -> Callable[[str], str]:
        """A function that takes the sentences of one trace in turn, and gives each one's role."""
        if not self.reads_outline:
            outline = None
        elif outline is None:
            raise ValueError("These rules read outlines. Pass the family's outliner(problem).")
        context, role, fitting = START, "", self._fitting

        def role_of(sentence: str) -> str:
            nonlocal context, role
            text = outline(_ends(sentence, _OUTLINED_CHARS)) if outline else sentence
            for rule in fitting(_ends(text, _READ_CHARS), context):
                if not rule.after or role in rule.after:
                    break
            role, context = rule.role, rule.then or context
            return role

        return role_of

    def _fitting_rules(self, sentence: str, context: str) -> list[_Rule]:
        """The rules that fit, up to the first that does so whatever the role before."""
        text, present = "", 0
        for plain, bits in map(self._read, sentence.split()):
            text += plain
            present |= bits
        skipped = self._skip(text)
        text = text[skipped.end() if skipped else 0 : -1]
        fitting = []
        for rule in self._candidates(present, context):
            match, unless = rule.match, rule.unless
            if (match is None or match(text)) and not (unless and unless(text)):
                fitting.append(rule)
                if not rule.after:
                    break
        return fitting

    def _read_token(self, token: str) -> tuple[str, int]:
        """The token as the rules see it, with a space after it, and the bits of its words."""
        if not self.reads_outline:
            token = token.lower()
        plain = self._replaceable.sub(lambda found: self._replacements[found[0]], token)
        bits = 0
        for word in WORD.findall(plain):
            bits |= self._listed.get(word, 0)
            for length in range(1, min(len(word), self._longest_entry) + 1):
                bits |= self._listed.get(word[:length] + "*", 0)
        return plain and f"{plain} ", bits

    def _candidates_for(self, present: int, context: str) -> list[_Rule]:
        return [rule for rule in self._in_context(context) if rule.needs & present == rule.needs]

    def _rules_in(self, context: str) -> list[_Rule]:
        """The rules that apply in a context, each with the context that it leaves."""
        kept = self._outlasts.get(context, ())
        begins = {role: begun for role, begun in self._begins.items() if role not in kept}
        return [
            rule._replace(then=rule.then or begins.get(rule.role))
            for rule in self._rules
            if not rule.within or context in rule.within
        ]


def _ends(sentence: str, n_chars: int) -> str:
    if len(sentence) <= 2 * n_chars:
        return sentence
    return f"{sentence[:n_chars]} … {sentence[-n_chars:]}"
