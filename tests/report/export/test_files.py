import hashlib
from itertools import count

import pytest

from satdyn.errors import UserError
from satdyn.report.export.files import publish


@pytest.fixture
def export(tmp_path):
    numbers = count()

    def exported(files):
        staged = tmp_path / f"staged{next(numbers)}"
        for name, text in files.items():
            (staged / name).parent.mkdir(parents=True, exist_ok=True)
            (staged / name).write_text(text)
        return publish(staged, tmp_path / "out")

    return exported


def held(folder):
    paths = (path for path in folder.rglob("[!.]*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_text() for path in paths}


def test_a_new_export_replaces_and_removes_only_its_own(tmp_path, export):
    out = tmp_path / "out"
    export({"a.tex": "1", "data/b": "1", "data/c": "1"})
    (out / "data/mine").write_text("mine")
    (out / "data/c").write_text("edited")
    assert export({"a.tex": "2"}) == ["data/c"]
    assert held(out) == {"a.tex": "2", "data/c": "edited", "data/mine": "mine"}


@pytest.mark.parametrize("name", ["a.tex", "main.tex", "data"])
def test_a_file_of_the_users_stops_the_whole_export(tmp_path, export, name):
    out = tmp_path / "out"
    export({"a.tex": "1", "b.tex": "1"})
    (out / name).write_text("mine")
    before = held(out)
    with pytest.raises(UserError, match=f"would replace {name}"):
        export({"a.tex": "2", "b.tex": "2", "main.tex": "2", "data/rows": "2"})
    assert held(out) == before


def test_no_link_or_edited_listing_leads_out(tmp_path, export):
    out, elsewhere = tmp_path / "out", tmp_path / "elsewhere"
    out.mkdir()
    elsewhere.mkdir()
    (elsewhere / "x").write_text("mine")
    (out / "data").symlink_to(elsewhere)
    names = ["../elsewhere/x", "data/x", elsewhere / "x"]
    digest = hashlib.sha256(b"mine").hexdigest()
    (out / ".exported").write_text("".join(f"{digest}  {name}\n" for name in names))
    with pytest.raises(UserError, match="data/rows"):
        export({"data/rows": "1"})
    export({"a.tex": "1"})
    assert held(elsewhere) == {"x": "mine"}
