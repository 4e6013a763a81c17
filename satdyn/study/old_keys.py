"""Runs of format 1 that had a key in `extra_body`. The same command without it finds them."""

import json
from typing import Any

from satdyn.credentials import drop_secrets
from satdyn.study.index import Index
from satdyn.study.records import Plan, Setup
from satdyn.study.store import Store


def as_stored(index: Index, setup: Setup) -> Setup:
    """The setup with the hidden key of the stored run that is otherwise the same, if any."""
    alike = [
        plan.setup for plan in index.plans if drop_secrets(plan.setup.variant()) == setup.variant()
    ]
    if not alike or any(each.extra == setup.extra for each in alike):
        return setup
    return setup.model_copy(update={"extra": alike[-1].extra})


def identity(store: Store, setup: Setup) -> dict[str, Any]:
    """`setup.variant()` as ids hash it, so with the key itself. It must never be shown."""
    if drop_secrets(setup.extra) != setup.extra:
        for plan, place in store.scan([], store.files()):
            if isinstance(plan, Plan) and plan.format == 1 and plan.setup.extra == setup.extra:
                with place.path.open("rb") as file:
                    file.seek(place.offset)
                    written: dict[str, Any] = json.loads(file.read(place.size))["setup"]["extra"]
                return setup.variant() | written
    return setup.variant()
