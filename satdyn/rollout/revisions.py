"""Pin a model's revision at its first use, so that a study never mixes two sets of weights."""

from satdyn.backends.choose import BackendSettings
from satdyn.settings import Model
from satdyn.study.index import Index
from satdyn.study.records import Pin
from satdyn.study.store import Store


def known_revision(index: Index, model: Model, backend: BackendSettings) -> Model:
    """The model as identities record it, as far as is known without asking a hub."""
    if model.is_folder():
        # A folder cannot be pinned: other weights in it are another model.
        return _with_revision(model, backend.revision(model))
    return _with_revision(model, next((pin.revision for pin in _pins(index, model)), None))


def pin_revision(
    store: Store, index: Index, model: Model, backend: BackendSettings
) -> tuple[Model, Model]:
    """Returns the model as identities record it, and the model to load.

    The two differ where a server, which names no revision, was the first to run it.
    """
    if model.is_folder():
        return known_revision(index, model, backend), model
    if not any(pin.revision for pin in _pins(index, model)):
        pin = Pin(model_id=model.id, asked=model.revision, revision=backend.revision(model))
        if pin.revision or not _pins(index, model):
            store.add([pin])
            index.pins.append(pin)
    revisions = [pin.revision for pin in _pins(index, model)]
    first_named = next(filter(None, revisions), None)
    return _with_revision(model, revisions[0]), _with_revision(model, first_named)


def _pins(index: Index, model: Model) -> list[Pin]:
    """The model's pins, whether its revision is the one asked for or the one recorded."""
    pins = [pin for pin in index.pins if pin.model_id == model.id]
    asked = [pin for pin in pins if pin.asked == model.revision]
    return asked or [pin for pin in pins if model.revision and pin.revision == model.revision]


def _with_revision(model: Model, revision: str | None) -> Model:
    """A server names no revision, so there the configured one stays."""
    return model.model_copy(update={"revision": revision or model.revision})
