from math import nan

import pandas as pd

from satdyn.analysis.contract import Gap
from satdyn.report import wording
from satdyn.report.findings.gaps import Need, needs


def test_numbers():
    row = {"gain": 38 / 52, "gain_low": 32 / 52, "gain_high": 44 / 52}
    row |= {"accuracy": 0.5, "low": nan, "high": nan}
    assert wording.points_interval(row, "gain") == "+73.1 points (61.5 to 84.6)"
    assert wording.share_interval(row, wording.ACCURACY) == "50.0%"
    assert [wording.number(x) for x in (1234.4, -0.5, nan)] == ["1,234", "−0.500", "–"]
    assert wording.number(-0.0001, 2, signed=True) == "0.00"
    assert [wording.p_phrase(p) for p in (0.0321, 1e-9)] == ["p = 0.032", "p < 0.001"]
    assert [wording.stars(p) for p in (nan, 0.05, 0.049, 1e-4)] == ["", "", "*", "***"]
    assert [wording.out_of(k, 2) for k in (1.0, 1.5, nan)] == ["1 of 2", "1.5 of 2", "–"]


def test_names():
    assert wording.listed("abcdef") == "a, b, c and 3 others"
    assert wording.in_order(["10 vars", "all", "5 vars"]) == ["5 vars", "10 vars", "all"]


def test_models_that_lack_the_same_share_a_sentence():
    gaps = [Gap("pairs", model, "wrong traces", f"Add select={model}.") for model in "abcde"]
    assert needs(gaps, "abcdef") == [
        Need(["Every model but f lacks wrong traces."], "Add select=LABEL.")
    ]
    assert needs(gaps[:1], "ab") == [Need(["a lacks wrong traces."], "Add select=a.")]


def test_one_success_among_many_models_is_called_luck():
    def among(*leads):
        lead = pd.Series([*leads, *[0] * (16 - len(leads))])
        return wording.models_above_zero(lead, lead - 0.1)

    assert "luck" in among(0.12) and "luck" in among(0.2)
    assert among(0.12, 0.12, 0.12) == "3 of 16 models"
    assert among(0.4) == "1 of 16 models"
