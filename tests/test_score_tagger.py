import subprocess
import sys

import pytest


def score(folder, *arguments):
    (folder / "my labels.csv").write_text("text,role\nSet x1 = true.,other\nUNSAT,finalization\n")
    (folder / "mine.yaml").write_text(
        "roles: [finalization, other]\nrules: [{role: finalization, words: unsat}]"
    )
    command = [sys.executable, "-m", "satdyn.score_tagger", "labels=my labels.csv", *arguments]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


@pytest.mark.parametrize(("arguments", "share"), [((), "50.0%"), (("tagger=mine.yaml",), "100.0%")])
def test_it_scores_the_tasks_rules_or_the_users(tmp_path, arguments, share):
    done = score(tmp_path, *arguments)
    assert done.returncode == 0, done.stderr
    assert f"Agreement: {share} of 2 labels" in done.stdout


def test_a_missing_rules_file_is_named(tmp_path):
    done = score(tmp_path, "tagger=absent.yaml")
    assert done.returncode == 1
    assert done.stderr.startswith("Error: Cannot read the tagger rules in absent.yaml")
