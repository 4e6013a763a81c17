"""The backend for a scripted server."""

from satdyn.backends.choose import backend_settings
from satdyn.settings import Model

KEY = "sk-test/0123456789"


def backend(server, model=None, **config):
    settings = backend_settings({"name": "openai", "base_url": server.url} | config)
    return settings.open(Model(**{"name": "m", "id": "m"} | (model or {})))


def in_turn(*replies):
    """A script that gives these replies, and then the last for ever."""
    queue = list(replies)
    return lambda body: queue.pop(0) if len(queue) > 1 else queue[0]
