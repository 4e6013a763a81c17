"""Put short questions about stored rollouts to a model: what labelling and judging share."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

from satdyn.backends.choose import BackendSettings
from satdyn.backends.contract import Request
from satdyn.hashing import seed_from
from satdyn.rollout.budget import TokenBudget, cost_of
from satdyn.rollout.drive import Reply, drive
from satdyn.rollout.progress import Progress
from satdyn.rollout.runner import known_revision, pinned, show_request
from satdyn.settings import Message, Model, Sampling
from satdyn.study.index import Index
from satdyn.study.records import Setup
from satdyn.study.store import Store

# Once this many replies are in, a user whose model cannot answer in form hears of it.
_EARLY_REPLIES = 100


class Question(NamedTuple):
    id: str
    messages: list[Message]
    # Stores the reply, and says whether it could be read.
    keep: Callable[[str], bool]


class Asker:
    """A model with its thinking off, and without a system prompt, which may ask for thinking."""

    def __init__(
        self,
        store: Store,
        index: Index,
        model: Model,
        sampling: Sampling,
        backend: BackendSettings,
        default_max_tokens: int,
    ) -> None:
        self._store, self._index, self._backend = store, index, backend
        self._model = model.model_copy(update={"thinking": False, "system_prompt": None})
        max_tokens = sampling.max_tokens or default_max_tokens
        self._sampling = sampling.model_copy(update={"max_tokens": max_tokens})
        self._recorded = self._to_load = known_revision(index, self._model, backend)

    def variant(self) -> dict[str, Any]:
        """The settings that decide a reply. `pin` may add the model's revision."""
        extra = self._backend.identity_settings()
        return Setup(model=self._recorded, sampling=self._sampling, extra=extra).variant()

    def pin(self) -> None:
        self._backend.check(self._model)
        self._recorded, self._to_load = pinned(self._store, self._index, self._model, self._backend)

    def show(self, question: Question) -> None:
        show_request(self._backend, self.variant(), question.messages)

    def ask(
        self,
        questions: Iterable[Question],
        total: int,
        seed: int,
        schema: dict[str, Any] | None = None,
    ) -> int:
        """Draws the questions lazily. Returns how many of the `total` got no reply."""
        budget = TokenBudget(self._backend.max_total_tokens, self._sampling.max_tokens)
        with Progress(total, self._model.name) as progress:
            tally = _Tally(budget, progress)

            def job(question: Question) -> _Job:
                own_seed = seed_from(seed, question.id)
                request = Request(
                    question.id, question.messages, self._sampling, own_seed, schema=schema
                )
                return _Job(request, question.keep, tally)

            jobs = budget.admit(map(job, questions))
            drive(self._backend.open(self._to_load), jobs, progress.begin)
        print(f"{tally.replies:,} replies stored, {tally.unreadable:,} of them unreadable.")
        for cause, count in tally.failures.most_common(5):
            print(f"  {count:,} failed: {cause}")
        if unsent := total - tally.replies - tally.failures.total():
            print(f"  {unsent:,} not sent: the run reached backend.max_total_tokens")
        return total - tally.replies


class _Tally:
    def __init__(self, budget: TokenBudget, progress: Progress) -> None:
        self._budget, self._progress = budget, progress
        self.replies = self.unreadable = 0
        self.failures: Counter[str] = Counter()

    def replied(self, request: Request, reply: Reply, readable: bool) -> None:
        self.replies += 1
        self.unreadable += not readable
        self._budget.settle(cost_of(request, reply))
        self._progress.advance(reply.finish.n_tokens or 0)
        if self.replies == _EARLY_REPLIES and self.unreadable > self.replies / 2:
            self._progress.say(
                f"{self.unreadable} of the first {self.replies} replies are unreadable. Consider "
                "a larger model, backend=vllm, or a higher sampling.max_tokens."
            )

    def failed(self, cause: str) -> None:
        self.failures[cause] += 1
        self._budget.settle(0)
        self._progress.advance(failed=True)


@dataclass(frozen=True, slots=True)
class _Job:
    request: Request
    keep: Callable[[str], bool]
    tally: _Tally

    def watcher(self) -> None:
        return None

    def done(self, reply: Reply) -> None:
        self.tally.replied(self.request, reply, self.keep(reply.response))

    def failed(self, cause: str) -> None:
        self.tally.failed(cause)
