import csv
import json
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import yaml

from satdyn.errors import UserError
from satdyn.tasks.contract import Outcome, Selection
from satdyn.tasks.math.family import MathFamily, _warn_of_nameless_questions
from satdyn.tasks.math.published import Aime, Aime24, Aime25, Gpqa, OmniMath
from satdyn.tasks.registry import make_family
from satdyn.tasks.templates import find_template

ALL = Selection()


def jsonl(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def sums(numbers, **more):
    return [{"question": f"What is {n} + 1?", "answer": n + 1, **more} for n in numbers]


def answers(problems):
    return [problem.data["answer"] for problem in problems]


@pytest.mark.parametrize("name", ["math", "aime", "aime24", "aime25", "gpqa", "omnimath"])
def test_each_config_makes_a_family_whose_prompts_hold_the_question(name):
    config = yaml.safe_load((Path(__file__).parents[3] / f"conf/task/{name}.yaml").read_text())
    family = make_family(config)
    assert (family.name, family.confidential) == (name, name == "gpqa")
    problem = family.read_problem({"question": "Is {x} {closing}?", "answer": "A"})
    for template in ("T0", *family.arms):
        prompt = find_template(family, template).fill(family.fields(problem, None))
        assert "Is {x} {closing}?" in prompt
        assert prompt.endswith(r"\boxed{}.")
    assert family.read_problem(family.export(problem)) == problem


def test_own_questions_keep_their_text(tmp_path):
    path = tmp_path / "mine.csv"
    path.write_text('ID,Problem,Answer\nq1,"Two\nlines?",025\nq2,Which?,None\n', "utf-8-sig")
    problems = MathFamily(path=path).problems(ALL)
    assert [problem.problem_id for problem in problems] == ["q1", "q2"]
    assert (problems[0].data["question"], answers(problems)) == ("Two\nlines?", ["025", "None"])


@pytest.mark.parametrize(
    ("given", "answer"),
    [
        (0, "0"),
        (70.0, "70"),
        (1e-07, "0.0000001"),
        (["4"], "4"),
        ("Six and six.\n#### 12", "12"),
        (r"So it is $\boxed{\frac{1}{2}}$.", r"\frac{1}{2}"),
    ],
)
def test_reference_answers(given, answer):
    assert MathFamily().read_problem({"answer": given, "problem_id": 0}).data == {"answer": answer}


def test_an_answer_alone_names_a_problem(caplog):
    _warn_of_nameless_questions.cache_clear()
    four, again, five = (MathFamily().read_problem({"answer": each}) for each in ("4", 4, "5"))
    assert four.problem_id == again.problem_id != five.problem_id
    assert caplog.text.count("columns.question=NAME") == 1
    with pytest.raises(UserError, match="without its question"):
        MathFamily().fields(four, None)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([], "holds no questions"),
        ([{"text": "Why?", "answer": 1}], "line 1: no column 'question'"),
        ([*sums([1]), {"question": "Why?", "answer": None}], "line 2: the answer is empty"),
        ([*sums([1]), {"question": "Why?", "answer": [1, 2]}], "line 2: the answer must be text"),
        ([{"question": " ", "answer": 1}], "line 1: the question is empty"),
        (sums([1, 2], id="same"), "line 2 has the id or question of an earlier row"),
    ],
)
def test_bad_files(tmp_path, rows, message):
    with pytest.raises(UserError, match=message):
        MathFamily(path=jsonl(tmp_path / "bad.jsonl", rows)).problems(ALL)


def test_a_missing_path_is_named(tmp_path):
    with pytest.raises(UserError, match=r"add task\.path=FILE"):
        MathFamily().problems(ALL)
    with pytest.raises(UserError, match="does not exist"):
        Aime24(path=tmp_path / "nowhere").problems(ALL)
    with pytest.raises(UserError, match="no file of questions"):
        Aime24(path=tmp_path).problems(ALL)


def test_levels_and_prefixes(tmp_path):
    rows = sums([1, 2, 3], level=1) + sums([4], level="2") + sums([5], level="2.0")
    family = MathFamily(path=jsonl(tmp_path / "graded.jsonl", rows))
    assert answers(family.problems(Selection(per_level=1, seed=9))) == ["2", "5"]
    assert answers(family.problems(Selection(levels=(2,), per_level=7))) == ["5", "6"]
    with pytest.raises(UserError, match=r"no level 3\. Its levels are 1, 2"):
        family.problems(Selection(levels=(3,)))
    with pytest.raises(UserError, match="leave level out"):
        Aime25(path=family.path).problems(Selection(levels=(1,)))


def test_a_set_has_one_name_when_moved_or_sorted_and_differs_from_others(tmp_path):
    def variant(name, numbers):
        family = MathFamily(path=jsonl(tmp_path / name, sums(numbers)))
        return MathFamily().variant(family.problems(ALL)[0])

    first = variant("a/test.jsonl", [1, 2])
    assert first == variant("b/test.jsonl", [2, 1])
    assert first != variant("c/test.jsonl", [7, 8])
    assert first != variant("a/easy.jsonl", [1])


def test_downloaded_folders(tmp_path):
    table = pa.table({"id": [60], "problem": ["Count."], "solution": ["..."], "answer": ["025"]})
    (tmp_path / "both/2024/data").mkdir(parents=True)
    pq.write_table(table, tmp_path / "both/2024/data/train-00000-of-00001.parquet")
    jsonl(tmp_path / "both/2025/aime2025-II.jsonl", sums([2]))
    jsonl(tmp_path / "both/2025/aime2025-I.jsonl", sums([1]))
    jsonl(tmp_path / "both/2025/.cache/stale.jsonl", sums([9]))
    assert answers(Aime24(path=tmp_path / "both/2024").problems(ALL)) == ["025"]
    assert answers(Aime(path=tmp_path / "both").problems(ALL)) == ["025", "2", "3"]

    jsonl(tmp_path / "saved/state.json", [{"_fingerprint": "f"}])
    with pa.ipc.new_stream(tmp_path / "saved/data-00000-of-00001.arrow", table.schema) as stream:
        stream.write_table(table)
    assert answers(Aime24(path=tmp_path / "saved").problems(ALL)) == ["025"]


def test_omnimath_leaves_out_blank_and_repeated_rows_and_appeals(tmp_path, caplog):
    row = {"problem": "Name the shape.", "answer": "square", "domain": ["a"], "difficulty": 4.5}
    path = jsonl(tmp_path / "test.jsonl", [row, row, row | {"problem": "Prove it.", "answer": ""}])
    [problem] = OmniMath(path=path).problems(ALL)
    assert "1 distinct questions with an answer in 3 rows" in caplog.text
    assert OmniMath().grade(problem, r"\boxed{regular quadrilateral}").appeal
    assert Aime().grade(problem, r"\boxed{regular quadrilateral}").appeal is None


def test_gpqa_shuffles_by_seed_and_grades_letters(tmp_path):
    wrong = [f"Incorrect Answer {n}" for n in (1, 2, 3)]
    with (tmp_path / "gpqa_diamond.csv").open("w", newline="") as file:
        rows = [[f"Riddle {n}?", "None", "N/A", "010", "one\n", f"rec{n}"] for n in range(40)]
        csv.writer(file).writerows([["Question", "Correct Answer", *wrong, "Record ID"], *rows])
    (tmp_path / "gpqa_main.csv").write_text("Question\nNot this one\n")
    family = Gpqa(path=tmp_path)
    problems = family.problems(ALL)
    assert problems[:5] == family.problems(Selection(per_level=5))
    assert set(answers(problems)) == set("ABCD")
    reshuffled = family.problems(Selection(seed=1))
    assert answers(problems) != answers(reshuffled)
    assert family.variant(problems[0]) == family.variant(reshuffled[0])
    for number, problem in enumerate(problems):
        letter = problem.data["answer"]
        assert problem.problem_id == f"rec{number}"
        assert all(text in problem.data["question"] for text in (f"{letter}) None", ") 010"))
        assert Gpqa().grade(problem, rf"\boxed{{{letter}}}").outcome is Outcome.CORRECT


def test_gpqa_ingests_letters_only():
    assert Gpqa().read_problem({"answer": "(b)", "problem_id": "p"}).data["answer"] == "B"
    with pytest.raises(UserError, match="letter of the right option"):
        Gpqa().read_problem({"answer": "a proton", "problem_id": "p"})
