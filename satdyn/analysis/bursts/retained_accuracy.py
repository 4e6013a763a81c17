"""What dropping traces does to accuracy.

The paper's retained accuracy is the mean over questions of correct kept / kept, in which a
question with no trace left counts 0.
"""

import numpy as np
from scipy.special import gammaln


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

    def at_random(self, n_dropped: np.ndarray) -> np.ndarray:
        """Each question's expected accuracy, with a row for each number k dropped at random.

        A question keeps its accuracy on average, unless all its n traces are among the k of N.
        The chance of that is C(k, n) / C(N, n) = (k! / (k − n)!) / (N! / (N − n)!).
        """
        k, total = n_dropped[:, None], len(self.question)
        n, of_question = np.unique(self.n_traces, return_inverse=True)
        log_ways = gammaln(k + 1) - gammaln(np.maximum(k - n, 0) + 1)
        log_all_ways = gammaln(total + 1) - gammaln(total - n + 1)
        emptied = np.exp(np.where(k >= n, log_ways - log_all_ways, -np.inf))
        return self.accuracy * (1 - emptied[:, of_question])

    def changes(self, order: np.ndarray) -> np.ndarray:
        """How the sum of the questions' accuracies moves as each trace goes, in the order given.

        Where a trace's question still has n traces, c of them correct, the change is
        (c − y) / (n − 1) − c / n, with y = 1 if the trace is correct and 0 if not.
        """
        # Each question's traces side by side, still in the order in which they go.
        question = self.question[order]
        by_question = np.argsort(question, kind="stable")
        y = self.correct[order][by_question].astype(float)
        n_going = np.bincount(question, minlength=len(self.accuracy))
        starts = np.cumsum(n_going) - n_going
        # Running counts span all questions, so each adds back those before its own start.
        correct_gone = np.append(0, np.cumsum(y))
        n = np.repeat(self.n_traces + starts, n_going) - np.arange(len(order))
        c = np.repeat(self.n_correct + correct_gone[starts], n_going) - correct_gone[:-1]
        changes = np.empty(len(order))
        changes[by_question] = (c - y) / np.maximum(n - 1, 1) - c / n
        return changes
