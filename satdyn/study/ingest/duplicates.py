"""Count equal rows across the files of one folder.

Two runs may well give the same short answer, and both count. But a file whose rows are all in
another one is a copy, an export or a checkpoint of that run, and adds nothing to it.
"""

from collections import Counter


class Duplicates:
    """A file is given as the number of its rows with each content hash."""

    def __init__(self) -> None:
        # The files that lie within no other, and their sum.
        self._runs: list[Counter[str]] = []
        self._total: Counter[str] = Counter()

    def in_other_runs(self, file: Counter[str]) -> Counter[str]:
        """How often each of a file's rows occurs in runs other than the file's own."""
        if self._is_copy(file):
            return Counter()
        counts = Counter({content: self._total[content] for content in file})
        for checkpoint in self._checkpoints(file):
            counts.subtract(checkpoint)
        return counts

    def add(self, file: Counter[str]) -> None:
        if self._is_copy(file):
            return
        for checkpoint in self._checkpoints(file):
            self._runs.remove(checkpoint)
            self._total.subtract(checkpoint)
        self._runs.append(file)
        self._total.update(file)

    def _is_copy(self, file: Counter[str]) -> bool:
        return any(file <= run for run in self._related(file))

    def _checkpoints(self, file: Counter[str]) -> list[Counter[str]]:
        return [run for run in self._related(file) if run <= file]

    def _related(self, file: Counter[str]) -> list[Counter[str]]:
        """Most files share no row with any other, and need no comparing."""
        return [] if self._total.keys().isdisjoint(file) else self._runs
