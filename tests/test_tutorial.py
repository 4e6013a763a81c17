"""The commands of docs/tutorial.md, as they stand there, against a scripted reasoner."""

import re
import shlex
from pathlib import Path

import pandas as pd

from tests.commands import satdyn, served
from tests.continuing import continuing
from tests.levelled import weakening
from tests.server import Reply

TUTORIAL = (Path(__file__).parents[1] / "docs" / "tutorial.md").read_text()


def write(prompt, so_far, seed):
    """A branch goes on with a new attempt."""
    text = weakening(0, 1)({"messages": [{"content": prompt}], "seed": seed})
    return Reply("\n" * bool(so_far) + text, piece_size=200)


def test_the_tutorial_leads_from_pilot_to_export(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    outputs = []
    with continuing(write) as server:
        for line in re.findall(r"^python -m satdyn\.(.*)", TUTORIAL, re.MULTILINE):
            if "RUN_ID" in line:
                line = line.replace("RUN_ID", re.findall(r"\d{8}T\d{6}-\w+", outputs[-1])[-1])
            line = line.replace("model=qwen3-8b", shlex.join(served(server, "outputs/main")))
            # The export draws the same figures, and they take most of the time.
            quicker = ["report=false"] * line.startswith("branch")
            outputs.append(satdyn(*shlex.split(line), *quicker).output)
    pilot, dry_run, run, status, *_ = outputs
    assert re.search(r"`(Chosen: .*?)`", TUTORIAL)[1] in pilot
    missing = re.search(r"for (\d+) missing rollouts", dry_run)[1]
    assert "Power" in dry_run and f"{missing} missing" in run and status.count(" done") >= 2
    for name in re.findall(r"`(\w+\.csv)`", TUTORIAL):
        result = pd.read_csv(tmp_path / "outputs" / "main" / "results" / name)
        assert len(result) and set(result.get("model", pd.Series()).dropna()) <= {"scripted"}, name
    assert "D1" in (tmp_path / "paper" / "methods.tex").read_text()
    assert (tmp_path / "paper" / "main.tex").is_file()
