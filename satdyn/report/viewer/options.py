"""The `viewer.*` keys: which traces the report embeds."""

from typing import Annotated

from pydantic import BeforeValidator, Field

from satdyn.settings import Frozen
from satdyn.tasks.contract import Outcome


def _as_names(value: object) -> tuple[str, ...]:
    """One value or a list of them, as text, since a level such as 3 arrives as a number."""
    if value is None:
        return ()
    return tuple(map(str, value)) if isinstance(value, list | tuple) else (str(value),)


Names = Annotated[tuple[str, ...], BeforeValidator(_as_names)]


class ViewerOptions(Frozen):
    # The sample ends at whichever comes first: this many traces, or a page of this size.
    traces: int = Field(default=3000, ge=0)
    megabytes: float = Field(default=18, gt=0, allow_inf_nan=False)
    # A longer trace is shown by its start and its end.
    trace_chars: int = Field(default=200_000, ge=1000)
    # The backtrack score from which a segment is marked as an event.
    threshold: int = Field(default=50, ge=1, le=100)
    # Each of these that is not empty narrows what is sampled.
    task: Names = ()
    model: Names = ()
    level: Names = ()
    condition: Names = ()
    outcome: Annotated[tuple[Outcome, ...], BeforeValidator(_as_names)] = ()
    # Rollouts to embed whatever the sample, by rollout_id or source_id.
    ids: Names = ()
    # Embed text even of a family whose questions may not be republished.
    confidential: bool = False

    def aims(self) -> dict[str, tuple[str, ...]]:
        keys = ("task", "model", "level", "condition", "outcome")
        return {key: getattr(self, key) for key in keys if getattr(self, key)}
