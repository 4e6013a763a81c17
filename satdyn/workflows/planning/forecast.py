"""What a dry run says where the study holds a pilot: cost, power, and data for the analyses."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

import pandas as pd

from satdyn import stats
from satdyn.analysis.comparisons import ALL
from satdyn.analysis.planning import cost
from satdyn.analysis.planning.cells import stand_in
from satdyn.analysis.planning.needs import chances
from satdyn.analysis.planning.power import least_differences
from satdyn.backends.contract import CHARS_PER_TOKEN
from satdyn.report import wording
from satdyn.rollout.plan import RolloutSpec
from satdyn.rollout.rollouts import Rollouts
from satdyn.study.index import Index
from satdyn.study.parsing import Reader
from satdyn.study.records import Plan, Rollout, task_of
from satdyn.tasks.contract import Family, Origin
from satdyn.workflows.planning.pilot import Row, asked, graded

# Past this many rollouts of a level, no further problem of it is graded, so a dry run stays short.
_MOST_GRADED = 500


def print_forecast(index: Index, family: Family, work: Rollouts) -> None:
    variant, reader = work.setup.variant(), Reader(index.parse_settings)
    plans = [
        plan
        for plan in index.plans
        if (plan.task, plan.origin, plan.setup.variant()) == (family.name, Origin.ORIGINAL, variant)
    ]
    stored = pd.DataFrame(_stored(index, reader, plans, work.planned.values()))
    if stored.empty:
        print("No forecast: the model has no rollouts of this task under these very settings.")
        return
    planned = pd.DataFrame(
        asked(spec.problem, spec.condition) | {"rollout_id": key}
        for key, spec in work.planned.items()
    )
    lines = list(_cost(stored, planned[planned["rollout_id"].isin(work.missing)], work))
    if work.is_whole_run and work.monitor is None:
        lines.append(_power(stored.dropna(subset="outcome"), planned))
        rollouts = pd.concat([stored, planned]).drop_duplicates("rollout_id")
        has_roles = reader.tagger(task_of(family)) is not None
        lines += _needs(rollouts, family, has_roles, index.parse_settings.seed)
    lines += _cautions(stored, planned)
    if any(key not in index.places for plan in plans for key in plan.ids):
        lines.append(
            "Note: a run is unfinished, and short traces finish first. Expect more tokens."
        )
    if lines:
        print(f"Forecast, from {wording.count(len(stored), 'stored rollout')} of this model:")
        print("\n".join(f"  {line}" for line in lines))


def _stored(
    index: Index, reader: Reader, plans: list[Plan], specs: Iterable[RolloutSpec]
) -> Iterator[Row]:
    """The plans' rollouts, but for those whose problems were drawn under other settings."""
    settings = {key: value for spec in specs for key, value in spec.task.variant.items()}
    starts = defaultdict(list)
    for plan in plans:
        starts[plan.run_id].append(plan.time)
    n_graded: Counter[str] = Counter()
    graded_problems = set()
    for key in dict.fromkeys(key for plan in plans for key in plan.ids if key in index.places):
        rollout = index.rollout(key)
        differs = any(settings.get(name, x) != x for name, x in rollout.task.variant.items())
        if differs or index.corrected.get(key, rollout.problem) is None:
            continue
        row = asked(rollout.problem, rollout.condition) | _tokens(rollout)
        if n_graded[row["stratum"]] < _MOST_GRADED or row["problem_id"] in graded_problems:
            row |= graded(index, reader, [rollout])[0]
            n_graded[row["stratum"]] += 1
            graded_problems.add(row["problem_id"])
        # A run stores its plans just before it sends their rollouts.
        earlier = (time for time in starts[index.places[key].run_id] if time < rollout.time)
        start = max(earlier, default=float("nan"))
        yield row | {"rollout_id": key, "batch": start, "seconds": rollout.time - start}


def _tokens(rollout: Rollout) -> Row:
    sent = sum(len(message["content"]) for message in rollout.messages)
    received = len(rollout.response) + len(rollout.reasoning or "")
    return {
        "n_tokens": rollout.n_tokens or received / CHARS_PER_TOKEN,
        "n_prompt_tokens": rollout.n_prompt_tokens or sent / CHARS_PER_TOKEN,
        "counted": rollout.n_tokens is not None,
    }


def _cost(stored: pd.DataFrame, missing: pd.DataFrame, work: Rollouts) -> Iterator[str]:
    if missing.empty:
        return
    tokens, prompts = (
        cost.total(stored, missing, name) for name in ("n_tokens", "n_prompt_tokens")
    )
    interval = (
        f" ({_round(tokens.low)} to {_round(tokens.high)})" if tokens.high > tokens.low else ""
    )
    yield (
        f"Tokens: about {_round(tokens.value)}{interval} of output and {_round(prompts.value)} of "
        f"prompts, for {wording.count(len(missing), 'missing rollout')}"
        f"{' if the monitor changes none' if work.monitor else ''}."
    )
    if (pace := cost.tokens_per_second(stored)) > 0:
        yield (
            f"Time: about {_duration(tokens.value / pace)} at the pilot's {_round(pace)} tokens/s, "
            "once the model has loaded. A larger batch may be faster."
        )


def _power(pilot: pd.DataFrame, planned: pd.DataFrame) -> str:
    least = least_differences(pilot, planned)
    if pd.isna(least[ALL]):
        return "Power: so few problems would show no difference in accuracy. Raise problems=."
    sizes = [
        f"{'none' if pd.isna(delta) else f'{100 * delta:.1f} points'} on {label} problems"
        for label, delta in least.items()
    ]
    sides = (
        "two conditions" if planned["condition"].nunique() > 1 else "this and a second condition"
    )
    return (
        f"Power: the least difference in accuracy between {sides} that would show "
        f"{stats.POWER:.0%} of the time is {wording.listed(sizes, None)}."
    )


def _needs(rollouts: pd.DataFrame, family: Family, has_roles: bool, seed: int) -> Iterator[str]:
    yield "Will each analysis have its data?"
    for need, chance in chances(rollouts, family, has_roles, seed):
        answer = "yes" if chance >= 0.95 else "no" if chance <= 0.05 else f"{chance:.0%} likely"
        yield f"  {need.result:16} {answer}" + ("" if answer == "yes" else f": {need.minimum}")


def _cautions(stored: pd.DataFrame, planned: pd.DataFrame) -> Iterator[str]:
    piloted = set(stored["stratum"])
    if lacking := wording.in_order(set(planned["stratum"]) - piloted):
        taken = (f"{wording.level(stand_in(x, piloted))} for {wording.level(x)}" for x in lacking)
        yield (
            f"Note: for want of a pilot, this uses {wording.listed(taken)}. A harder level has "
            "longer traces and more wrong ones."
        )
    for column in ("label", "condition"):
        if lacking := wording.in_order(set(planned[column].dropna()) - set(stored[column])):
            yield f"Note: the pilot lacks {wording.listed(lacking)}, so other {column}s stand in."
    if not stored["counted"].all():
        yield f"Note: where the server counted no tokens, {CHARS_PER_TOKEN} characters make one."


def _round(n: float) -> str:
    """To three digits: 1,230,000."""
    return f"{float(f'{n:.3g}'):,.0f}"


def _duration(seconds: float) -> str:
    hours = f"{float(f'{seconds / 3600:.2g}'):,g} hours"
    if seconds >= 3600:
        return hours
    small = f"{seconds / 60:.0f} min" if seconds >= 120 else f"{seconds:.0f} s"
    return f"{hours} ({small})" if seconds >= 36 else small
