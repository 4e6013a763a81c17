"""What dropping traces does to accuracy.

The paper's retained accuracy is a mean over questions, in which a question with no trace left
counts 0.
"""

import numpy as np
from scipy.special import gammaln

# Sums of accuracies that differ by less are a tie.
_TIE = 1e-9


class Questions:
    def __init__(self, question: np.ndarray, wrong: np.ndarray) -> None:
        # Short integers are sorted by radix, in linear time.
        self.question = question.astype(np.min_scalar_type(question.max()))
        self.correct = ~wrong
        self.n_traces = np.bincount(question)
        self.n_correct = np.bincount(question, self.correct)
        self.accuracy = self.n_correct / self.n_traces

    def retained(self, dropped: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each question's accuracy on its kept traces, and how many those are."""
        kept = np.bincount(self.question, ~dropped)
        return np.bincount(self.question, self.correct & ~dropped) / np.maximum(kept, 1), kept

    def at_random(self, n_dropped: int) -> np.ndarray:
        """Each question's expected accuracy when that many of all the traces go at random."""
        return self.accuracy * (1 - self._emptied(np.asarray(n_dropped), self.n_traces))

    def mean_at_random(self, n_dropped: np.ndarray) -> np.ndarray:
        """The mean of `at_random` over questions, for each number."""
        totals = np.bincount(self.n_traces, self.accuracy)
        sizes = np.flatnonzero(totals)
        return (1 - self._emptied(n_dropped[:, None], sizes)) @ totals[sizes] / len(self.accuracy)

    def _emptied(self, k: np.ndarray, n: np.ndarray) -> np.ndarray:
        """C(k, n) / C(N, n): the chance that k of N traces include all n of one question."""
        total = len(self.question)
        ways = gammaln(k + 1) - gammaln(np.maximum(k - n, 0) + 1)
        all_ways = gammaln(total + 1) - gammaln(total - n + 1)
        return np.exp(np.where(k >= n, ways - all_ways, -np.inf))

    def changes(self, order: np.ndarray) -> np.ndarray:
        """How the sum of the questions' accuracies moves as each trace goes, in the order given.

        Every row of `order` is an arrangement of the same traces.
        """
        by_question = np.argsort(self.question[order], axis=1, kind="stable")
        by_question += np.arange(len(order))[:, None] * order.shape[1]
        correct = self.correct[order].ravel()[by_question]
        question = self.question[order.ravel()[by_question[0]]]
        first = np.searchsorted(question, question)
        # What is left of a trace's question just before the trace goes.
        left = self.n_traces[question] - (np.arange(len(question)) - first)
        gone = np.cumsum(correct, axis=1) - correct
        left_correct = self.n_correct[question] - (gone - gone.take(first, axis=1))
        changes = np.empty(order.size)
        after = (left_correct - correct) / np.maximum(left - 1, 1)
        changes[by_question] = after - left_correct / left
        return changes.reshape(order.shape)


class Sweep:
    """Drop traces from the highest score down, for several fits at once.

    `rows` says which traces are scored, and a score of -∞ is never dropped. `scores` and the mask
    `training` are fits × rows; fits that agree on every score share one row, and so one sort.
    Training sets hold whole questions, so a trace outside one changes nothing in it.
    """

    def __init__(self, rows: np.ndarray, scores: np.ndarray, training: np.ndarray) -> None:
        order = np.argsort(-scores, axis=1)
        self.rows = rows[order]
        self.falling = np.take_along_axis(scores, order, axis=1)
        self.used = training.take(order + np.arange(len(training))[:, None] * len(rows))

    def best_cutoffs(self, questions: Questions) -> np.ndarray:
        """For each fit, the score above which dropping gives the best accuracy in training.

        A cutoff lies halfway between two training scores. Of equally good ones the highest is
        taken, so ∞ where nothing helps.
        """
        gains = np.cumsum(questions.changes(self.rows) * self.used, axis=1)
        # Traces that tie go together or not at all.
        following = np.c_[self.falling[:, 1:], np.full(len(self.falling), -np.inf)]
        gains *= self.falling > following
        most = gains.max(axis=1, keepdims=True)
        last = np.argmax(gains >= most - _TIE, axis=1)
        falling, fit = np.broadcast_to(self.falling, gains.shape), np.arange(len(gains))
        kept = self.used & (np.arange(gains.shape[1]) > last[:, None])
        below = np.where(kept.any(axis=1), falling[fit, kept.argmax(axis=1)], -np.inf)
        return np.where(most[:, 0] > _TIE, (falling[fit, last] + below) / 2, np.inf)

    def ranks(self, fit: int, scores: np.ndarray) -> np.ndarray:
        """The share of a fit's training traces below each score, a tie counting half."""
        rising = self.falling[fit % len(self.falling)][self.used[fit]][::-1]
        below = rising.searchsorted(scores, "left") + rising.searchsorted(scores, "right")
        return below / len(rising) / 2
