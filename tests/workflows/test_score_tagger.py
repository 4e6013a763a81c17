import re
from pathlib import Path

import pytest

from tests.commands import satdyn

GUIDE = Path(__file__).parents[2] / "docs" / "roles.md"


@pytest.fixture
def labels(tmp_path):
    path = tmp_path / "my labels (1).csv"
    path.write_text("text,role\nSet x1 = true.,assignment\nUNSAT,finalization\n")
    return f"labels={path}"


def test_it_scores_the_tasks_own_rules(labels):
    assert "Agreement: 100.0% of 2 labels" in satdyn("score_tagger", labels).output


def test_it_scores_the_short_rules_file_of_the_docs(labels, tmp_path):
    rules = tmp_path / "mine.yaml"
    rules.write_text(re.search(r"```yaml\n(.*?)```", GUIDE.read_text("utf-8"), re.DOTALL)[1])
    output = satdyn("score_tagger", labels, f"tagger={rules}").output
    assert "Agreement: 50.0% of 2 labels" in output
    assert "line 3: labelled finalization, tagged other: 'UNSAT'" in output


@pytest.mark.parametrize(
    ("argument", "message"),
    [
        ("tagger=absent.yaml", "Cannot read the tagger rules in absent.yaml"),
        ("task=aime24", "has no roles"),
        ("labels=null", "labels=FILE"),
    ],
)
def test_mistakes_get_a_message(labels, argument, message):
    assert message in satdyn("score_tagger", labels, argument, ok=False).output
