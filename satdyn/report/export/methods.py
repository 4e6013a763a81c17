"""A paper's methods, as plain text made from what the study records."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from typing import Any

import pandas as pd

from satdyn.analysis.bursts.scorers import CUES
from satdyn.analysis.contract import Corpus
from satdyn.report import wording
from satdyn.report.contract import Analysed
from satdyn.report.export.dataset import Written
from satdyn.settings import Sampling
from satdyn.study.parsing import ANY_TASK
from satdyn.study.records import ParseSettings
from satdyn.tasks.contract import Origin, Outcome

_OF_THE_MODEL = ("id", "revision", "quantization", "thinking", "system_prompt", "context")
_SAMPLING = {"top_p": "top-p", "top_k": "top-k", "min_p": "min-p", "max_tokens": "a token limit of"}
_BACKENDS = {
    "openai": "an OpenAI-compatible server",
    "vllm": "vLLM",
    "transformers": "Transformers",
}
_SCORERS = {CUES: "fixed cue phrases", "given": "scores that came with the traces"}


def of_task(
    analysed: Analysed, written: Written, settings: ParseSettings, frontier_runs: Collection[str]
) -> str:
    corpus = analysed.corpus
    sentences = [
        *_design(corpus),
        *pilots(corpus, frontier_runs),
        corpus.family.describe(written.settings),
        *models(corpus, written),
        *_grades(corpus, written),
        *_follow_ups(corpus),
        *labels(analysed, settings),
    ]
    return " ".join(filter(None, sentences))


def statistics(settings: ParseSettings) -> str:
    return (
        "Rollouts of one problem are not independent, so every interval and test is clustered by "
        "problem. Intervals are at 95%, but for those of the published claims, which have "
        "Bonferroni's correction over the claims tested on a model. Detectors and filters are "
        f"scored only on problems that did not fit them. Splits and resamples use the seed "
        f"{settings.seed}."
    )


def models(corpus: Corpus, written: Written) -> Iterator[str]:
    """A sentence for each model that was run here, and one for those that were ingested."""
    alike = defaultdict(list)
    for model in wording.in_order(corpus.setups):
        if setup := corpus.setups[model]:
            how = f"{_engine(written.software.get(model, {}))}, {_sampling(setup)}"
            alike[how].append(_identity(model, setup))
    for how, names in alike.items():
        yield f"We ran {wording.listed(names, None)}{how}."
    if ingested := wording.in_order(model for model, setup in corpus.setups.items() if not setup):
        yield f"The traces of {wording.listed(ingested, None)} were made elsewhere and ingested."


def labels(analysed: Analysed, settings: ParseSettings) -> Iterator[str]:
    """What gave the roles, slips and backtrack scores."""
    corpus, results = analysed.corpus, analysed.findings.results
    if corpus.tagger is not None:
        whose = "our own" if settings.rules.keys() & {corpus.family.name, ANY_TASK} else "fixed"
        yield f"Each sentence was given one of {len(corpus.tagger.roles)} roles by {whose} rules."
    if corpus.family.checker is not None:
        yield "A program checked against the problem those of a trace's steps that it could read."
    if len(results.get("early_warning", pd.DataFrame())):
        yield (
            f"The early-warning threshold aims at false alarms on "
            f"{100 * settings.false_alarm:g}% of correct traces."
        )
    scorers = results["burst_scorers"]
    if used := wording.in_order(scorers.loc[scorers["used"], "scorer"]):
        names = [_SCORERS.get(name, f"the model {name.removeprefix('model:')}") for name in used]
        yield f"Backtracking was scored line by line, by {wording.listed(names, None)}."


def pilots(corpus: Corpus, frontier_runs: Collection[str]) -> Iterator[str]:
    """A reviewer must know where the data chose the levels."""
    models = corpus.originals.loc[corpus.originals["run_id"].isin(frontier_runs), "model"]
    if len(models):
        yield (
            f"For {wording.listed(wording.in_order(models), None)}, a pilot from the easiest level "
            "up chose which levels to fill. Its rollouts count in the results, so an accuracy near "
            "an end of the frontier is slightly biased."
        )


def _design(corpus: Corpus) -> Iterator[str]:
    rollouts = corpus.originals
    if rollouts.empty:
        return
    problems = rollouts.drop_duplicates("problem_id")
    by_label = problems["label"].value_counts().sort_index()
    about = [f"{n:,} {label}" for label, n in by_label.items()]
    text = wording.count(len(problems), "problem") + (f" ({', '.join(about)})" if about else "")
    if len(levels := wording.in_order(problems["level"].dropna())):
        if (n_levelled := problems["level"].count()) < len(problems):
            text += f", {n_levelled:,} of them"
        text += f" at {'levels' if levels[1:] else 'level'} {wording.listed(levels, 12)}"
    conditions = wording.in_order(rollouts["condition"])
    samples = rollouts.groupby(["model", "problem_id", "condition"]).size()
    n_samples = wording.count(samples.max(), "sample")
    yield (
        f"On the task {corpus.task} we analysed {wording.count(len(rollouts), 'rollout')} of "
        f"{wording.count(rollouts['model'].nunique(), 'model')} on {text}, under the "
        f"{'prompts' if conditions[1:] else 'prompt'} {wording.listed(conditions, None)}, with "
        f"{'' if samples.nunique() == 1 else f'{samples.min():,} to '}{n_samples} for each problem "
        "and prompt that a model met."
    )
    if len(samples) < rollouts["model"].nunique() * len(problems) * len(conditions):
        yield "Not every model met every problem under every prompt."


def _identity(model: str, setup: Mapping[str, Any]) -> str:
    thinking = setup.get("thinking")
    notes = [
        setup["id"] if setup["id"] != model.partition(" (")[0] else None,
        setup.get("revision") and f"revision {setup['revision'][:12]}",
        setup.get("quantization") and f"quantized as {setup['quantization']}",
        None if thinking is None else f"thinking {'on' if thinking else 'off'}",
        setup.get("context") and f"a context of {setup['context']:,} tokens",
        setup.get("system_prompt") and "a system prompt",
    ]
    return f"{model} ({', '.join(filter(None, notes))})" if any(notes) else model


def _engine(software: Mapping[str, set[str]]) -> str:
    engines = [
        " ".join([_BACKENDS.get(name, name), "/".join(sorted(software.get(name, ())))]).strip()
        for name in sorted(software.get("backend", ()))
    ]
    precision = f" in {'/'.join(sorted(software['dtype']))}" if "dtype" in software else ""
    return f" through {wording.listed(engines)}{precision}" if engines else ""


def _sampling(setup: Mapping[str, Any]) -> str:
    values = {key: f"{setup[key]:,}" for key in Sampling.model_fields if setup.get(key) is not None}
    if values.get("top_k") == "0":
        values["top_k"] = "off"
    given = [f"{_SAMPLING.get(key, wording.words(key))} {value}" for key, value in values.items()]
    # Any text among a backend's own settings may be an address.
    for key in sorted(setup.keys() - {*_OF_THE_MODEL, *Sampling.model_fields}):
        value = setup[key]
        is_plain = isinstance(value, int | float) or (isinstance(value, str) and value.isalpha())
        given.append(f"{key} {value}" if is_plain else f"a setting of {key}")
    if not given:
        return "with the engine's default sampling"
    unset = any(setup.get(key) is None for key in Sampling.model_fields if key != "max_tokens")
    return f"with {wording.listed(given + ['otherwise the defaults'] * unset, None)}"


def _grades(corpus: Corpus, written: Written) -> Iterator[str]:
    n = corpus.originals["outcome"].value_counts()
    if n.sum():
        yield (
            f"We counted {n.get(Outcome.CORRECT, 0):,} of the rollouts as correct, "
            f"{n.get(Outcome.WRONG, 0):,} wrong, {n.get(Outcome.TRUNCATED, 0):,} unfinished and "
            f"{n.get(Outcome.FORMAT, 0):,} without a readable answer; accuracy is over all of them."
        )
    if n_given := sum(n for kind, n in written.n_rows.items() if kind.given_claims):
        yield f"For {n_given:,} of them we graded an answer that had been extracted elsewhere."
    for judge, n_judged in sorted(written.judges.items()):
        yield f"The model {judge} judged {wording.count(n_judged, 'answer')} that rules could not."
    if corpus.originals["provisional"].any():
        yield "Some planned rollouts are missing, so these results are provisional."


def _follow_ups(corpus: Corpus) -> Iterator[str]:
    for origin, noun, column, phrase in (
        (Origin.RERUN, ("rerun", "reruns"), "condition", "under the prompt"),
        (Origin.BRANCH, ("branch", "branches"), "insert", "with the insert"),
        (Origin.MONITORED, ("rollout", "rollouts"), "monitor", "under the live monitor"),
    ):
        if len(rows := corpus.of_origin(origin)):
            names = wording.in_order(rows[column].dropna())
            how = f"{phrase}{'s' * (len(names) > 1)} {wording.listed(names, None)}"
            parents = rows["parent_id"].nunique()
            of = f" of {wording.count(parents, 'rollout')}" if parents else ""
            yield f"We also analysed {wording.count(len(rows), *noun)}{of}, {how}."
