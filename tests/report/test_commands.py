import shlex
from pathlib import Path

import pytest
import yaml

from satdyn.report.commands import with_study
from tests.commands import satdyn


@pytest.mark.parametrize("name", ["outputs/main", "my study, $(2) 'é'", "null", "2024"])
def test_a_suggested_command_names_this_study_when_pasted(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    command = with_study("python -m satdyn.analyze report=false", tmp_path / name)
    assert str(tmp_path) not in command
    config = yaml.safe_load(satdyn("analyze", *shlex.split(command)[3:], "--cfg", "job").output)
    assert Path(config["study"]).resolve() == (tmp_path / name).resolve()


def test_a_command_that_names_a_study_is_left_alone():
    assert with_study("`python -m satdyn.ingest study=NEW`", Path("a")).count("study=") == 1
