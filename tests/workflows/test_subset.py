"""`analyze only.* output=DIR`."""

import pandas as pd
import pytest

from satdyn import load
from tests.commands import satdyn, served
from tests.folders import snapshot
from tests.scripted import optimist, perfect
from tests.server import Server

QUIET = "analyze=false"


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """Model a in two variants, and model b with reruns."""
    study = tmp_path_factory.mktemp("subset") / "study"
    grid = "level=[1,2]", "problems=4", "conditions=[T0,D1]", QUIET
    with Server(lambda body: (optimist if body["model"] == "b" else perfect)(body)) as server:
        satdyn("run", *served(server, study, "a"), *grid)
        satdyn("run", *served(server, study, "a"), *grid, "sampling.temperature=1")
        satdyn("run", *served(server, study, "b"), *grid)
        satdyn("intervene", *served(server, study, "b"), "arms=placebo", "report=false")
    return study


def test_a_subset_has_the_results_of_a_study_of_it_alone(study, tmp_path):
    before, part, alone = snapshot(study), tmp_path / "part", tmp_path / "alone"
    only = "only.model=b", "only.level=2", "only.condition=[T0]"
    output = satdyn("analyze", f"study={study}", *only, f"output={part}", "seed=3").output
    assert snapshot(study) == before
    assert "This is a subset" in output
    assert "This is a subset" in (part / "report.html").read_text()
    with Server(optimist) as server:
        keys = *served(server, alone, "b"), "level=2", "problems=4", "run_first=true"
        satdyn("intervene", *keys, "arms=placebo", QUIET)
    satdyn("analyze", f"study={alone}", "seed=3", "report=false")
    ours, theirs = load(part), load(alone)
    assert ours.rollouts["origin"].value_counts().to_dict() == {"original": 4, "rerun": 4}
    assert set(ours.results) == set(theirs.results)
    for name in set(theirs.results) - {"notices"}:
        pd.testing.assert_frame_equal(ours.results[name], theirs.results[name], obj=name)
    for name in ("sentences", "steps", "segments"):
        pd.testing.assert_frame_equal(ours.tables[name], theirs.tables[name], obj=name)


def test_a_name_means_its_variants_and_a_label_one_of_them(study, tmp_path):
    keys = f"study={study}", f"output={tmp_path}", "report=false"
    satdyn("analyze", *keys, "only.model=a", "only.level=[1,2]")
    assert load(tmp_path).rollouts["model"].value_counts().tolist() == [16, 16]
    satdyn("analyze", *keys, "only.model=[a (temperature=1.0),b]", "only.condition=D1")
    rows = load(tmp_path).results["outcomes"]
    assert set(rows["model"]) == {"a (temperature=1.0)", "b"}
    assert set(rows["condition"]) == {"D1"}


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("only.model=[b,c] output={out}", "only.model=c matches nothing. The study has: a (temp"),
        ("only.level=7 output={out}", "The study has: 1; 2."),
        ("only.condition=placebo output={out}", "The study has: D1; T0."),
        ("only.modle=b output={out}", "Unknown key only.modle"),
        ("only.model=b", "needs output=DIR"),
        ("only.model=b output={study}", "belongs to the study"),
        ("only.model=b output={study}/raw/part", "belongs to the study"),
        ("only.model=b output={study}/study.json", "is a file"),
    ],
)
def test_a_mistake_is_named_and_leaves_nothing(study, tmp_path, keys, message):
    before, keys = snapshot(study), keys.format(out=tmp_path / "out", study=study).split()
    assert message in satdyn("analyze", f"study={study}", *keys, ok=False).output
    assert snapshot(study) == before
    assert not list(tmp_path.iterdir())


def test_another_study_is_no_output(study, ingest):
    keys = f"study={study}", f"output={ingest('other')}"
    assert "holds a study" in satdyn("analyze", *keys, ok=False).output
