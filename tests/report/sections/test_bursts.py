import re

import numpy as np
import pandas as pd
import pytest

from satdyn.analysis.bursts.suite import across, analyse
from satdyn.analysis.contract import Options
from satdyn.report.contract import Analysed, Plot, Table
from satdyn.report.sections import bursts, filters
from tests.bursty import corpus_of, draw
from tests.synthetic import CORRECT, TRUNCATED, WRONG


def sections(traces):
    corpus = corpus_of(traces)
    analysed = Analysed(corpus, analyse(corpus, Options()), Options())
    return bursts.build(analysed), filters.build(analysed)


def plots(section):
    return [block for block in section.blocks if isinstance(block, Plot)]


def prose(section):
    return " ".join([*section.headlines, *(b for b in section.blocks if isinstance(b, str))])


def test_a_planted_signal_is_told_with_every_figure_and_its_scorer():
    described, filtered = sections(draw(samples=12, clustering=0.9))
    assert "360 traces on 30 questions" in described.headlines[0]
    assert "some filter beats random dropping for m" in filtered.headlines[0]
    assert "truncation" not in prose(described) + prose(filtered)
    assert [len(plots(described)), len(plots(filtered))] == [6, 3]
    assert re.match(r"For m, wrong traces have \d\.\d+ bursts", described.findings[0])
    drawn = {plot.name: plot.figure.axes[0] for plot in plots(described) + plots(filtered)}
    for name in ("burst-profiles", "burst-starts", "filter-words", "filter-curves"):
        axes = drawn[name]
        tops = [path.vertices[:, 1] for part in axes.collections for path in part.get_paths()]
        assert 0 < np.nanmax(np.concatenate(tops)) <= axes.get_ylim()[1], name
    for block in (*described.blocks, *filtered.blocks):
        assert isinstance(block, str) or "Scorer: cues" in block.caption


def test_noise_is_called_noise_beside_a_model_with_one_class():
    traces = [t for seed in range(3) for t in draw(seed, model=f"m{seed}")]
    traces += [t | {"outcome": CORRECT} for t in draw(samples=1, model="flawless")]
    _, filtered = sections(traces)
    assert "no filter is shown to beat dropping as many traces at random, for any of 3" in prose(
        filtered
    )


def test_a_finding_that_rests_on_cut_traces_says_so():
    traces = draw(samples=6, words=3000)
    for trace in traces[::3]:
        scores = [60, 60, 0, 0, 0, 0, 0, 0] * 20
        trace |= {"outcome": TRUNCATED, "cut": True, "words": 16000, "scores": scores}
        trace["depths"] = range(0, 16000, 100)
    for section in sections(traces):
        assert "may be only truncation" in section.headlines[0]
        assert "may be only truncation" in section.findings[0]


def test_timing_is_told_in_words():
    traces = draw(questions=4, samples=1)
    for trace, outcome in zip(traces, [CORRECT, WRONG] * 2, strict=True):
        at = 3 if outcome == CORRECT else 35
        scores = [60 * (index == at) for index in range(40)]
        trace |= {"outcome": outcome, "words": 4000, "scores": scores}
        trace["depths"] = range(0, 4000, 100)
    text = prose(sections(traces)[0])
    assert "after 3,500 words in the wrong traces of m and 300 in the correct ones" in text
    assert "10.0% and 0.0% of segments" in text


def test_short_traces_get_one_line_and_no_figure():
    described, filtered = sections(draw(words=300, line=15))
    assert "Few of these traces reach 2,000 words" in described.obstacle
    assert described.findings == described.headlines == plots(described) == filtered.blocks == []
    assert set(filtered.results) <= set(described.results)


def test_a_model_with_short_answers_is_left_out_beside_one_that_thinks():
    described, _ = sections(draw(questions=8) + draw(1, words=300, line=15, model="terse"))
    assert described.findings[0].startswith("For m, ")
    assert "few of their traces reach 2,000 words: terse." in prose(described)
    assert described.left_out == ["terse"]


def test_few_traces_get_only_the_figures_with_intervals_and_no_empty_row():
    flawless = [trace | {"outcome": CORRECT} for trace in draw(1, questions=2, model="flawless")]
    described, filtered = sections(draw(samples=1) + flawless)
    drawn = {plot.name: plot.figure for plot in plots(described) + plots(filtered)}
    assert list(drawn) == ["burst-differences", "burst-profiles", "filter-auroc", "filter-curves"]
    assert [tick.get_text() for tick in drawn["burst-differences"].axes[0].get_yticklabels()] == [
        "m"
    ]


@pytest.mark.parametrize("outcomes", [[CORRECT], [TRUNCATED] * 3, [CORRECT, WRONG]])
def test_a_tiny_study_makes_no_claim(outcomes):
    traces = draw(questions=len(outcomes), samples=1)
    for section in sections([t | {"outcome": o} for t, o in zip(traces, outcomes, strict=True)]):
        assert section.headlines == []


def test_tasks_are_compared_only_where_there_are_several():
    terse = draw(1, questions=2, words=300, line=15, model="terse")
    found = analyse(corpus_of(draw(questions=8) + terse), Options()).results

    def section(*tasks):
        results = {
            name: pd.concat(frame.assign(task=task, provisional=False) for task in tasks)
            for name, frame in found.items()
        }
        return bursts.across_tasks(results | across(results))

    assert section("a") is None
    table = next(block for block in section("a", "b").blocks if isinstance(block, Table))
    assert table.frame["Task"].tolist() == ["a", "b"]


def test_bursts_that_only_mark_hard_questions_are_no_finding():
    traces = draw(questions=40, words=3000)
    for number, trace in enumerate(traces):
        hard = number // 8 % 2
        scores = [60, 60, 0, 0, 0, 0, 0, 0] * (2 + 3 * hard + number // 2 % 2)
        wrong = (number % 8 in (0, 2)) != hard
        trace |= {"outcome": WRONG if wrong else CORRECT, "words": 5000, "scores": scores}
        trace["depths"] = range(0, 100 * len(scores), 100)
    headline = sections(traces)[0].headlines[0]
    assert "Within a problem, the difference is 0.00, which chance could explain" in headline
    assert "Difficulty may explain" in headline
