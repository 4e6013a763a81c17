import pytest

from satdyn.analysis import outcomes
from satdyn.analysis.contract import Options
from satdyn.report.contract import Analysed, Table
from satdyn.report.sections.outcomes import build
from tests.synthetic import CORRECT, TRUNCATED, WRONG, from_traces


def section(rows, **setup):
    corpus = from_traces(rows, setups={"m": setup})
    return build(Analysed(corpus, outcomes.analyse(corpus, Options()), Options()))


def test_truncation_stands_beside_accuracy_and_an_unfinished_model_is_marked():
    built = section(
        [
            {"outcome": outcome, "provisional": True}
            for outcome in (CORRECT, WRONG, WRONG, TRUNCATED)
        ],
        max_tokens=160,
    )
    assert "m (provisional) is right in 25.0% (1.3 to 69.9) of 4 rollouts" in built.headlines[0]
    assert "cut 1 of 4" in built.headlines[0] and "sampling.max_tokens" in built.headlines[1]
    row = next(block for block in built.blocks if isinstance(block, Table)).frame.iloc[0]
    assert (row["Model"], row["Cut by limit"]) == ("m (provisional)", "25.0%")


def test_many_models_are_counted_and_not_listed():
    rows = [
        {"model": f"m{model}", "level": level, "outcome": outcome}
        for model in range(8)
        for level in (1, 2)
        for outcome in (CORRECT, WRONG if model < 6 else CORRECT)
    ]
    built = section(rows)
    assert "6 of 8 models" in built.headlines[1]
    assert built.findings[0].startswith("Accuracy runs from 50.0% for m0 to 100.0% for m7, among")
    assert len(built.blocks[0].figure.axes[0].patches) == 12


def test_a_model_with_a_handful_of_rollouts_is_not_called_the_best():
    rows = [
        {"model": f"m{k}", "outcome": WRONG if n > k else CORRECT}
        for k in range(3)
        for n in range(20)
    ]
    built = section([*rows, {"model": "lucky", "outcome": CORRECT}])
    for text in (built.findings[0], built.headlines[0]):
        assert "3 models with 20 rollouts or more" in text and "lucky" not in text


def test_it_says_what_the_rollouts_cannot_tell():
    rows = [{"model": "a", "level": "5 vars", "outcome": o} for o in (CORRECT, WRONG)]
    rows += [{"model": "b", "label": "UNSAT", "finish_reason": None}]
    built = section(rows)
    accuracy, frontier = built.headlines
    assert "did not all meet the same problems" in accuracy
    assert "a at 5 vars" in frontier and "1 of 2 models cannot be placed" in frontier
    table = next(block for block in built.blocks if isinstance(block, Table))
    assert "no finish reason for 1 rollout" in table.caption
    assert "Cut by limit" not in table.frame


@pytest.mark.parametrize(
    ("setup", "cause", "remedy"),
    [
        ({"max_tokens": 160, "context": 8192}, "The token limit", "raise `sampling.max_tokens`"),
        ({"max_tokens": None, "context": 260}, "The end of the context", "raise `model.context`"),
        ({"max_tokens": 4000, "context": 8192}, "such as a host's own,", "allow longer replies"),
        ({}, "such as a host's own,", "allow longer replies"),
    ],
)
def test_a_setting_is_blamed_only_where_it_was_reached(setup, cause, remedy):
    """Each rollout has 100 tokens of prompt and 160 of its own."""
    rows = [{"outcome": outcome} for outcome in (CORRECT, WRONG, WRONG, TRUNCATED)]
    accuracy, frontier = section(rows, **setup).headlines
    assert f"{cause} cut 1 of 4" in accuracy and f": {remedy}" in frontier
