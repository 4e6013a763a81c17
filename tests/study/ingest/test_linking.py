from operator import eq

from satdyn.study.ingest.linking import Header, StoredRollouts
from tests.study.records import rollout


def header(id, sample=None, parent=None, **fields):
    made = Header.of(rollout(id, **fields), "")
    made.sample, made.parent_name = sample, parent
    return made


def test_a_parent_in_the_same_file_comes_before_a_stored_one():
    stored = StoredRollouts(eq)
    stored.add(header("old", source_id="7"))
    near, child, alone = (
        header("new", source_id="7"),
        header("c", parent="7"),
        header("d", parent="7"),
    )
    stored.link([child, near])
    stored.link([alone])
    assert (child.parent.id, alone.parent.id) == ("new", "old")


def test_samples_fill_the_gaps_of_their_own_cell():
    stored = StoredRollouts(eq)
    stored.add(header("old", 1))
    new = [header("a"), header("b"), header("c", 2), header("d", model="other")]
    stored.number_samples(new)
    assert [each.sample for each in new] == [0, 3, 2, 0]
