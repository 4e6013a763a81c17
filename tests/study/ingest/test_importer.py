from typing import ClassVar

import pandas as pd
import pytest

from satdyn.errors import UserError
from satdyn.study.index import Index
from satdyn.study.ingest.fields import MAX_CHARS
from satdyn.tasks.math.family import MathFamily
from satdyn.tasks.sat.family import Sat

SOLVABLE = "p cnf 2 2\n1 0\n-1 2 0\n"
CLASH = "p cnf 1 2\n1 0\n-1 0\n"


def row(**values):
    return {"model": "m", "formula": SOLVABLE, "response": "UNSAT"} | values


def test_defaults_and_the_solvers_label(study):
    study.add([{"formula": [[1], [-1]], "response": "", "label": "SAT"}], name="1.10")
    [stored] = study.rollouts
    assert (stored.model, stored.condition, stored.sample) == ("1.10", "T0", 0)
    assert (stored.problem.label, stored.problem.level) == ("UNSAT", None)
    assert (stored.response, stored.finish_reason, stored.setup) == ("", None, None)


def test_twice_adds_nothing_and_a_grown_file_only_its_new_rows(study):
    assert study.add([row(), row()]).added == 2
    again = study.add([row(), row()])
    assert (again.added, again.known, len(study.store.files())) == (0, 2, 1)
    assert study.add([row(response="SAT"), row(), row(), row()]).added == 2
    assert sorted(r.sample for r in Index.of(study.store).rollouts()) == [0, 1, 2, 3]


def test_the_format_is_no_part_of_the_identity(study):
    rows = [row(id=1, level=3, sample=5), row(id=2, parent_id=1, response="NA", line_scores=[9])]
    study.add(rows)
    table = pd.DataFrame(rows)
    table.to_parquet(study.inputs / "a.parquet")
    table.to_csv(study.inputs / "a.csv")
    table.to_json(study.inputs / "a.json", orient="records")
    for name in ("a.parquet", "a.csv", "a.json"):
        result = study.add(study.inputs / name)
        assert (name, result.added, result.known) == (name, 0, 2)


def test_text_is_not_retyped_and_columns_are_renamed(study):
    path = study.write("a.csv", [])
    path.write_text("ID;Problem ID;Level;Gold;Output\n007;NA;2;025;None\n")
    study.add(path, MathFamily(), columns={"response": "OUTPUT", "answer": "gold"}, name="m")
    [stored] = study.rollouts
    assert (stored.source_id, stored.response) == ("007", "None")
    assert (stored.problem.problem_id, stored.problem.level) == ("NA", 2)
    assert stored.problem.data["answer"] == "025"


@pytest.mark.parametrize(
    ("columns", "message"),
    [({"reply": "x"}, "columns.reply is no field"), ({"level": "tier"}, "no column 'tier'")],
)
def test_a_mistaken_column_is_refused(study, columns, message):
    with pytest.raises(UserError, match=message):
        study.add([row()], columns=columns)
    assert not study.rollouts


def test_finish_reasons_and_failed_requests(study, caplog):
    spelled = {"end_turn": "stop", "FinishReason.STOP": "stop", "MAX_TOKENS": "length", "": None}
    rows = [row(id=f"#{key}", finish_reason=key) for key in [*spelled, "error", "content_filter"]]
    rows += [
        row(id="cut", response=None, finish_reason="length", n_tokens="9,000"),
    ]
    assert study.add(rows).failed == 2
    assert "line 5: finish_reason is error" in caplog.text
    found = {key: rollout.finish_reason for key, rollout in study.by_id.items()}
    assert found == {f"#{key}": value for key, value in spelled.items()} | {"cut": "length"}
    assert study.by_id["cut"].n_tokens == 9000


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        ({"formula": "p cnf 1 1\n1 x 0"}, "not integers"),
        ({"formula": None}, "no formula and no problem_id.*problem_file="),
        ({"formula": None, "problem_id": "q"}, "no problem q is known"),
        ({"formula": CLASH, "problem_id": "p"}, "problem_id p has another formula"),
        ({"response": None}, "the response is null"),
        ({"response": [1, -2]}, "response must be text"),
        ({"response": "x" * MAX_CHARS, "reasoning": "x"}, "over the limit of 8,000,000"),
        ({"finish_reason": "bored"}, "finish_reason is 'bored'"),
        ({"response": {"out": "x"}}, "dotted path"),
        ({"sample": -1}, "sample is '-1'"),
        ({"line_scores": [101]}, "0 to 100"),
        ({"line_scores": [1, 2]}, "2 scores for 1 segments"),
        ({"parent_id": "nobody"}, "parent_id nobody is the id of no row"),
        ({"parent_id": "a", "model": "other"}, "the id of no row of other"),
        ({"parent_id": "a", "formula": CLASH}, "on another problem"),
        ({"id": "b", "parent_id": "b"}, "own id"),
    ],
)
def test_a_bad_row_is_named_and_nothing_is_stored(study, bad, cause):
    with pytest.raises(UserError, match=f"rows.jsonl, line 2: .*{cause}.*Nothing of this file"):
        study.add([row(id="a", problem_id="p"), row(**bad)])
    assert not study.store.folder.exists()


def test_line_scores_follow_the_lines_of_the_thinking(study):
    study.add([row(response="<think>a\n\n b\nc</think>\nd", line_scores=[0, None, 99.5])])
    assert study.rollouts[0].line_scores == [0, None, 99.5]


def test_parents_in_any_order_and_from_earlier_files(study):
    study.add([row(id="c", parent_id="b"), row(id="b", parent_id="a"), row(id="a", level=4)])
    study.add([row(id="d", parent_id="a"), row(id="e", parent_id=study.by_id["b"].id)])
    stored = study.by_id
    for child, parent in ("ba", "cb", "da", "eb"):
        assert stored[child].parent_id == stored[parent].id
        assert stored[child].parent_hash == stored[parent].text_hash()
        assert stored[child].problem.level == 4


def test_ids_may_start_again_for_each_model_and_problem(study):
    units = [{"model": m, "formula": f} for m in "mn" for f in (SOLVABLE, CLASH)]
    study.add([row(**unit, **link) for unit in units for link in ({"id": 0}, {"parent_id": 0})])
    stored = {rollout.id: rollout for rollout in study.rollouts}
    pairs = [(r, stored[r.parent_id]) for r in stored.values() if r.parent_id]
    assert len({parent.id for _, parent in pairs}) == 4
    assert all(child.model == parent.model for child, parent in pairs)


def test_ambiguous_and_cyclic_parents(study):
    with pytest.raises(UserError, match="line 3: parent_id a is the id of 2 rows"):
        study.add([row(id="a"), row(id="a"), row(parent_id="a")])
    with pytest.raises(UserError, match="leads back"):
        study.add([row(id="a", parent_id="b"), row(id="b", parent_id="a")])


def test_joining_to_a_problem_file_and_to_the_study(study):
    listed = {"problem_id": 7, "group": "g", "level": 2, "formula": CLASH, "label": "SAT"}
    problem_file = study.write("problems.jsonl", [listed])
    study.add([row(formula=None, problem_id="7")], problem_file=problem_file)
    study.add([row(formula=None, problem_id=7, model="n")])
    one, other = (rollout.problem for rollout in study.rollouts)
    assert one == other
    assert (one.group, one.level, one.label) == ("g", 2, "UNSAT")


def test_a_problem_is_read_once(study):
    class Counting(Sat):
        calls: ClassVar = []

        def read_problem(self, row):
            self.calls.append(row)
            return super().read_problem(row)

    study.add([row(), row(formula=CLASH), row(model="n"), row()], Counting(name="sat"))
    assert len(Counting.calls) == 2


def test_a_folder_keeps_its_good_files(study, caplog):
    study.write("a/reruns.jsonl", [row(id="child", parent_id="first")])
    study.write("b/bad.jsonl", [row(), row(sample="x")])
    study.write("b/headless.jsonl", [{"formula": CLASH}, row()])
    study.write("c/first.jsonl", [row(id="first"), row(id="joined", formula=None, problem_id="p")])
    study.write("d/problems.jsonl", [{"problem_id": "p", "formula": CLASH}])
    study.write("results.json", [{"accuracy": 0.5}])
    study.write("notes.md", [])
    study.write(".backup/old.jsonl", [row(id="hidden")])
    bad, headless = sorted(study.add(study.inputs).errors)
    assert "bad.jsonl, line 2: sample" in bad
    assert "headless.jsonl, line 1: no column 'response'" in headless
    assert set(study.by_id) == {"child", "first", "joined"}
    assert "results.json" in caplog.text and "notes.md" in caplog.text


def test_separate_runs_may_agree_but_copies_add_nothing(study):
    first, second = [row(), row(response="SAT")], [row(), row(response="No idea")]
    study.write("0-checkpoint.jsonl", first[:1])
    study.write("1.jsonl", first)
    study.write("1-copy.jsonl", first[::-1])
    study.write("2.jsonl", second)
    assert study.add(study.inputs).added == 4
    study.write("all.jsonl", first + second)
    assert study.add(study.inputs).added == 0
    assert study.add(study.inputs / "2.jsonl").added == 0


def test_nothing_to_ingest(study):
    with pytest.raises(UserError, match="does not exist"):
        study.add(study.inputs)
    with pytest.raises(UserError, match="holds no rows"):
        study.add([])
    with pytest.raises(UserError, match="holds no file of traces"):
        study.add(study.inputs)
