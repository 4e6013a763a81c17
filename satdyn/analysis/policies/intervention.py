"""What each arm's reruns correct and what they break (The Tell-Tale Trace, table 2)."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from satdyn import stats
from satdyn.analysis import frames, requirements
from satdyn.analysis.contract import Corpus, Findings, Gap, Options
from satdyn.analysis.frames import Row
from satdyn.analysis.outcomes import OUTCOMES
from satdyn.analysis.policies.cases import CORRECT, ORIGINAL, first_reruns, pair
from satdyn.tasks.contract import Origin

_COLUMNS = (
    *("model", "arm", "versus", "n", "accuracy", "accuracy_low", "accuracy_high"),
    *("accuracy_before", "n_wrong_sat", "corrected", "corrected_low", "corrected_high"),
    *("n_paired", "both", "only_arm", "only_versus", "neither", "gain", "low", "high"),
    *("problems_won", "problems_lost", "p", "n_right_sat", "broken", "broken_low", "broken_high"),
    *("flipped", "flipped_low", "separation", "separation_low", "separation_high"),
    *("n_cases", "cases_right", "n_missing", "tokens_per_case", "bootstrap_low", "bootstrap_high"),
)
_OUTCOME_COLUMNS = ("model", "arm", "label", "outcome_before", "n", *OUTCOMES)
_SHIFT_COLUMNS = (
    *("model", "arm", "role", "n", "n_left_out", "before", "after", "shift", "low", "high"),
)


def analyse(corpus: Corpus, options: Options) -> Findings:
    cases = pair(corpus)
    rows = [
        row
        for key, of_model in frames.cells(cases, "model", "monitor")
        for row in _arms(key["model"], of_model, options.seed)
    ]
    result = frames.table(rows, _COLUMNS)
    paired_outcomes = (
        key | {"n": len(cell)} | cell[list(OUTCOMES)].sum().to_dict()
        for key, cell in frames.cells(cases, "model", "arm", "label", "outcome_before")
    )
    return Findings(
        results={
            "intervention": result,
            "intervention_outcomes": frames.table(paired_outcomes, _OUTCOME_COLUMNS),
            "role_shifts": frames.table(_role_shifts(corpus, cases), _SHIFT_COLUMNS),
        },
        gaps=list(_gaps(corpus, result)),
    )


def _arms(model: str, cases: pd.DataFrame, seed: int) -> Iterator[Row]:
    arms = {key["arm"]: rows.set_index("parent_id") for key, rows in frames.cells(cases, "arm")}
    n_parents = cases["parent_id"].nunique()
    for arm, rows in arms.items():
        row = {"model": model, "arm": arm, "n_missing": n_parents - len(rows)} | _effects(rows)
        wrong = rows[rows["to_correct"]]
        others = {name: other[CORRECT] for name, other in arms.items() if name != arm}
        for versus, theirs in (others | {ORIGINAL: pd.Series(0.0, wrong.index)}).items():
            # One stream for both directions, so that A over B mirrors B over A exactly.
            rng = stats.rng_for(seed, "intervention", model, sorted([arm, versus]))
            yield row | {"versus": versus} | _gain(wrong, theirs, rng, versus == ORIGINAL)


def _effects(cases: pd.DataFrame) -> Row:
    """An arm's own figures, on all the cases that it has."""
    counted, wrong, right = (cases[cases[kind]] for kind in ("counted", "to_correct", "to_keep"))
    accuracy = stats.share(counted[CORRECT], counted["group"])
    corrected = stats.share(wrong[CORRECT], wrong["group"])
    broken = stats.share(1 - right[CORRECT], right["group"])
    row = {
        "n": len(counted),
        **accuracy.prefixed("accuracy"),
        "accuracy_before": (counted["outcome_before"] == CORRECT).mean(),
        "n_wrong_sat": len(wrong),
        "n_right_sat": len(right),
        # These two are counts, and their intervals are of shares.
        **corrected.prefixed("corrected") | {"corrected": wrong[CORRECT].sum(min_count=1)},
        **broken.prefixed("broken") | {"broken": (1 - right[CORRECT]).sum(min_count=1)},
        "n_cases": len(cases),
        "cases_right": cases[CORRECT].sum(),
        "tokens_per_case": cases["tokens"].mean(skipna=False),
    }
    if right["claims_unsolvable"].notna().any():
        flipped = stats.share(right["claims_unsolvable"], right["group"])
        row |= {"flipped": right["claims_unsolvable"].sum(), "flipped_low": flipped.low}
        # It is 0 for an arm that only pushes answers toward "unsolvable", however hard.
        row |= stats.share_difference(corrected, flipped).prefixed("separation")
    return row


def _gain(
    wrong: pd.DataFrame, versus: pd.Series, rng: np.random.Generator, parents: bool = False
) -> Row:
    """The mean of (corrected by this arm − by the other), on the wrong cases that both have.

    `p` is the exact two-sided sign test on each problem's net gain: McNemar's test where a
    problem has one case.
    """
    shared = wrong[wrong.index.isin(versus.index)]
    if shared.empty:
        return {"n_paired": 0}
    ours, theirs = shared[CORRECT], versus[shared.index]
    # The `parents` are all wrong, so nothing can be lost against them.
    limits = stats.SHARE if parents else stats.DIFFERENCE_OF_SHARES
    gain = stats.mean_interval(ours - theirs, shared["group"], limits)
    papers = stats.bootstrap_mean(ours - theirs, shared["group"], rng)
    # Averaged reruns that cancel must be a tie, and not a rounding error's win.
    net = (ours - theirs).groupby(shared["group"]).sum().round(9)
    won, lost = int((net > 0).sum()), int((net < 0).sum())
    return {
        "n_paired": len(shared),
        "both": (ours * theirs).sum(),
        "only_arm": (ours * (1 - theirs)).sum(),
        "only_versus": ((1 - ours) * theirs).sum(),
        "neither": ((1 - ours) * (1 - theirs)).sum(),
        **gain.named("gain"),
        "bootstrap_low": papers.low,
        "bootstrap_high": papers.high,
        "problems_won": won,
        "problems_lost": lost,
        "p": stats.sign_test(won, lost),
    }


def _role_shifts(corpus: Corpus, cases: pd.DataFrame) -> Iterator[Row]:
    """Each fine role's density in a rerun minus that in its wrong parent."""
    if corpus.tagger is None:
        return
    columns = {role: f"fine_density_{role}" for role in corpus.tagger.roles}
    densities = list(columns.values())
    parents = corpus.rollouts[corpus.rollouts["has_dynamics"]].set_index("rollout_id")[densities]
    reruns = first_reruns(corpus)
    usable = reruns[reruns["has_dynamics"] & reruns["parent_id"].isin(parents.index)]
    rerun_densities = usable.groupby(["parent_id", "arm"])[densities].mean()
    for key, wrong in frames.cells(cases[cases["to_correct"]], "model", "arm"):
        after = wrong.join(rerun_densities, on=["parent_id", "arm"], how="inner")
        before = parents.loc[after["parent_id"]].set_axis(after.index)
        for role, column in columns.items():
            shift = stats.mean_interval(after[column] - before[column], after["group"])
            yield key | {
                "role": role,
                "n": len(after),
                "n_left_out": len(wrong) - len(after),
                "before": before[column].mean(),
                "after": after[column].mean(),
                **shift.named("shift"),
            }


def _gaps(corpus: Corpus, result: pd.DataFrame) -> Iterator[Gap]:
    n_reruns = len(corpus.of_origin(Origin.RERUN))
    if unpaired := n_reruns - len(first_reruns(corpus)):
        lacks = f"an original rollout as the parent of {unpaired:,} of the reruns, now left out"
        yield Gap("intervention", None, lacks, "Give each rerun an original's id as parent_id.")
    if not n_reruns and corpus.family.arms:
        yield Gap("intervention", None, "reruns", "Run `python -m satdyn.intervene model=MODEL`.")

    wrong, right = ("wrong_sat", "right_sat") if corpus.family.decision else ("wrong", "right")
    for model, arms in result[result["versus"] == ORIGINAL].groupby("model", sort=False):
        short = arms[arms["n_missing"] > 0]
        if len(short):
            counts = ", ".join(f"{row.n_missing:,} under {row.arm}" for row in short.itertuples())
            lacks = f"reruns of cases that another arm has ({counts})"
            remedy = f"Run {_command(model)} with the same triggers."
            yield Gap("intervention", model, lacks, remedy)
        for column, trigger, lacks in (
            ("n_wrong_sat", wrong, f"reruns of {wrong} answers, to measure a gain"),
            ("n_right_sat", right, f"reruns of {right} answers, to measure harm"),
        ):
            if not arms[column].any():
                command = _command(model, f"trigger={trigger}")
                yield Gap("intervention", model, lacks, f"Run {command} once it has some.")


def _command(model: str, keys: str = "") -> str:
    """A model's label in the tables need not be the name of its config."""
    command = f"python -m satdyn.intervene model=MODEL {requirements.select(model)} {keys}"
    return f"`{command.strip()}`"
