import gzip

import pandas as pd
import pytest

from satdyn.errors import UserError
from satdyn.tasks.contract import Selection
from satdyn.tasks.math.family import MathFamily
from satdyn.tasks.rows import Frame

MATH = MathFamily()
ASKED = {"model": "m", "answer": "4"}
USER = {"role": "user", "content": "Two and two?"}
SHAPES = {
    "messages": {"messages": [USER, {"role": "assistant", "content": "4"}]},
    "blocks": {
        "messages": [USER, {"role": "assistant", "content": [{"type": "text", "text": "4"}]}]
    },
    "sharegpt": {
        "conversations": [{"from": "human", "value": "Two and two?"}, {"from": "gpt", "value": "4"}]
    },
}


@pytest.mark.parametrize("n_rows", [1, 2])
@pytest.mark.parametrize("shape", SHAPES)
def test_a_chat_gives_its_last_reply_and_its_question(study, shape, n_rows):
    rows = [ASKED | SHAPES[shape]] * n_rows
    assert study.add(rows, MATH).added == n_rows
    stored = study.rollouts[0]
    assert (stored.response, stored.messages) == ("4", [USER])
    assert stored.problem.data["question"] == "Two and two?"
    pd.DataFrame(rows).to_csv(study.inputs / "rows.csv")
    assert study.add(study.inputs, MATH).known == 2 * n_rows
    assert study.add(Frame(pd.DataFrame(rows)), MATH).known == n_rows


def test_a_chat_without_a_reply_is_a_prompt_or_a_failed_request(study):
    with pytest.raises(UserError, match=r"columns.response=NAME"):
        study.add([ASKED | {"messages": [USER], "output": "4"}], MATH)
    result = study.add([ASKED | {"messages": [USER]}, ASKED | SHAPES["messages"]], MATH)
    assert (result.added, result.failed) == (1, 1)


@pytest.mark.parametrize("column", ["response", "responses", "generations"])
def test_a_list_of_responses(study, column):
    row = ASKED | {column: ["4", "4", "So", None], "n_tokens": 9, "ok": [True, True, False, None]}
    row["finish_reason"] = ["stop", "stop", "repetition", None]
    columns = {"correct": "ok"} | ({"response": column} if column == "generations" else {})
    assert study.add([row], MATH, columns=columns).failed == 1
    found = [(r.sample, r.finish_reason, r.given_correct, r.n_tokens) for r in study.rollouts]
    assert found == [
        (0, "stop", True, None),
        (1, "stop", True, None),
        (2, "repetition", False, None),
    ]
    assert sorted(study.tables.rollouts["looping"]) == [False, False, True]
    with pytest.raises(UserError, match=r"line 1: .* so correct must be a list of 4"):
        study.add([row | {"ok": True}], MATH, columns=columns)


@pytest.mark.parametrize("path", ["Out.choices.0.text", "out.choices[-1].text", "out.choices.text"])
def test_dotted_paths(study, path):
    row = {"out": {"choices": [{"text": "4"}]}, "Meta": {"Gold": 4}, "meta.name": "m"}
    columns = {"response": path, "answer": "meta.gold", "model": "meta.name"}
    study.add([row], MATH, columns=columns)
    assert (study.rollouts[0].model, study.accuracy) == ("m", (1, 1))
    for field in ("response", "level"):
        with pytest.raises(UserError, match=r"no column 'out.txt'"):
            study.add([row], MATH, columns=columns | {field: "out.txt"})


def test_rs_na_is_no_data(study):
    path = study.write("r.csv", [])
    names = "reasoning,group,level,condition,parent_id,sample,finish_reason,prompt,line_scores"
    path.write_text(f'"",id,answer,response,{names}\n"1","a","4","4"{",NA" * 9}\n')
    study.add(path, MATH, name="m")
    [stored] = study.rollouts
    assert (stored.reasoning, stored.prompt, stored.condition) == (None, None, "T0")
    assert (stored.problem.group, stored.problem.level) == (None, None)


def test_a_frame_and_a_gzip_file_hold_the_rows_of_their_file(study):
    rows = [ASKED | {"id": 1, "response": "4", "level": 2, "line_scores": [5]}]
    rows.append(ASKED | {"id": 2, "response": "5", "parent_id": 1, "n_tokens": 3})
    path = study.write("rows.jsonl", rows)
    frame = pd.read_json(path, lines=True, dtype=False)
    study.add(Frame(frame.convert_dtypes().set_index("id")), MATH)
    path.with_name("rows.jsonl.gz").write_bytes(gzip.compress(path.read_bytes()))
    result = study.add(study.inputs, MATH)
    assert (result.added, result.known, result.revised) == (0, 4, 0)


def reply(custom_id, content, **message):
    choice = {
        "message": {"role": "assistant", "content": content} | message,
        "finish_reason": "stop",
    }
    usage = {
        "prompt_tokens": 7,
        "completion_tokens": 9,
        "completion_tokens_details": {"reasoning_tokens": 6},
    }
    body = {"id": f"reply-{custom_id}", "model": "m-2026", "choices": [choice], "usage": usage}
    return {
        "id": "b",
        "custom_id": custom_id,
        "response": {"status_code": 200, "body": body},
        "error": None,
    }


@pytest.mark.parametrize("whole_folder", [True, False])
def test_a_batch_with_its_input_and_errors(study, whole_folder):
    ids = ["q-0", "q-1", "q-2", "q-3", "q-4", "q-5"]
    study.write(
        "input.jsonl", [{"custom_id": i, "body": {"model": "m", "messages": [USER]}} for i in ids]
    )
    limited = {"status_code": 429, "body": {"error": {"message": "Slow down."}}}
    output = study.write(
        "output.jsonl",
        [
            reply("q-0", "4"),
            reply("q-1", None, refusal="No."),
            reply("q-2", "5"),
            {"custom_id": "q-3", "response": limited},
        ],
    )
    study.write(
        "errors.jsonl", [{"custom_id": "q-4", "response": None, "error": {"message": "Expired."}}]
    )
    problems = study.write("problems.jsonl", [{"problem_id": "q", "answer": "4"}])
    for _ in range(2):
        study.add(study.inputs if whole_folder else output, MATH, problem_file=problems)
    assert study.accuracy == (2, 0.5)
    right = study.by_id["q-0"]
    assert (right.model, right.messages, right.problem.problem_id) == ("m-2026", [USER], "q")
    assert (right.n_tokens, right.n_prompt_tokens, right.n_reasoning_tokens) == (9, 7, 6)
    assert {failure.model for failure in study.failures} == {"m-2026"}
    assert [failure.cause for failure in study.failures] == [
        "Expired",
        "Slow down",
        "the batch's output has no line for the request",
        "the model refused: No",
    ]


def test_a_batch_of_the_responses_api_is_joined_by_its_question(study):
    said = {"type": "message", "content": [{"type": "output_text", "text": "It is"}]}
    body = {
        "model": "m",
        "status": "incomplete",
        "incomplete_details": {"reason": "max_output_tokens"},
    }
    body["output"] = [{"type": "reasoning", "summary": []}, said]
    study.write("input.jsonl", [{"custom_id": "request-1", "body": {"input": "Two and two?"}}])
    study.write("output.jsonl", [{"custom_id": "request-1", "response": {"body": body}}])
    study.write("problems.jsonl", [{"problem_id": "q", "answer": "4", "question": "Two and two?"}])
    assert not study.add(study.inputs, MATH).errors
    [stored] = study.rollouts
    assert (stored.response, stored.finish_reason, stored.problem.problem_id) == (
        "It is",
        "length",
        "q",
    )


def test_a_decimal_comma_is_not_taken_for_a_list(study):
    path = study.write("a.csv", [])
    path.write_text("question;answer;response;temp\nHalf of one?;0,5;0,5;0,6\n")
    with pytest.raises(UserError, match=r"line 2: the answer 0,5 .* Write 0\.5 or 0, 5"):
        study.add(path, MATH)
    with pytest.raises(UserError, match="line 2: the answer 0,5"):
        MathFamily(path=path).problems(Selection())
    path.write_text(path.read_text().replace("0,5", "0.5", 1))
    study.add(path, MATH, name="m", columns={"variant": "temp"})
    assert [(r.model, r.response) for r in study.rollouts] == [("m (temp=0.6)", "0,5")]
