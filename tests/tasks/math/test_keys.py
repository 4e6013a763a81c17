import pytest
from hypothesis import given
from hypothesis import strategies as st

from satdyn.tasks.math.family import MathFamily
from satdyn.tasks.math.notation import normalise

# Within a row the answers are one. No two rows are.
ANSWERS = [
    ["1/2", "0.5", r"\frac12", r"\dfrac{1}{2}", ".50", r"\frac{2}{4}", "x = 1/2", "2^{-1}"],
    ["-1/2", r"-\frac{1}{2}", r"\frac{-1}{2}"],
    ["073", "73", "73.0", "n=73", r"\frac{146}{2}"],
    ["1,024", "1024", "2^{10}"],
    [r"\frac{\sqrt2}{2}", r"\frac{1}{\sqrt{2}}", "√2/2"],
    [r"2\sqrt{3}", r"\sqrt{12}"],
    [r"\frac{\pi}{2}", "π/2"],
    ["3/2", "1 1/2", r"1\frac{1}{2}"],
    ["1, 2", "2, 1"],
    ["(1, 2)", "(1,2)"],
    ["(2, 1)"],
    ["12"],
    ["1/3"],
    ["0.333"],
    ["x + 1", "x+1"],
    ["2^{100}"],
    ["2^{100}+1"],
    ["9^{9^{9^{9}}}"],
    ["1/0"],
    ["B"],
]


def key(answer):
    return MathFamily().vote_key(normalise(answer))


@pytest.mark.parametrize("alike", ANSWERS, ids=lambda alike: alike[0])
def test_equal_answers_share_a_key(alike):
    assert len(set(map(key, alike))) == 1


def test_different_answers_do_not():
    assert len({key(alike[0]) for alike in ANSWERS}) == len(ANSWERS)


@given(st.lists(st.sampled_from([*"0129.+-*/^(){}, =xp", r"\frac", r"\sqrt", r"\pi"])).map("".join))
def test_any_claim_has_a_key(claim):
    assert isinstance(key(claim), str)
