"""The analysis with which a command that adds to a study ends."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from satdyn.study.runs.queue import dequeue
from satdyn.study.store import Store
from satdyn.workflows.config import AppendConfig, StudyConfig

if TYPE_CHECKING:
    from satdyn.workflows.analyze import Analysis

_STORED_FIRST = ("tagger", "features", "markers", "false_alarm", "seed")


def analyze_now(config: StudyConfig) -> Analysis:
    # Imported here so that a dry run does not wait for pandas.
    from satdyn.workflows.analyze import analyze

    return analyze(config)


def then_analyze(work: Callable[[Any], None]) -> Callable[..., Analysis | None]:
    """Make a command end in the analysis that its config asks for, and return that.

    A sweep passes an `analyze` that only takes note, and analyses once at its end.
    """

    def command(
        config: AppendConfig, analyze: Callable[[StudyConfig], Analysis | None] = analyze_now
    ) -> Analysis | None:
        if not config.ends_in_analysis():
            work(config)
            dequeue(config.study, config.job())
            return None
        # The work stores what was chosen, and the study may have newer choices by its end. Only
        # an analysis can tell whether a scorer exists, so that is left to it.
        closing = config.model_copy(update=dict.fromkeys(_STORED_FIRST))
        store = Store(config.study)
        before = set(store.files())
        try:
            work(config.model_copy(update={"scorer": None}))
        except Exception:
            # A command that failed part-way still has results to show.
            if _has_rollouts(store, set(store.files()) - before):
                analyze(closing)
            raise
        dequeue(config.study, config.job())
        return analyze(closing)

    command.__name__, command.__doc__ = work.__name__, work.__doc__
    return command


def _has_rollouts(store: Store, files: set[Path]) -> bool:
    return any(record.kind == "rollout" for record, _ in store.scan([], files))
