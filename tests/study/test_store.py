import pytest

from satdyn.errors import UserError
from satdyn.study.raw import read_rollouts
from satdyn.study.store import Store
from tests.study.records import rollout


def test_records_are_read_back_from_their_places_in_any_order(tmp_path):
    store, records = Store(tmp_path), [rollout(name, response="é" * 9) for name in "abc"]
    store.add(records[:2])
    with store.writer() as writer:
        writer.append(records[2])
    places = {record.id: place for record, place in store.scan([], store.files())}
    found = read_rollouts([places[name] for name in "cba"])
    assert [(each.id, each.response) for each in found] == [(name, "é" * 9) for name in "cba"]


def test_a_damaged_line_is_named_and_a_torn_last_one_is_not(tmp_path):
    store, damage = Store(tmp_path), []
    store.add([rollout()])
    [path] = store.files()
    line = path.read_bytes()
    path.write_bytes(b"{oops\n" + line + line[:30])
    assert [record.id for record, _ in store.scan(damage, [path])] == ["r"]
    assert [notice.message for notice in damage] == [f"{path}, line 1, is damaged and was skipped."]


def test_a_batch_that_fails_half_way_stores_nothing(tmp_path):
    def records():
        yield rollout()
        raise UserError("bad row")

    with pytest.raises(UserError):
        Store(tmp_path).add(records())
    assert list((tmp_path / "raw").iterdir()) == []


def test_a_newer_format_is_refused(tmp_path):
    (tmp_path / "study.json").write_text('{"format": 99}')
    with pytest.raises(UserError, match="format 99"):
        Store(tmp_path)
