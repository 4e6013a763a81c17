import pytest

from satdyn.errors import UserError
from satdyn.tasks.sat.family import Sat
from satdyn.tasks.templates import Template, find_template


def test_only_known_fields_are_filled_and_only_once():
    template = Template("t", "{question} Use \\boxed{x}.")
    assert template.fill({"question": "Is {y} odd?", "y": "3"}) == "Is {y} odd? Use \\boxed{x}."


def test_a_template_must_show_the_problem():
    with pytest.raises(UserError, match=r"has no \{question\}"):
        Template("t", "Think.").fill({"question": "Why?"})


def test_a_folder_replaces_templates_and_their_parts(tmp_path):
    (tmp_path / "T0.txt").write_text("{formula} {closing}")
    (tmp_path / "_closing.txt").write_text("Be brief.\n")
    assert find_template(Sat(templates=tmp_path), "T0") == Template("T0", "{formula} Be brief.")
