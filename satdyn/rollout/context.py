"""A server's context decides where traces are cut, so it is part of their variant."""

from contextlib import suppress

from satdyn.backends import weights
from satdyn.backends.contract import CHARS_PER_TOKEN, Backend
from satdyn.errors import UserError
from satdyn.study.index import Index
from satdyn.study.records import Pin, Plan, Rollout, Setup
from satdyn.study.store import Store
from satdyn.traces.tokens import estimate_tokens


def last_served_context(index: Index, setup: Setup) -> int | None:
    pins = [pin for pin in index.pins if pin.model_id == setup.model.id and pin.revision is None]
    return pins[-1].context if pins else None


def served_context(store: Store, index: Index, setup: Setup, server: Backend) -> int | None:
    """The context of a connected server. The study remembers it for when the server is away."""
    last, context = last_served_context(index, setup), server.served_context
    if server.told_nothing:
        return last
    if context and within(setup, context) != setup and _goes_on(index, setup, context):
        return None
    if context != last:
        model = setup.model
        pin = Pin(model_id=model.id, asked=model.revision, revision=None, context=context)
        store.add([pin])
        index.pins.append(pin)
    return context


def as_begun_on_a_server(index: Index, setup: Setup) -> Setup:
    """For weights that we load: a server's variant, if it had their whole context."""
    served = within(setup, last_served_context(index, setup))
    if setup.model.context is None and _plans(index, served) and not _plans(index, setup):
        with suppress(UserError):
            if served.model.context == weights.config(setup.model).get("max_position_embeddings"):
                return served
    return setup


def within(setup: Setup, context: int | None) -> Setup:
    """The setup as if the user had given this context, where it is below the model's."""
    if context is None or context >= (setup.model.context or context + 1):
        return setup
    model = setup.model.model_copy(update={"context": context})
    return setup.model_copy(update={"model": model})


def _goes_on(index: Index, setup: Setup, context: int) -> bool:
    """Whether rollouts whose ids name no server's context were made under this one, or as if.

    They are those of format 1, and of a run that began in process or on a server that told none.
    """
    if _plans(index, within(setup, context)):
        return False
    ids = {key for plan in _plans(index, setup) for key in plan.ids if key in index.places}
    all_fit = bool(ids)
    for rollout in map(index.rollout, ids):
        theirs, is_sure = rollout.context()
        if theirs == context:
            return True
        all_fit = all_fit and not (theirs and is_sure) and _fits(rollout, setup, context)
    return all_fit


def _fits(rollout: Rollout, setup: Setup, context: int) -> bool:
    """Whether it would have ended as it did under this context."""
    estimated, wanted = estimate_tokens(rollout.messages), setup.sampling.max_tokens
    if wanted and estimated + wanted <= context:
        return True
    n_chars = len(rollout.response) + len(rollout.reasoning or "")
    used = (rollout.n_prompt_tokens or estimated) + (rollout.n_tokens or n_chars // CHARS_PER_TOKEN)
    was_cut = rollout.finish_reason == "length" and rollout.n_tokens != (wanted or -1)
    return context - 1 <= used <= context if was_cut else used <= context


def _plans(index: Index, setup: Setup) -> list[Plan]:
    return [plan for plan in index.plans if plan.setup.variant() == setup.variant()]
