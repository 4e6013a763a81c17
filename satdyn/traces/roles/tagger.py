"""Give each sentence a role, by the first rule that fits it.

The tagger sees the sentence and the context that earlier sentences left, and nothing else: no
label, and no later text. So the same code serves a finished trace and a live one.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cache, lru_cache, reduce
from operator import or_
from pathlib import Path
from typing import NamedTuple

from satdyn.files import read_text
from satdyn.hashing import digest
from satdyn.traces.memo import remembered
from satdyn.traces.roles.rules import START, WORD, Rule, RulesFile, read_rules

# Rules read this many characters from each end of a sentence, which bounds any regex's work.
_READ_CHARS = 240
# An outline is much shorter than its sentence, so it is made from more.
_OUTLINED_CHARS = 5000
_CACHED = 1 << 15
# Fewer sentences than this say nothing of whether the rules can read a trace.
_MIN_COUNTED = 5
# Whatever its file expects, a rule must fit this share of a trace's sentences.
_MIN_FITTED = 0.2
_FITTED = "a rule that fits them"

_Search = Callable[[str], object]
# Takes the sentences of one trace in turn, and gives what the rules read in place of each.
Outline = Callable[[str], str]


class Lack(NamedTuple):
    """What too few sentences of a trace have, and one that is without it."""

    what: str
    sentence: str


class Tagged(NamedTuple):
    roles: list[str]
    # Set where the roles cannot be trusted.
    lack: Lack | None = None


class _Rule(NamedTuple):
    # One bit for each list of words that the sentence needs a word from.
    needs: int
    within: tuple[str, ...]
    after: tuple[str, ...]
    match: _Search | None
    unless: _Search | None
    role: str
    then: str | None
    is_default: bool


class _Fit(NamedTuple):
    """A rule that fits a sentence."""

    after: tuple[str, ...]
    role: str
    then: str | None
    # For each thing that is expected, whether the sentence has it. None: it is not counted.
    has: tuple[bool | None, ...]


class Tagger:
    """A compiled rules file.

    Most of the speed comes from `words`: each list of words is one bit, a sentence's words
    combine into one integer, and only the rules whose bits are all set have their regexes run.
    """

    def __init__(self, file: RulesFile) -> None:
        self.task = file.task
        self.roles = file.roles
        self.final = file.final
        self.reads_outline = file.reads == "outline"
        self.coarse = {role: file.view.get(role, role) for role in file.roles}
        self.coarse_roles = tuple(dict.fromkeys(self.coarse.values()))
        # What a file expects changes no role.
        self.fingerprint = digest(
            file.model_dump(mode="json", exclude_defaults=True, exclude={"expects"})
        )

        self._begins, self._outlasts = file.begins, file.outlasts
        self._replacements = file.replace
        longest_first = sorted(file.replace, key=len, reverse=True)
        self._replaceable = re.compile("|".join(map(re.escape, longest_first)) or "(?!)")
        self._skip = file.regex([file.skip]).match
        self._shares = [*((e.what, e.share) for e in file.expects), (_FITTED, _MIN_FITTED)]
        self._signs = [
            (file.regex(expected.match).search, file.regex(expected.due).search)
            for expected in file.expects
        ]
        lists = dict.fromkeys(words for rule in file.rules for words in rule.words)
        bits = {words: 1 << place for place, words in enumerate(lists)}
        self._listed: dict[str, int] = {}
        for words, bit in bits.items():
            for word in words.split():
                self._listed[word] = self._listed.get(word, 0) | bit
        self._longest_entry = max(map(len, self._listed), default=0)
        default = Rule(role=file.default)
        self._rules = [
            _Rule(
                needs=reduce(or_, (bits[words] for words in rule.words), 0),
                within=rule.within,
                after=rule.after,
                match=file.regex(rule.match).search if rule.match else None,
                unless=file.regex(rule.unless).search if rule.unless else None,
                role=rule.role,
                then=rule.then,
                is_default=rule is default,
            )
            for rule in (*file.rules, default)
        ]
        # Models write with a small vocabulary, so each token and outline is worked out once.
        self._read = remembered(self._read_token)
        self._in_context = cache(self._rules_in)
        self._candidates = lru_cache(maxsize=_CACHED)(self._candidates_for)
        self._fits = remembered(self._fits_of)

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

    def tag_and_check(self, sentences: Sequence[str], outline: Outline | None = None) -> Tagged:
        """The roles, and the first thing that is expected of a trace and that this one lacks."""
        fits = list(map(self._fitter(outline), sentences))
        roles = [fit.role for fit in fits]
        if len(fits) >= _MIN_COUNTED:
            kinds = Counter([fit.has for fit in fits]).items()
            for place, (what, share) in enumerate(self._shares):
                counted = sum(n for has, n in kinds if has[place] is not None)
                having = sum(n for has, n in kinds if has[place])
                if counted >= _MIN_COUNTED and having < share * counted:
                    without = [i for i, fit in enumerate(fits) if fit.has[place] is False]
                    return Tagged(roles, Lack(what, sentences[without[len(without) // 2]]))
        return Tagged(roles)

    def stream(self, outline: Outline | None = None) -> Callable[[str], str]:
        """A function that takes the sentences of one trace in turn, and gives each one's role."""
        fit_of = self._fitter(outline)
        return lambda sentence: fit_of(sentence).role

    def _fitter(self, outline: Outline | None) -> Callable[[str], _Fit]:
        if not self.reads_outline:
            outline = None
        elif outline is None:
            raise ValueError("These rules read outlines. Pass the family's outliner(problem).")
        context, role, fits = START, "", self._fits

        def fit_of(text: str) -> _Fit:
            nonlocal context, role
            if len(text) <= 2 * _READ_CHARS:
                text = outline(text) if outline else text
            else:
                text = _ends(outline(_ends(text, _OUTLINED_CHARS)) if outline else text)
            for fit in fits((text, context)):
                if not fit.after or role in fit.after:
                    break
            role, context = fit.role, fit.then or context
            return fit

        return fit_of

    def _fits_of(self, met: tuple[str, str]) -> list[_Fit]:
        """The rules that fit, up to the first that does so whatever the role before."""
        sentence, context = met
        text, present = "", 0
        for plain, bits in map(self._read, sentence.split()):
            text += plain
            present |= bits
        skipped = self._skip(text)
        text = text[skipped.end() if skipped else 0 : -1]
        has = [bool(found(text)) or (False if due(text) else None) for found, due in self._signs]
        fits = []
        candidates = self._candidates(present, context)
        for _, _, after, match, unless, role, then, is_default in candidates:
            if (match is None or match(text)) and not (unless and unless(text)):
                fits.append(_Fit(after, role, then, (*has, not is_default)))
                if not after:
                    break
        return fits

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


def _ends(sentence: str, n_chars: int = _READ_CHARS) -> str:
    if len(sentence) <= 2 * n_chars:
        return sentence
    return f"{sentence[:n_chars]} … {sentence[-n_chars:]}"
