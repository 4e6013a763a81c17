"""A server's context decides where traces are cut, so it is part of their variant."""

from collections.abc import Iterator
from itertools import islice

from satdyn.backends.contract import Backend, RequestFailed
from satdyn.study.index import Index
from satdyn.study.records import Pin, Rollout, Setup
from satdyn.study.store import Store

_LOOKED_AT_PER_PLAN = 20


def last_served_context(index: Index, setup: Setup) -> int | None:
    pins = [pin for pin in index.pins if pin.model_id == setup.model.id and pin.revision is None]
    return pins[-1].context if pins else None


def served_context(store: Store, index: Index, setup: Setup, server: Backend) -> int | None:
    """The context of a connected server. The study remembers it for when the server is away."""
    last, context = last_served_context(index, setup), server.served_context
    if server.told_nothing:
        return last
    if within(setup, context) != setup and _continues_format_1(index, setup, server):
        return None
    if context != last:
        model = setup.model
        pin = Pin(model_id=model.id, asked=model.revision, revision=None, context=context)
        store.add([pin])
        index.pins.append(pin)
    return context


def within(setup: Setup, context: int | None) -> Setup:
    """The setup as if the user had given this context, where it is below the model's."""
    if context is None or context >= (setup.model.context or context + 1):
        return setup
    model = setup.model.model_copy(update={"context": context})
    return setup.model_copy(update={"model": model})


def _continues_format_1(index: Index, setup: Setup, server: Backend) -> bool:
    """Format 1 kept no server's context. Its runs go on while the server gives the same budget."""
    for rollout in _some_rollouts(index, setup):
        if rollout.made_with.get("backend") == "openai" and "context" not in rollout.made_with:
            try:
                return rollout.max_tokens == server.budget(rollout.messages, setup.sampling)
            except RequestFailed:
                return False
    return False


def _some_rollouts(index: Index, setup: Setup) -> Iterator[Rollout]:
    for plan in index.plans:
        if plan.setup.variant() == setup.variant():
            stored = (key for key in plan.ids if key in index.places)
            yield from map(index.rollout, islice(stored, _LOOKED_AT_PER_PLAN))
