"""Which models' answers or traces satdyn could not read, and the notices that say so."""

from collections.abc import Callable, Iterator

import pandas as pd

from satdyn.study.notices import Notice
from satdyn.study.parsing import OpenTrace
from satdyn.tasks.contract import Family, Origin, Outcome

# With a greater share of its rollouts unread, a model's results say more about us than about it.
MAX_UNREAD = 0.2
_N_EXAMPLES = 3
# Each is read from the raw files again, so the search for different examples is short.
_MAX_OPENED = 12
_EXAMPLE_CHARS = 80

Opener = Callable[[str], OpenTrace]


def unread_models(rollouts: pd.DataFrame) -> set[str]:
    """Of one task's models, those with too many format failures among their finished rollouts."""
    return {model for model, _, _ in _unread(rollouts)}


def untagged_models(rollouts: pd.DataFrame) -> set[str]:
    """Of one task's models, those with too many traces that the role rules cannot read."""
    return {model for model, _, _ in _untagged(rollouts)}


def notices(rollouts: pd.DataFrame, family: Family, open_trace: Opener) -> list[Notice]:
    """`unreadable` and `untagged`, for one task's rows."""
    return [
        *(_unreadable_notice(*found, family, open_trace) for found in _unread(rollouts)),
        *(_untagged_notice(*found, family, open_trace) for found in _untagged(rollouts)),
    ]


def _unread(rollouts: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame, int]]:
    outcome = rollouts["outcome"]
    return _too_many(rollouts, outcome == Outcome.FORMAT, outcome != Outcome.TRUNCATED)


def _untagged(rollouts: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame, int]]:
    if "untagged" not in rollouts:
        return iter(())
    return _too_many(rollouts, rollouts["untagged"].notna(), rollouts["has_dynamics"])


def _too_many(
    rollouts: pd.DataFrame, is_unread: pd.Series, counts: pd.Series
) -> Iterator[tuple[str, pd.DataFrame, int]]:
    """Each model that is past the limit, its unread rows, and how many rows it has that count."""
    counts = counts & (rollouts["origin"] == Origin.ORIGINAL)
    totals = rollouts.loc[counts, "model"].value_counts()
    for model, rows in rollouts[counts & is_unread].groupby("model", observed=True):
        if len(rows) > MAX_UNREAD * totals[model]:
            yield str(model), rows, int(totals[model])


def _unreadable_notice(
    model: str, rows: pd.DataFrame, total: int, family: Family, open_trace: Opener
) -> Notice:
    task = rows["task"].iloc[0]
    cause, of_cause = _commonest(rows, "detail")
    traces = [open_trace(key) for key in of_cause["rollout_id"][:_MAX_OPENED]]
    parts = [
        f"The answers of {len(rows):,} of {total:,} finished rollouts of {model} on {task} "
        f"({len(rows) / total:.0%}) could not be graded. They count as not correct, so its "
        f"accuracy may be far too low. The commonest cause is {cause} ({len(of_cause):,}).",
        family.format_failures.get(cause),
        _general_remedy(traces[0]),
        _examples("Endings", [_end(trace.parts.answer) for trace in traces], family),
    ]
    return Notice("unreadable", model, " ".join(filter(None, parts)), task)


def _general_remedy(trace: OpenTrace) -> str | None:
    is_ingested, has_claim = trace.rollout.setup is None, trace.grade.claim is not None
    if trace.grade.appeal is not None:
        return "A judge can settle them: python -m satdyn.annotate judge=true model=NAME."
    if is_ingested:
        held, key = ("grade", "correct") if has_claim else ("answer", "claim")
        return f"If your file has each {held} in a column, ingest it with columns.{key}=COLUMN."
    if has_claim:
        return None
    return "A prompt that shows the form of the answer may help: task.templates=FOLDER."


def _untagged_notice(
    model: str, rows: pd.DataFrame, total: int, family: Family, open_trace: Opener
) -> Notice:
    task = rows["task"].iloc[0]
    cause, of_cause = _commonest(rows, "untagged")
    lacks = (open_trace(key).lack for key in of_cause["rollout_id"][:_MAX_OPENED])
    parts = [
        f"The role rules cannot read {len(rows):,} of {total:,} traces of {model} on {task} "
        f"({len(rows) / total:.0%}), so trust no result of it that rests on sentence roles. "
        f"Most often ({len(of_cause):,}), too few sentences have {cause}. Write rules for these "
        "traces, check them with score_tagger, and analyze with tagger=FILE.",
        _examples("Sentences", [_end(lack.sentence) for lack in lacks if lack], family),
    ]
    return Notice("untagged", model, " ".join(filter(None, parts)), task)


def _commonest(rows: pd.DataFrame, column: str) -> tuple[str, pd.DataFrame]:
    value = rows[column].mode().iloc[0]
    return value, rows[rows[column] == value]


def _examples(heading: str, texts: list[str], family: Family) -> str | None:
    if family.confidential:
        return None
    # repr keeps a model's control characters away from the terminal.
    return f"{heading}: {', '.join(map(repr, list(dict.fromkeys(texts))[:_N_EXAMPLES]))}."


def _end(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= _EXAMPLE_CHARS else f"…{text[-_EXAMPLE_CHARS:]}"
