"""A template while it is being read."""

from collections.abc import Iterable

from satdyn.tasks.sat.steps.parsing.acts import Act, Evaluate, Give, How, Link, Refer
from satdyn.tasks.sat.steps.parsing.words import Word, words_of
from satdyn.tasks.sat.text.pieces import Piece

ELSEWHERE = Refer(())
# The assignments in a sentence that are kept as reasons. A limit keeps the time linear.
_MAX_REASONS = 200


class Draft:
    def __init__(self, shape: str, pieces: tuple[Piece, ...], apart: frozenset[int]) -> None:
        self.shape, self.pieces = shape, pieces
        # Blanks are all of one variable. These pieces are really of another than the next is.
        self.apart = apart
        self.words, self.names = words_of(shape)
        self.acts: list[Act] = []
        # Words before this offset have been read as part of an earlier one.
        self.read_to = 0
        self.understood = True

        self.asks = "?" in shape[-3:]
        # What follows is only planned or wondered about; the values are only supposed.
        self.hedged = self.supposes = self.asks
        # It offers alternatives; it repeats what was derived earlier.
        self.offers = "either" in self.names
        self.recalls = False

        # How the next value is come by, and the values so far.
        self.how = How.STATED
        self.given: list[Give] = []
        self.chose = False
        # The place among the acts of the value that was just drawn from a clause.
        self.drawn_at: int | None = None
        # The piece that last named a variable.
        self.variable: int | None = None

        # Whether it has spoken of a clause. `plural` is as in `Evaluate`.
        self.has_subject = False
        self.plural: bool | None = False
        # The last word on the clauses under discussion, which waits for its reasons.
        self.verdict: bool | None = None
        self.link = Link.BESIDE
        # How many values came before "satisfied by", and so are not its reasons.
        self.n_before = 0
        # The verb that still needs its clauses, as in "satisfies ...".
        self.verb: str | None = None
        self.is_purpose = False
        # What must wait for the values in the rest of the sentence.
        self.last_acts: list[Act] = []

    def text(self, word: Word) -> str:
        return self.shape[word.start : word.end]

    def lead(self, word: Word) -> str:
        return self.shape[max(0, word.start - 24) : word.start]

    def follows(self, word: Word, *texts: str) -> bool:
        return self.shape.endswith(texts, 0, word.start)

    def precedes(self, word: Word, *texts: str) -> bool:
        return self.shape.startswith(texts, word.end)

    def count(self, given: Iterable[Give]) -> int:
        return sum(len(self.pieces[give.piece].literals) for give in given)

    def conclude(self) -> None:
        """Give the verdict that waits, now that its reasons have been read."""
        verdict, self.verdict = self.verdict, None
        if verdict is None or self.verb or (self.is_purpose and not self.chose):
            return
        first = self.n_before if self.n_before < len(self.given) else 0
        reasons = tuple(self.given[max(first, len(self.given) - _MAX_REASONS) :])
        link, self.n_before = self.link, 0
        if link is Link.REASON and not reasons:
            link = Link.BESIDE
        elif link is Link.BESIDE and self.count(reasons) == 1 and not self.names & {"beside", "E"}:
            # "C2: x1 = true → satisfied".
            link = Link.IMPLIED
        self.acts.append(Evaluate(verdict, reasons, link, self.plural))
