"""The lm-eval and Inspect logs in logs/ were written by those harnesses: see logs/make.py."""

import json
import shutil
import zipfile
from collections import Counter
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from satdyn.errors import UserError
from satdyn.study.index import Index
from satdyn.study.ingest.importer import ingest
from satdyn.study.parsing import UNCLOSED, Reader
from satdyn.study.records import ParseSettings
from satdyn.study.store import Store
from satdyn.tasks.math.family import MathFamily
from satdyn.tasks.sat.family import Sat

LOGS = Path(__file__).parent / "logs"
LM_EVAL_SUMS = next(LOGS.glob("lm-eval/*/samples_sums*"))
LM_EVAL_FORMULAS = next(LOGS.glob("lm-eval/*/samples_formulas*"))
READER = Reader(ParseSettings())


@pytest.fixture
def store(tmp_path):
    return Store(tmp_path / "study")


def load(store, path, family=None, **options):
    result = ingest(store, family or MathFamily(), path, **options)
    assert not result.errors
    return [record for record, _ in store.scan([], store.files()) if record.kind == "rollout"]


def grade(rollout):
    return READER.grade(rollout, READER.parts(rollout))


def test_lm_eval_counts_each_repeat_once_whatever_the_filters(store):
    rollouts = load(store, LM_EVAL_SUMS)
    assert [(r.problem.data["answer"], r.sample) for r in rollouts] == [
        (answer, sample) for answer in ("007", "42") for sample in (0, 1)
    ]
    # The third question was logged with empty strings.
    assert len(Index.of(store).failures) == 2
    assert {r.model for r in rollouts} == {"acme/tiny-thinker"}
    assert rollouts[0].messages == [{"role": "user", "content": "What is 3 plus 4?"}]
    assert [grade(r).outcome for r in rollouts[:4:2]] == ["correct_complete", "wrong_complete"]


def test_a_logs_own_answers_and_grades(store):
    load(store, LOGS / "inspect/sums.eval", columns={"claim": "target", "correct": None})
    assert {r.given_claim for r in Index.of(store).rollouts()} == {"007", "42", "1024"}
    with pytest.raises(UserError, match=r"no column 'scores.none.value'"):
        load(store, LOGS / "inspect/sums.eval", columns={"correct": "scores.none.value"})
    with pytest.raises(UserError, match="2 responses, so claim must be a list of 2"):
        load(store, LM_EVAL_SUMS, columns={"claim": "filtered_resps"})


def test_a_log_out_of_its_folder_takes_the_given_name(store, tmp_path):
    moved = shutil.copy(LM_EVAL_SUMS, tmp_path / "renamed.txt")
    assert {r.model for r in load(store, moved, name="mine")} == {"mine"}


@pytest.mark.parametrize("name", ["sums.eval", "sums.json"])
def test_inspect(store, name):
    rollouts = load(store, LOGS / "inspect" / name)
    assert [(r.source_id, r.sample) for r in rollouts] == [(i, s) for s in (0, 1) for i in "123"]
    inline, separate, cut = rollouts[:3]
    assert READER.parts(inline).thinking.strip() == "Three, then four more."
    assert grade(inline).outcome == "correct_complete"
    assert separate.reasoning == "Six sevens.\nWait, is it 48?"
    assert separate.response.strip() == "I get \\boxed{48}."
    assert (separate.finish_reason, separate.n_tokens, separate.n_prompt_tokens) == ("stop", 23, 11)
    assert [message["role"] for message in separate.messages] == ["system", "user"]
    assert (cut.finish_reason, cut.response) == ("length", "")
    assert cut.model == "openai-api/local/acme/tiny-thinker"


def test_both_of_inspects_formats_hold_the_same_rollouts(store):
    first = ingest(store, MathFamily(), LOGS / "inspect/sums.eval")
    second = ingest(store, MathFamily(), LOGS / "inspect/sums.json")
    assert (first.added, first.failed, second.added, second.known) == (6, 2, 0, 6)


def test_the_harnesses_agree_on_what_a_problem_is(store):
    load(store, LM_EVAL_SUMS)
    rollouts = load(store, LOGS / "inspect/sums.eval")
    assert list(Counter(r.problem.problem_id for r in rollouts).values()) == [4, 4, 2]


def test_a_killed_inspect_run_with_a_retry_and_attachments(store, tmp_path):
    log = json.loads((LOGS / "inspect/sums.json").read_text())
    sample = log["samples"][0]
    with zipfile.ZipFile(tmp_path / "killed.eval", "w") as archive, pytest.warns(UserWarning):
        archive.writestr("_journal/start.json", json.dumps({"eval": log["eval"]}))
        archive.writestr("samples/1_epoch_1.json", json.dumps(sample))
        sample["output"]["choices"][0]["message"]["content"] = [
            {"type": "reasoning", "reasoning": "c2VjcmV0", "redacted": True},
            {"type": "text", "text": "attachment://key"},
        ]
        sample["attachments"] = {"key": "Second try."}
        archive.writestr("samples/1_epoch_1.json", json.dumps(sample))
    [rollout] = load(store, tmp_path / "killed.eval")
    assert (rollout.response, rollout.reasoning) == ("Second try.", None)


@pytest.mark.parametrize("name", ["sums.eval", "sums.json"])
def test_half_a_log_is_refused(store, tmp_path, name):
    (tmp_path / name).write_bytes((LOGS / "inspect" / name).read_bytes()[:5000])
    with pytest.raises(UserError, match=r"is damaged|not valid JSON"):
        load(store, tmp_path / name)


@pytest.mark.parametrize("log", [LM_EVAL_FORMULAS, LOGS / "inspect/formulas.eval"])
def test_a_log_without_formulas_is_joined_to_its_problems(store, tmp_path, log):
    with pytest.raises(UserError, match="problem_file=FILE"):
        load(store, log, Sat(name="sat"))
    problems = tmp_path / "problems.csv"
    problems.write_text('problem_id,level,formula\neasy,1,"[[1],[-1,2]]"\nclash,1,"[[1],[-1]]"\n')
    rollouts = load(store, log, Sat(name="sat"), problem_file=problems)
    assert Counter((r.problem.label, r.problem.level, grade(r).outcome) for r in rollouts) == {
        ("SAT", 1, "correct_complete"): 2,
        ("UNSAT", 1, "wrong_complete"): 2,
    }


TEXTS = ["Hm.</think>\\boxed{5}", "Hm, perhaps \\boxed{5}, or"]
OLD = {
    "example": "2 + 3?",
    "full_prompt": "User: 2 + 3?\nAssistant: <think>\n",
    "predictions": TEXTS,
    "gold": ["5"],
    "cont_tokens": [[[1, 2, 3], [4, 5]]],
    "truncated": [1],
}
LIGHTEVAL = {
    "0.7": {key: value if isinstance(value, str) else repr(value) for key, value in OLD.items()},
    "0.10": OLD,
    "0.13": {
        "doc": {"query": "2 + 3?", "choices": ["4", "5"], "gold_index": [1], "id": "0"},
        "model_response": {
            "input": OLD["full_prompt"],
            "text": TEXTS,
            "text_post_processed": ["\\boxed{5}", ""],
            "output_tokens": [[1, 2, 3], [4, 5]],
        },
    },
}


@pytest.mark.parametrize("version", LIGHTEVAL)
def test_lighteval(store, tmp_path, version):
    folder = tmp_path / "out/details/acme/tiny/2025-01-02T03-04-05.678"
    folder.mkdir(parents=True)
    pq.write_table(pa.Table.from_pylist([LIGHTEVAL[version]]), folder / "details_sums.parquet")
    done, unfinished = load(store, tmp_path / "out")
    assert (done.model, done.n_tokens, unfinished.n_tokens) == ("acme/tiny", 3, 2)
    assert (grade(done).outcome, grade(unfinished).detail) == ("correct_complete", UNCLOSED)


def test_real_lighteval_files(store, data):
    rollouts = load(store, data / "math/lighteval")
    assert list(Counter(r.model for r in rollouts).values()) == [60] * 4
    assert len({r.problem.problem_id for r in rollouts}) == 60
    assert all(READER.parts(r).closed == ("</think>" in r.response) for r in rollouts)
    assert all(1 < len(r.response) / r.n_tokens < 6 for r in rollouts)


def test_runs_at_two_temperatures_are_not_pooled(study):
    text = LM_EVAL_SUMS.read_text()
    study.inputs.mkdir()
    for file, temperature, answer in (("a", "0.0", "42"), ("b", "0", "43"), ("c", "0.6", "44")):
        log = text.replace('"temperature": 0.0', f'"temperature": {temperature}')
        (study.inputs / f"{file}.jsonl").write_text(log.replace("boxed{", "boxed{" + answer))
        study.add(study.inputs / f"{file}.jsonl", MathFamily(), name="m")
        assert file == "c" or set(study.tables.rollouts["model"]) == {"m"}
    counts = study.tables.rollouts["model"].value_counts().to_dict()
    assert counts == {"m (temperature=0)": 8, "m (temperature=0.6)": 4}


def test_inspects_settings_are_the_tasks_over_the_models(study):
    log = json.loads((LOGS / "inspect/sums.json").read_text())
    log["eval"]["model_generate_config"] = {"temperature": 1.0, "top_p": 0.9, "timeout": 5}
    log["plan"]["config"] = {"temperature": 0.6}
    study.add([log], MathFamily(), "log.json")
    assert study.rollouts[0].logged_sampling == {"temperature": 0.6, "top_p": 0.9}
