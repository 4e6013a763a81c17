import pytest

from tests.commands import ingest_rows

UNSAT = "p cnf 1 2\n1 0\n-1 0\n"


@pytest.fixture
def ingest(tmp_path):
    """Makes or extends a small study of a model's answers, and returns its folder."""

    def into(study, model="m", *keys, ok=True):
        row = {"formula": UNSAT, "model": model, "response": "Undo that.\nFinal answer: UNSAT"}
        ingest_rows(tmp_path / study, [row], *keys, ok=ok)
        return tmp_path / study

    return into
