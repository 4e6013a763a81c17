"""Find out whether a chat template obeys the model's settings."""

import logging
from importlib.resources import files

from satdyn.errors import UserError
from satdyn.settings import Message, Model

log = logging.getLogger(__name__)

_MARK = "A system prompt that must show."
# To be rendered, and never sent to the model.
PROBE: list[Message] = [{"role": "system", "content": _MARK}, {"role": "user", "content": "Hello"}]


def check_system_prompt(model: Model, rendered_probe: str) -> None:
    """Refuse a system prompt that would make a new variant out of the same text."""
    if model.system_prompt is None or _MARK in rendered_probe:
        return
    if model.system_prompt not in _built_in_system_prompts():
        raise UserError(
            f"The chat template of {model.id} drops the system prompt, so model.system_prompt "
            "would change nothing. Leave it out, or put its text in a template for conditions=."
        )
    log.warning(f"The chat template of {model.id} uses its own system prompt in place of ours.")


def _built_in_system_prompts() -> list[str | None]:
    """These only stand in for a prompt that the template may hold itself."""
    import yaml

    configs = (files("satdyn.conf") / "model").iterdir()
    return [yaml.safe_load(file.read_bytes())["model"].get("system_prompt") for file in configs]
