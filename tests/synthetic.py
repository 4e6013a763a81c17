"""Generated corpora with a known truth, for testing analyses. No model made these traces.

`generate` draws a whole study, and `from_traces` takes role sequences that a test spells out.
"""

from functools import cache
from importlib.resources import files
from itertools import product

import numpy as np
import pandas as pd

from satdyn.analysis.contract import Corpus
from satdyn.tasks.contract import Decision, Family, Outcome
from satdyn.traces.features import feature_names, role_features
from satdyn.traces.roles.tagger import Tagger

CORRECT, WRONG, TRUNCATED, FORMAT = (outcome.value for outcome in Outcome)
# One letter for each role, for writing a trace as "PAVVBAVF".
LETTERS = {
    "P": "planning",
    "A": "assignment",
    "V": "verification",
    "K": "clause_check",
    "C": "contradiction_search",
    "B": "backtracking",
    "O": "other",
    "S": "sat_commitment",
    "U": "unsat_proof",
    "F": "finalization",
}
_WORK = np.array(list("PAVKCBO"))
_HEALTHY = np.array([0.12, 0.22, 0.08, 0.25, 0.15, 0.08, 0.10])
_COLLAPSED = np.array([0.02, 0.06, 0.10, 0.75, 0.02, 0.02, 0.03])


class Plain(Family):
    """A family without a decision."""

    def problems(self, selection):
        raise NotImplementedError

    def fields(self, problem, earlier_claim):
        raise NotImplementedError

    def grade(self, problem, answer):
        raise NotImplementedError


class Deciding(Plain):
    decision = Decision(
        "SAT",
        "UNSAT",
        commitment_role="sat_commitment",
        proof_role="unsat_proof",
        margin_roles=("assignment", "other"),
    )
    compared = (
        *("n_chars", "n_sentences", "density_verification", "density_backtracking"),
        *("cycle_rate", "transition_entropy", "finalization_timing", "clause_coverage"),
    )


@cache
def tagger():
    return Tagger.parse((files("satdyn.tasks.sat") / "rules.yaml").read_text(encoding="utf-8"))


_DEFAULTS = {
    **dict.fromkeys(("source_id", "parent_id", "monitor", "on_flag", "claim", "assignment")),
    **dict.fromkeys(("flag_index", "flag_words", "flag_chars", "flag_score"), np.nan),
    **dict.fromkeys(("monitor_fitted", "flagged", "looping", "hidden_reasoning"), False),
    "task": "sat",
    "model": "m",
    "level": 3,
    "label": "SAT",
    "condition": "T0",
    "sample": 0,
    "seed": 0,
    "outcome": CORRECT,
    "detail": "generated",
    "n_prompt_tokens": 100.0,
    "clause_coverage": 1.0,
    "provisional": False,
    "run_id": "run",
    "trace": "PAKKBAKF",
}
_TEXT = ("rollout_id", "source_id", "parent_id", "monitor", "on_flag", "claim", "label", "model")


def from_traces(rows, family=None, setups=None):
    """A corpus from dicts of rollouts' columns, with `trace` in `LETTERS`. All have defaults."""
    filled = [_fill(number, row) for number, row in enumerate(rows)]
    columns = _fill(0, {})
    rollouts = pd.DataFrame(filled or [columns]).iloc[: len(filled)]
    rollouts = rollouts.astype(
        dict.fromkeys(_TEXT, "str")
        | dict.fromkeys(feature_names(tagger()), float)
        | {"witness_ok": "boolean"}
    ).sort_values("rollout_id", ignore_index=True)
    traces = rollouts.pop("trace")
    lengths = traces.str.len().to_numpy(dtype=int)
    code_of = np.zeros(128, dtype=np.int8)
    code_of[[ord(letter) for letter in LETTERS]] = [
        tagger().roles.index(r) for r in LETTERS.values()
    ]
    letters = np.frombuffer("".join(traces).encode(), dtype=np.uint8)
    ids = pd.Categorical(rollouts["rollout_id"])
    sentences = pd.DataFrame(
        {
            "rollout_id": ids.repeat(lengths),
            "index": np.arange(lengths.sum()) - np.repeat(lengths.cumsum() - lengths, lengths),
            "role": pd.Categorical.from_codes(code_of[letters], categories=tagger().roles),
        }
    )
    segments = pd.DataFrame(
        {"rollout_id": ids[:0], "scorer": pd.Categorical([]), "index": 0, "depth": 0, "score": 0.0}
    )
    family = family or Deciding(name="sat")
    return Corpus("sat", family, tagger(), rollouts, sentences, segments, setups=setups or {})


def _fill(number, given):
    row = _DEFAULTS | {"rollout_id": f"r{number:07}", "problem_id": f"p{number}"} | given
    trace, outcome, label = row["trace"], row["outcome"], row["label"]
    claim = {CORRECT: label, WRONG: "SAT"}.get(outcome)
    monitored = "monitored" if row["monitor"] else "original"
    derived = {
        "origin": "rerun" if row["parent_id"] else monitored,
        "stratum": str(row["level"]),
        "group": row["problem_id"],
        "base_condition": row["condition"],
        "finish_reason": "length" if outcome == TRUNCATED else "stop",
        "cut": outcome == TRUNCATED,
        "wrong_sat": outcome == WRONG and label == "UNSAT",
        "claim": claim,
        "witness_ok": outcome == CORRECT if claim == "SAT" else None,
        "n_sentences": len(trace),
        "n_chars": 60 * len(trace),
        "n_words": 12 * len(trace),
        "n_thinking_words": 12 * len(trace),
        "n_tokens": 20.0 * len(trace),
        "has_dynamics": len(trace) - trace.count("F") >= 5,
    }
    return row | derived | role_features([LETTERS[letter] for letter in trace], tagger()) | given


def draw(
    seed=0,
    *,
    models=("m",),
    levels=(3,),
    labels=("SAT", "UNSAT"),
    conditions=("T0",),
    problems=100,
    samples=4,
    accuracy=0.6,
    sentences=30,
    collapse=0.0,
    onset=0,
    correlation=0.0,
    answer_blocks=False,
    truncated=0.0,
):
    """Rows for `from_traces`. By default wrong and correct traces are drawn alike: no signal.

    problems: for each level, with the labels taking turns.
    accuracy: of the complete rollouts; one number, or one for each level.
    sentences: the mean length before the answer.
    collapse: 0 to 1, how far wrong traces turn to checking clauses, from sentence `onset` on.
    correlation: the chance that a sample copies the outcome and trace of the one before it.
        Above 0, each problem also has a difficulty and a mix of roles of its own.
    answer_blocks: a SAT claim ends in a long block and an UNSAT claim in a short one.
    truncated: the share of rollouts that are cut before their answer.
    """
    rng = np.random.default_rng(seed)
    accuracies = dict(zip(levels, np.broadcast_to(accuracy, len(levels)), strict=True))
    rows = []
    for level, number in product(levels, range(problems)):
        label, mix, chance = labels[number % len(labels)], _HEALTHY, accuracies[level]
        if correlation:
            mix = rng.dirichlet(20 * _HEALTHY)
            chance = rng.beta(4 * chance, 4 * (1 - chance)) if 0 < chance < 1 else chance
        failing = (1 - collapse) * mix + collapse * _COLLAPSED
        for model, condition, sample in product(models, conditions, range(samples)):
            if sample == 0 or rng.random() >= correlation:
                outcome = CORRECT if rng.random() < chance else WRONG
                length = 5 + rng.poisson(rng.gamma(6, (sentences - 5) / 6))
                trace = _roles(rng, mix, length)
                if outcome == WRONG and collapse:
                    trace = (trace[:onset] + _roles(rng, failing, length))[:length]
                if rng.random() < truncated:
                    outcome = TRUNCATED
                elif not answer_blocks:
                    trace += "FF"
                else:
                    trace += "FF" if (label, outcome) == ("UNSAT", CORRECT) else "SS" + "F" * 8
            rows.append(
                {
                    "model": model,
                    "level": level,
                    "problem_id": f"L{level}-{number}",
                    "label": label,
                    "condition": condition,
                    "sample": sample,
                    "outcome": outcome,
                    "trace": trace,
                    "rollout_id": f"{model}-L{level}-{number}-{condition}-{sample}",
                    "clause_coverage": rng.random(),
                }
            )
    return rows


def _roles(rng, mix, length):
    return "".join(_WORK[mix.cumsum()[:-1].searchsorted(rng.random(length))])


def generate(seed=0, **design):
    """The corpus of `draw(seed, **design)`, as if its models had been run here."""
    setups = {model: {"id": model} for model in design.get("models", ("m",))}
    return from_traces(draw(seed, **design), setups=setups)
