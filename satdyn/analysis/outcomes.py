"""How often each model is right, and the levels at which it both succeeds and fails."""

import pandas as pd

from satdyn import stats
from satdyn.analysis import frames, requirements
from satdyn.analysis.contract import Corpus, Findings, Gap, Options
from satdyn.tasks.contract import Outcome

# The band of accuracy that The Tell-Tale Trace calls the capability frontier, ends included.
FRONTIER = (0.3, 0.9)
OUTCOMES = tuple(outcome.value for outcome in Outcome)
TALLY = ("n", "n_problems", *OUTCOMES, "wrong_sat", "cut", "accuracy", "low", "high")
# Servers count a few tokens more or fewer than they were allowed.
_NEARLY = 0.98
_FRONTIER_COLUMNS = (
    *("model", "level", "n", "n_problems", "cut", "accuracy", "low", "high"),
    *("accuracy_if_uncut", "regime", "settled"),
)


def analyse(corpus: Corpus, options: Options) -> Findings:
    by_cell = frames.cells(corpus.originals, "model", "stratum", "label", "condition")
    outcomes = frames.table(
        (key | tally(rows) for key, rows in by_cell),
        ("model", "level", "label", "condition", *TALLY),
    )
    placed = frontier(corpus)
    return Findings(
        results={"outcomes": outcomes, "frontier": placed}, gaps=_gaps(corpus, outcomes, placed)
    )


def tally(rollouts: pd.DataFrame) -> frames.Row:
    """The columns `TALLY`. Accuracy is over all rollouts, the cut and the unreadable too."""
    counts = rollouts["outcome"].value_counts()
    accuracy = stats.share(rollouts["outcome"] == Outcome.CORRECT.value, rollouts["group"])
    return {
        "n": len(rollouts),
        "n_problems": rollouts["problem_id"].nunique(),
        **{outcome: int(counts.get(outcome, 0)) for outcome in OUTCOMES},
        "wrong_sat": int(rollouts["wrong_sat"].sum()),
        "cut": int(rollouts["cut"].sum()),
        **accuracy.named("accuracy"),
    }


def limits_reached(corpus: Corpus) -> pd.Series:
    """For each original that a length limit cut, the setting that did; None where it is not known.

    A host may end a reply sooner than it was asked to, and an ingested model has no settings.
    """
    cut = corpus.originals[corpus.originals["cut"]]

    def reached(tokens: pd.Series, setting: str) -> pd.Series:
        limits = {model: setup.get(setting) for model, setup in corpus.setups.items()}
        return tokens >= _NEARLY * cut["model"].map(limits).astype(float)

    found = pd.Series(None, index=cut.index, dtype=object)
    found[reached(cut["n_tokens"] + cut["n_prompt_tokens"], "context")] = "model.context"
    found[reached(cut["n_tokens"], "max_tokens")] = "sampling.max_tokens"
    return found


def regime(accuracy: float) -> str:
    if accuracy < FRONTIER[0]:
        return "too_hard"
    return "too_easy" if accuracy > FRONTIER[1] else "frontier"


def frontier(corpus: Corpus) -> pd.DataFrame:
    """Each model and level's regime, from its accuracy on solvable problems in all conditions."""
    cells = frames.cells(frames.solvable(corpus), "model", "stratum")
    return frames.table((key | placement(rollouts) for key, rollouts in cells), _FRONTIER_COLUMNS)


def placement(rollouts: pd.DataFrame) -> frames.Row:
    """The `tally` of one level's rollouts, and its regime.

    It is `budget_limited` where it would differ had every rollout cut by the token limit been
    right, and `settled` where the whole interval lies in it.
    """
    row = tally(rollouts)
    row["accuracy_if_uncut"] = (row[Outcome.CORRECT.value] + row["cut"]) / row["n"]
    row["regime"] = regime(row["accuracy"])
    if regime(row["accuracy_if_uncut"]) != row["regime"]:
        row["regime"] = "budget_limited"
    row["settled"] = regime(row["low"]) == row["regime"] == regime(row["high"])
    return row


def _gaps(corpus: Corpus, outcomes: pd.DataFrame, placed: pd.DataFrame) -> list[Gap]:
    decision = corpus.family.decision
    if decision is None:
        return []
    gaps = []
    problems = frames.solvable_problems(corpus)
    for model, rows in outcomes.groupby("model", sort=False):
        known = set(placed.loc[placed["model"] == model, "level"])
        if lacking := [level for level in rows["level"].unique() if level not in known]:
            where = f" at level {', '.join(lacking)}" if known else ""
            lacks, keys = f"rollouts on {problems}{where}", f"{problems} among its problems"
            gaps.append(requirements.gap(corpus, "frontier", model, lacks, keys))
    return gaps
