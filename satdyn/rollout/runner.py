"""Send the requests that a study lacks, for rollouts, labels and verdicts alike."""

import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from dataclasses import dataclass
from typing import TypeVar

from satdyn.backends.choose import BackendSettings
from satdyn.errors import UserError
from satdyn.rollout import context
from satdyn.rollout.budget import TokenBudget
from satdyn.rollout.drive import Job, drive, probe
from satdyn.rollout.plan import Shard
from satdyn.rollout.revisions import known_revision, pin_revision
from satdyn.rollout.screening import Screening
from satdyn.rollout.tally import Tally
from satdyn.settings import Message, Model
from satdyn.study import old_keys
from satdyn.study.index import Index
from satdyn.study.records import Setup
from satdyn.study.store import Store, Writer


class Work(ABC):
    """The requests of one kind that a study lacks for one model, and how to store the replies."""

    # What the replies are called in messages, in the plural.
    noun: str
    n_missing: int
    writer: Writer
    # True for rollouts. Labels and verdicts are short, and only their answer is read.
    makes_traces: bool = False
    # True where a request may carry a prefix, which not every server can continue.
    continues: bool = False

    @abstractmethod
    def announce(self) -> None:
        """Print how much is missing."""

    @abstractmethod
    def jobs(self) -> Iterator[Job]:
        """One for each missing reply, made only when it is drawn."""

    def example(self) -> list[Message]:
        """The messages that a dry run shows."""
        return next((job.request.messages for job in self.jobs()), [])

    def stored(self) -> list[str]:
        """The ids of the planned rollouts that the study has."""
        return []

    def start(self, writer: Writer, made_with: dict[str, str]) -> None:
        """Called once the model has loaded, before the first job."""
        self.writer = writer

    def flush(self) -> None:
        """Store any replies that were held back."""
        return

    def following(self) -> "Work | None":
        """Once every reply is stored: the work that they call for, on the same loaded model."""
        return None


AnyWork = TypeVar("AnyWork", bound=Work)


@dataclass(frozen=True)
class Runner:
    store: Store
    index: Index
    backend: BackendSettings
    shard: Shard
    dry_run: bool
    budget: TokenBudget

    def known_setup(self, setup: Setup) -> Setup:
        """The setup as identities record it, as far as is known without asking a hub."""
        model = known_revision(self.index, setup.model, self.backend)
        return old_keys.as_stored(self.index, setup.model_copy(update={"model": model}))

    def served_setup(self, setup: Setup) -> Setup:
        """The setup with a server's context, where that is below the model's or the only one known.

        A dry run, or one whose server is away, goes by the context that the study last saw.
        """
        if not self.backend.is_server:
            return context.as_begun_on_a_server(self.index, setup)
        served = context.last_served_context(self.index, setup)
        if not self.dry_run:
            server = self.backend.open(setup.model)
            try:
                probe(server)
            except UserError:
                if served is None:
                    raise
            else:
                served = context.served_context(self.store, self.index, setup, server)
        return context.within(setup, served)

    def pin_revision(self, model: Model) -> tuple[Model, Model]:
        return pin_revision(self.store, self.index, model, self.backend)

    def run(self, setup: Setup, plan: Callable[[Setup], AnyWork]) -> AnyWork:
        """Do all the work that `plan` finds missing, or raise. Returns the work that was planned.

        No hub is asked and no model is loaded unless something is missing.
        """
        known = self.known_setup(setup)
        work = plan(known)
        if work.n_missing and work.makes_traces and (served := self.served_setup(known)) != known:
            setup, known = context.within(setup, served.model.context), served
            work = plan(known)
        work.announce()
        if self.dry_run and (messages := work.example()):
            self._show_request(known, messages)
        sys.stdout.flush()
        if self.dry_run or not work.n_missing:
            return work
        self.backend.check(setup.model)
        recorded, to_load = self.pin_revision(setup.model)
        if recorded != known.model:
            work = plan(setup.model_copy(update={"model": recorded}))
        if work.n_missing:
            self._send(work, to_load, setup.sampling.max_tokens)
        else:
            print(f"The study has them already, under the revision {recorded.revision}.")
        return work

    def _send(self, work: Work, model: Model, max_tokens: int | None) -> None:
        backend, budget = self.backend.open(model), self.budget
        budget.expect(max_tokens)
        stored = work.stored()
        first = self.index.rollout(stored[0]) if stored else None
        screening = Screening(model, len(stored), first, not work.makes_traces)

        def rounds(work: Work | None, writer: Writer) -> Generator[Tally, None, None]:
            while work is not None and work.n_missing:
                work.start(writer, backend.made_with())
                jobs = map(screening.screen, work.jobs())
                with Tally(jobs, work.n_missing, model.name, budget, backend) as tally:
                    try:
                        yield tally
                    finally:
                        screening.flush()
                        work.flush()
                screening.conclude()
                tally.conclude(work.noun)
                if (work := work.following()) is not None:
                    work.announce()
                    sys.stdout.flush()

        with self.store.writer() as writer, closing(rounds(work, writer)) as each:
            drive(backend, each, continues=work.continues, charge=budget.charge)

    def _show_request(self, setup: Setup, messages: list[Message]) -> None:
        settings = (f"{key}={value}" for key, value in setup.variant().items() if value is not None)
        print(f"Backend {self.backend.name}; {', '.join(settings)}")
        for message in messages:
            print(f"\n--- {message['role']} ---\n{message['content']}\n")
