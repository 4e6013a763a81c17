"""Many role sequences in one array, and the features of all their prefixes at once."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from satdyn.analysis.contract import Corpus
from satdyn.tasks.contract import Decision
from satdyn.traces.features import CYCLE_WINDOW, ENTROPY_UNIT, entropy_step
from satdyn.traces.roles.tagger import Tagger

# What must be left of a trace once its answer is cut away. Were shorter ones imputed, the place of
# the verdict would show in which features are missing.
MIN_SENTENCES = 5


@dataclass(frozen=True)
class Sequences:
    roles: tuple[str, ...]
    # Each sentence's place in `roles`, one trace after another.
    codes: np.ndarray
    # The number of sentences in each trace, which may be 0.
    lengths: np.ndarray

    @staticmethod
    def of(corpus: Corpus, tagger: Tagger, rollout_ids: pd.Series) -> Sequences:
        """The fine roles of these rollouts, in the order given."""
        ids = corpus.sentences["rollout_id"].astype("category").cat
        roles = corpus.sentences["role"].astype("category").cat
        trace = pd.Index(rollout_ids).get_indexer(ids.categories)[ids.codes]
        wanted = np.flatnonzero(trace >= 0)
        wanted = wanted[trace[wanted].argsort(kind="stable")]
        code_of = pd.Index(tagger.roles).get_indexer(roles.categories)
        lengths = np.bincount(trace[wanted], minlength=len(rollout_ids))
        return Sequences(tagger.roles, code_of[roles.codes.to_numpy()[wanted]], lengths)

    @cached_property
    def starts(self) -> np.ndarray:
        return self.lengths.cumsum() - self.lengths

    @cached_property
    def trace(self) -> np.ndarray:
        """Each sentence's trace."""
        return np.repeat(np.arange(len(self.lengths)), self.lengths)

    @cached_property
    def index(self) -> np.ndarray:
        """Each sentence's 0-based place in its trace."""
        return np.arange(len(self.codes)) - self.starts[self.trace]

    def before(self, role: str) -> Sequences:
        """What precedes each trace's first sentence of this role."""
        return self._keep(self._running(self.codes == self.roles.index(role)) == 0)

    def without(self, *roles: str | None) -> Sequences:
        """The traces as if the sentences of these roles had never been written."""
        return self._keep(np.array([role not in roles for role in self.roles])[self.codes])

    def trimmed(self, final: str, margin: Collection[str]) -> Sequences:
        """Without the runs of `margin` roles that adjoin a `final` sentence or end a trace."""
        is_final = self.codes == self.roles.index(final)
        loose = np.array([role in margin and role != final for role in self.roles])[self.codes]
        inside = loose | is_final
        run = np.cumsum(~inside | ~np.roll(inside, 1) | (self.index == 0))
        answers = run[is_final | (self.index == self.lengths[self.trace] - 1)]
        return self._keep(~(loose & np.isin(run, answers)))

    def before_answer(self, final: str, decision: Decision) -> Sequences:
        """What precedes the answer, without the sentences and values that give it away."""
        rest = self.before(final).without(decision.commitment_role, decision.proof_role)
        return rest.trimmed(final, decision.margin_roles)

    def coarse(self, tagger: Tagger) -> Sequences:
        renamed = np.array([tagger.coarse_roles.index(tagger.coarse[role]) for role in self.roles])
        return Sequences(tagger.coarse_roles, renamed[self.codes], self.lengths)

    def prefix_features(self, ends: np.ndarray | slice = slice(None)) -> dict[str, np.ndarray]:
        """The features of the prefixes that end at these sentences; by default, of every prefix.

        Each is a ratio of running integer counts, so it equals `RunningFeatures` to the bit.
        """
        n = self.index[ends] + 1

        def rate(hits: np.ndarray, out_of: np.ndarray) -> np.ndarray:
            return self._running(hits)[ends] / np.where(out_of > 0, out_of, np.nan)

        previous, moved = np.roll(self.codes, 1), self.index > 0
        bigram = previous * len(self.roles) + self.codes
        cycles = np.zeros(len(bigram), dtype=bool)
        for back in range(1, CYCLE_WINDOW + 1):
            cycles |= (self.index > back) & (bigram == np.roll(bigram, back))
        entropy = np.zeros(len(bigram), dtype=np.int64)
        leaving, moves = self._times_seen(previous, moved), self._times_seen(bigram, moved)
        steps = np.array([entropy_step(k) for k in range(leaving.max(initial=0) + 1)])
        entropy[moved] = steps[leaving] - steps[moves]
        return {
            **{f"density_{role}": rate(self.codes == i, n) for i, role in enumerate(self.roles)},
            "self_transition": rate(moved & (self.codes == previous), n - 1),
            "cycle_rate": rate(cycles, n - 2),
            "transition_entropy": rate(entropy, n - 1) * ENTROPY_UNIT,
        }

    def features(self) -> pd.DataFrame:
        """The features of each whole trace."""
        written = np.flatnonzero(self.lengths)
        last = (self.starts + self.lengths - 1)[written]
        frame = pd.DataFrame(self.prefix_features(last), index=written)
        return frame.reindex(range(len(self.lengths)))

    def transitions(self, chosen: Sequence[bool] | np.ndarray) -> list[dict[str, object]]:
        """The transition matrix of the chosen traces, pooled, with one row for each cell."""
        n = len(self.roles)
        moved = (self.index > 0) & np.asarray(chosen)[self.trace]
        bigrams = (np.roll(self.codes, 1) * n + self.codes)[moved]
        counts = np.bincount(bigrams, minlength=n * n).reshape(n, n).tolist()
        return [
            {
                "from_role": source,
                "to_role": target,
                "count": count,
                "probability": count / (sum(row) or np.nan),
            }
            for source, row in zip(self.roles, counts, strict=True)
            for target, count in zip(self.roles, row, strict=True)
        ]

    def _keep(self, kept: np.ndarray) -> Sequences:
        lengths = np.bincount(self.trace[kept], minlength=len(self.lengths))
        return Sequences(self.roles, self.codes[kept], lengths)

    def _running(self, values: np.ndarray) -> np.ndarray:
        """Running sums that start afresh with each trace."""
        sums = np.concatenate([[0], values.cumsum(dtype=np.int64)])
        return sums[1:] - np.repeat(sums[self.starts], self.lengths)

    def _times_seen(self, keys: np.ndarray, counted: np.ndarray) -> np.ndarray:
        """For each counted sentence, how often its key has come in its trace, itself included."""
        # A narrow type sorts in linear time.
        key = keys[counted].astype(np.min_scalar_type(len(self.roles) ** 2))
        order, place = key.argsort(kind="stable"), np.arange(len(key))
        is_first = (
            np.diff(self.trace[counted][order] * len(self.roles) ** 2 + key[order], prepend=-1) != 0
        )
        seen = np.empty_like(place)
        seen[order] = place - np.maximum.accumulate(place * is_first) + 1
        return seen
