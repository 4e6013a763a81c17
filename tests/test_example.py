"""The example study opens whole, and the README's commands ask for exactly its rollouts."""

import shutil
from pathlib import Path

from satdyn import load
from tests.commands import satdyn

EXAMPLE = Path(__file__).parents[1] / "outputs" / "example"


def test_the_example_opens_whole_and_keeps_its_identities(tmp_path):
    shutil.copytree(EXAMPLE / "raw", tmp_path / "raw")
    shutil.copy(EXAMPLE / "study.json", tmp_path)

    ran = satdyn("analyze", f"study={tmp_path}")
    assert "damaged" not in ran.output
    assert "smollm2-1.7b" in (tmp_path / "report.html").read_text(encoding="utf-8")
    rollouts = load(tmp_path).rollouts
    branches = rollouts["origin"] == "branch"
    assert rollouts["insert"][branches].value_counts().to_dict() == {
        "none": 46,
        "doubt": 46,
        "feedback": 33,
    }
    assert rollouts["condition"][~branches].value_counts().to_dict() == {
        **dict.fromkeys(["T0", "D1", "D2"], 14),
        **dict.fromkeys(["generic_retry", "placebo", "hint_only", "proof_search"], 17),
    }
    assert rollouts["wrong_sat"][rollouts["parent_id"].isna()].sum() == 15
    assert not rollouts["provisional"].any()

    # A change to problems, prompts or hashes would make users pay for their rollouts again.
    keys = [f"study={tmp_path}", "model=smollm2-1.7b", "dry_run=true"]
    run = satdyn("run", *keys, "level=1", "problems=14", "conditions=[T0,D1,D2]")
    assert ", 0 missing" in run.output
    assert ", 0 missing" in satdyn("intervene", *keys).output
    places = ["at=[first_slip,verdict]", "insert=[none,doubt,feedback]"]
    assert ", 0 missing" in satdyn("branch", *keys, *places).output

    # Its second run resumed the first in format 1, and so has no plan.
    listed = satdyn("status", f"study={tmp_path}").output
    assert listed.count("smollm2-1.7b  sat") == 4
