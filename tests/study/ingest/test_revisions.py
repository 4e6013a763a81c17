"""What users bring with their rows, on a first ingest or on a second."""

import pytest

from satdyn import load
from satdyn.errors import UserError
from satdyn.tasks.math.family import MathFamily
from satdyn.tasks.sat.family import Sat
from tests.commands import satdyn

MATH = MathFamily()
VERDICT_ONLY = Sat(name="sat", require_assignment=False)
CORRECT, WRONG = "correct_complete", "wrong_complete"
FORMAT, UNFINISHED = "format_failure", "truncated_or_looping"


def question(id, response, **cells):
    asked = {"question": f"What is {id}?", "answer": "4"}
    return {"id": id, "model": "m", "response": response} | asked | cells


def formula(id, response, **cells):
    return {"id": id, "model": "m", "formula": [[1], [-1, 2]], "response": response} | cells


THEIRS = [
    question("a", "So it's as many as a cat has legs", claim=4.0, correct="TRUE", effort="low"),
    question("b", "\\boxed{4}", claim="5", correct=0, effort="low"),
    question("c", "\\boxed{4}", claim=None, correct=True, effort="high"),
    question("d", "Say 4, or", claim="4", correct="1.0", effort="high", finish_reason="length"),
    question("e", "\\boxed{4}", claim="4", correct=None, effort=None),
]
KEYS = {"claim": "claim", "correct": "correct", "variant": "effort"}


def test_no_key_applies_unless_it_is_given(study):
    study.add(THEIRS, MATH)
    assert {(r.given_claim, r.given_correct, r.model) for r in study.rollouts} == {
        (None, None, "m")
    }


@pytest.mark.parametrize("first", [None, {}, {"correct": "correct"}])
def test_claims_grades_and_variants_take_effect_and_double_nothing(study, first):
    if first is not None:
        study.add(THEIRS, MATH, columns=first)
    study.add(THEIRS[::-1], MATH, "copy.jsonl", columns=KEYS)
    files = study.store.files()
    for columns in (KEYS, {}):
        assert study.add(THEIRS, MATH, columns=columns).known == 5
    assert study.store.files() == files
    assert study.outcomes.tolist() == [CORRECT, WRONG, FORMAT, UNFINISHED, CORRECT]
    rows = [study.by_id[key] for key in "abcde"]
    assert [r.given_correct for r in rows] == [True, False, True, True, None]
    assert [r.model for r in rows] == ["m (effort=low)"] * 2 + ["m (effort=high)"] * 2 + ["m"]
    study.add(THEIRS, MATH, columns=dict.fromkeys(KEYS))
    assert {(r.given_claim, r.given_correct, r.model) for r in study.rollouts} == {
        (None, None, "m")
    }


def test_the_command_with_every_key(study):
    path = study.write("rows.jsonl", [row | {"Temp": 1.0} for row in THEIRS[:4]])
    keys = [f"input={path}", f"study={study.store.folder}", "task=math", "columns.claim=claim"]
    ran = satdyn("ingest", *keys, "columns.correct=correct", "columns.variant=[temp,effort]")
    agreement = load(study.store.folder).results["agreement"].set_index("model")
    assert agreement.loc["m (effort=low, temp=1)", ["n", "agree"]].tolist() == [2, 2]
    line = "on 0 of 2 rollouts of m (effort=high, temp=1): 1 given as correct we find unreadable; 1"
    assert line in ran.output
    assert line in (study.store.folder / "report.html").read_text()


def test_equal_answers_of_two_variants_stay_apart(study):
    for effort in ("low", "high"):
        study.write(f"{effort}.jsonl", [question("a", "4", effort=effort)])
    study.add(study.inputs, MATH)
    study.add(study.inputs, MATH, columns={"variant": "effort"})
    assert sorted(r.model for r in study.rollouts) == ["m (effort=high)", "m (effort=low)"]


def test_a_grown_file_with_a_new_key_and_without_it(study, caplog):
    study.add(THEIRS[:2], MATH)
    result = study.add(THEIRS[:3], MATH, columns=KEYS)
    assert (result.added, result.revised) == (1, 2)
    assert study.add(THEIRS, MATH).added == 2
    assert "ingested with columns.claim and columns.variant, and the new ones" in caplog.text


def test_a_given_verdict_takes_the_responses_assignment(study):
    rows = [formula("a", "x1 = true, x2 = true", v="SAT"), formula("b", "Hm.", v=[1, -2])]
    study.add(rows, columns={"claim": "v"})
    assert study.outcomes.tolist() == [CORRECT, WRONG]


@pytest.mark.parametrize("cells", [{}, {"problem_id": "p"}, {"problem_id": "p", "formula": None}])
def test_a_verdict_alone_on_a_second_ingest(study, cells):
    study.add(
        [formula("other", "SAT", model="n", problem_id=cells.get("problem_id"))], file="n.csv.jsonl"
    )
    rows = [formula("a", "satisfiable", **cells), formula("b", "SAT", parent_id="a", **cells)]
    study.add(rows)
    assert set(study.outcomes) == {FORMAT}
    assert study.add(rows, VERDICT_ONLY).added == 0
    assert study.add(rows).revised == 0
    assert study.outcomes.to_dict() == {"a": CORRECT, "b": CORRECT, "other": FORMAT}
    assert study.tables.rollouts["problem_id"].nunique() == 1


def test_a_name_a_finish_reason_a_level_and_scores_may_come_later(study):
    rows = [question("a", "4", model=None), question("b", "It may be 4.", model=None)]
    study.add(rows, MATH)
    later = {"finish_reason": "length", "level": 2, "line_scores": [7]}
    assert study.add([rows[0], rows[1] | later], MATH, name="m").added == 0
    b = study.by_id["b"]
    assert (b.model, b.finish_reason, b.problem.level, b.line_scores) == ("m", "length", 2, [7])
    assert study.add(rows, MATH, name="another").added == 2


def test_questions_may_be_named_later(study):
    rows = [{"asked": f"What is {n}?", "answer": "4", "response": "4"} for n in "ab"]
    study.add(rows, MATH, name="m")
    assert study.add(rows, MATH, name="m", columns={"question": "asked"}).added == 0
    assert study.tables.rollouts["problem_id"].nunique() == 2


@pytest.mark.parametrize("cells", [{}, {"problem_id": "q"}, {"problem_id": "q", "question": None}])
def test_the_latest_answer_grades_every_model(study, cells):
    for model in "mn":
        study.add([question("a", "5", model=model, **cells)], MATH, f"{model}.jsonl")
    assert study.add([question("a", "5", answer="5", **cells)], MATH, "fixed.jsonl").added == 0
    assert study.accuracy == (2, 1)
    assert study.tables.rollouts["problem_id"].nunique() == 1


def test_a_new_model_may_bring_the_corrected_answer(study):
    study.add([question("a", "5", problem_id="q")], MATH)
    study.add([question("a", "5", problem_id="q", model="n", answer="5")], MATH, "n.jsonl")
    assert study.accuracy == (2, 1)


def test_shuffled_options_are_no_correction(study):
    for letter in "AB":
        study.add([question("a", f"\\boxed{{{letter}}}", answer=letter)], MATH, f"{letter}.jsonl")
    assert study.accuracy == (2, 1)


@pytest.mark.parametrize("cells", [{}, {"problem_id": "q"}])
def test_wordings_with_one_id_and_one_answer_are_one_question(study, cells):
    study.add([question("a", "4", **cells)], MATH)
    reworded = question("a", "4", **cells) | {"question": "And what is a?"}
    assert study.add([reworded], MATH, "reworded.jsonl").added == 0
    study.add([reworded | {"model": "n", "question": "Say what a is."}], MATH, "n.jsonl")
    rollouts = study.tables.rollouts
    assert (len(rollouts), rollouts["problem_id"].nunique()) == (2, 1)


def test_different_sets_never_merge(study):
    def rows(name, answers, **cells):
        cases = enumerate(answers)
        return [question(i, "A", question=f"{name} {i}?", answer=a, **cells) for i, a in cases]

    study.add(rows("first", "ABC"), MATH, "first.jsonl")
    assert study.add(rows("second", "ACB"), MATH, "second.jsonl").added == 3
    assert study.tables.rollouts["problem_id"].nunique() == 6
    by_id = {"problem_id": "id", "question": None}
    study.add(rows("third", "ABC", model="n"), MATH, "third.jsonl", columns=by_id)
    with pytest.raises(UserError, match=r"problem_id . has another answer in the study"):
        study.add(rows("fourth", "ACB", model="n"), MATH, "fourth.jsonl", columns=by_id)


@pytest.mark.parametrize(("row", "family"), [(question, MATH), (formula, VERDICT_ONLY)])
def test_rows_that_gain_a_problem_id_are_not_doubled(study, row, family):
    rows = [row(id, "SAT", key=f"p-{id}", formula=[[n], [2, 3]]) for n, id in enumerate("abc", 1)]
    study.add(rows, family)
    assert study.add(rows, family, columns={"problem_id": "key"}).known == 3
    assert sorted(r.problem.problem_id for r in study.rollouts) == ["p-a", "p-b", "p-c"]


def test_problems_with_one_text_and_ids_of_their_own_stay_apart(study):
    for id in "ab":
        study.add([question("x", "4", problem_id=id)], MATH, f"{id}.jsonl")
    assert len(study.rollouts) == 2
