"""The settings under which each model's rollouts were made."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from satdyn.analysis.contract import Corpus
from satdyn.report import wording
from satdyn.report.contract import Table
from satdyn.settings import Sampling

_OF_THE_MODEL = ("id", "revision", "quantization", "thinking", "context")
# At these values a setting does nothing.
_OFF = {"top_k": 0, "min_p": 0, "presence_penalty": 0, "repetition_penalty": 1}
_COMMIT = r"^([0-9a-f]{10})[0-9a-f]{30}$"
_UNKNOWN = "not recorded, as the traces were ingested"


def in_brief(corpora: Sequence[Corpus]) -> str:
    """The sampling settings, where all models that have any share them."""
    setups = [setup for corpus in corpora for setup in corpus.setups.values()]
    known = {_sampling(setup) for setup in setups if setup}
    if not known:
        return _UNKNOWN
    text = known.pop() if len(known) == 1 else "differs between models"
    return text if all(setups) else f"{text}; not recorded for ingested traces"


def table(corpora: Sequence[Corpus]) -> Table | None:
    """None where every model was ingested."""
    rows = [
        {"Task": corpus.task, "Model": model}
        | {key: str(setup[key]) for key in _given(setup, *Sampling.model_fields, *_OF_THE_MODEL)}
        for corpus in corpora
        for model in wording.in_order(corpus.setups)
        if (setup := corpus.setups[model])
    ]
    if not rows:
        return None
    frame = pd.DataFrame(rows).drop(columns=[] if len(corpora) > 1 else "Task")
    if "revision" in frame:
        frame["revision"] = frame["revision"].str.replace(_COMMIT, r"\1…", regex=True)
    caption = (
        "The settings of each model that was run here. One that is absent or has a dash was left "
        "to the engine or the host. The raw records also hold any system prompt and request body."
    )
    return Table(frame, caption)


def _sampling(setup: Mapping[str, Any]) -> str:
    keys = _given(setup, *Sampling.model_fields)
    given = (f"{key} {setup[key]}" for key in keys if setup[key] != _OFF.get(key))
    return ", ".join(given) or "left to the engine or the host"


def _given(setup: Mapping[str, Any], *keys: str) -> list[str]:
    return [key for key in keys if setup.get(key) is not None]
