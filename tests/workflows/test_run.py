import json
import shutil

import pandas as pd
import pytest

from satdyn import load
from satdyn.study.index import Index
from satdyn.study.store import Store
from satdyn.tasks.contract import Family, Grade, Outcome, Problem
from tests.commands import satdyn, served
from tests.folders import graded
from tests.scripted import optimist, perfect, prompt_of
from tests.server import Reply, Server

SMALL = ["level=1", "problems=4", "report=false"]


def test_a_run_is_graded_shown_and_loaded(tmp_path):
    study = tmp_path / "études (1) [a] ${x}"
    with Server(optimist) as server:
        ran = satdyn("run", *served(server, study), *SMALL, "samples=2", "conditions=[T0,D1]")
    assert "accuracy" in ran.output
    assert len(server.requests) == len({body["seed"] for body in server.requests}) == 16
    loaded = load(study)
    counts = loaded.rollouts.groupby(["label", "outcome", "wrong_sat"]).size().to_dict()
    assert counts == {("SAT", "correct_complete", False): 8, ("UNSAT", "wrong_complete", True): 8}
    assert all(type(cell) is list and len(cell) == 3 for cell in loaded.rollouts["assignment"])
    outcomes = pd.read_csv(study / "results" / "outcomes.csv")
    assert outcomes[["level", "label", "condition", "n", "accuracy"]].to_numpy().tolist() == [
        [1, "SAT", "D1", 4, 1],
        [1, "SAT", "T0", 4, 1],
        [1, "UNSAT", "D1", 4, 0],
        [1, "UNSAT", "T0", 4, 0],
    ]
    assert loaded.results["frontier"]["regime"].tolist() == ["too_easy"]
    assert [path.name for path in tmp_path.iterdir()] == [study.name]


def test_only_what_is_missing_is_asked_for(tmp_path):
    def asked(*keys):
        with Server(perfect) as server:
            satdyn("run", *served(server, tmp_path), "level=1", "analyze=false", *keys)
        return len(server.requests)

    assert asked("problems=4") == 4
    assert asked("problems=4", "backend.concurrency=1") == 0
    assert asked("problems=6") == 2
    assert asked("problems=6", "samples=2") == 6
    assert asked("problems=6", "samples=2", "conditions=[D2,T0]") == 12
    assert asked("problems=6", "seed=1") == 6
    # With nothing missing, a server that has gone is not missed.
    with Server(perfect) as gone:
        keys = served(gone, tmp_path)
    satdyn("run", *keys, *SMALL)
    assert load(tmp_path).rollouts["model"].value_counts().to_dict() == {"scripted": 30}


def test_changed_settings_are_never_pooled(tmp_path):
    (tmp_path / "T0.txt").write_text("Is this satisfiable? {formula} \\boxed{}")
    study = tmp_path / "study"
    with Server(perfect) as server:
        keys = [*served(server, study), *SMALL]
        satdyn("run", *keys, "analyze=false")
        satdyn("run", *keys, "analyze=false", "sampling.temperature=1")
        satdyn("run", *keys, "analyze=false", "task.generator=twin")
        satdyn("run", *keys, f"task.templates={tmp_path}")
    assert prompt_of(server.requests[-1]).endswith("\\boxed{}")
    rollouts = load(study).rollouts
    assert rollouts.groupby(["task", "model", "condition"]).size().tolist() == [4] * 4
    assert set(rollouts["task"]) == {"sat (generator=twin)", "sat (generator=uniform)"}
    assert set(rollouts["model"]) == {"scripted (temperature=0.6)", "scripted (temperature=1.0)"}
    assert rollouts["condition"].str.fullmatch(r"T0 \(template=\w+\)").all()


def test_a_failed_request_is_named_never_graded_and_tried_again(tmp_path):
    def flaky(body):
        return Reply("no room", status=400) if "overseer" in prompt_of(body) else perfect(body)

    keys = [*SMALL, "conditions=[T0,D1]"]
    with Server(flaky) as server:
        ran = satdyn("run", *served(server, tmp_path), *keys, ok=False)
    assert "4 of 8 rollouts are still missing" in ran.output
    assert "no room" in ran.output
    assert set(load(tmp_path).rollouts["condition"]) == {"T0"}
    assert load(tmp_path).results["outcomes"]["provisional"].all()
    with Server(perfect) as server:
        satdyn("run", *served(server, tmp_path), *keys)
    assert len(server.requests) == 4
    assert not load(tmp_path).results["outcomes"]["provisional"].any()


@pytest.mark.parametrize(
    ("reply", "detail"),
    [
        (Reply("Final answer: UNSAT", finish_reason="length"), "token_limit"),
        (Reply(None, reasoning="So it is UNSAT.", finish_reason="length"), "token_limit"),
        (Reply("<think>Final answer: UNSAT"), "thinking_never_closed"),
        (Reply("Final answer: UNSAT</think>\n"), "nothing_after_thinking"),
        (Reply("Let me go over the second clause once more. " * 80), "loop"),
    ],
)
def test_unfinished_text_is_truncated_whatever_it_says(tmp_path, reply, detail):
    with Server(lambda _: reply) as server:
        satdyn("run", *served(server, tmp_path), "problems=1", "report=false")
    row = load(tmp_path).rollouts.iloc[0]
    assert (row["outcome"], row["detail"]) == ("truncated_or_looping", detail)
    assert pd.isna(row["claim"])


def test_a_token_cap_ends_the_run_unfinished(tmp_path):
    reply = Reply("UNSAT", usage={"prompt_tokens": 50, "completion_tokens": 50})
    keys = ["problems=20", "sampling.max_tokens=100", "backend.max_total_tokens=500"]
    with Server(lambda _: reply) as server:
        ran = satdyn("run", *served(server, tmp_path), *keys, "analyze=false", ok=False)
    assert len(server.requests) == 5
    assert "max_total_tokens" in ran.output


def test_a_sweep_goes_on_past_a_failed_job_and_analyses_once(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with Server(perfect) as server:
        keys = [*served(server, "é (1)"), "level=1,99,2", "problems=2", "report=false"]
        ran = satdyn("run", "-m", *keys, ok=False)
    assert ran.output.index("level=99 is not one of") < ran.output.rindex("rollouts planned")
    assert ran.output.count("Outcomes on sat") == 1
    assert "1 of 3 jobs failed" in ran.output
    assert set(load("é (1)").rollouts["level"]) == {1, 2}
    assert [path.name for path in tmp_path.iterdir()] == ["é (1)"]


@pytest.mark.parametrize("command", [["run"], ["run", "-m"], ["analyze"], ["intervene"]])
def test_a_study_of_a_newer_format_is_refused_untouched(tmp_path, command):
    (tmp_path / "study.json").write_text('{"format": 99}')
    assert "newer" in satdyn(*command, f"study={tmp_path}", ok=False).output
    assert [path.name for path in tmp_path.iterdir()] == ["study.json"]


def test_the_earliest_of_two_records_counts_and_order_leaves_no_mark(tmp_path):
    first, second = tmp_path / "first", tmp_path / "second"
    for study, script in ((first, perfect), (second, optimist)):
        with Server(script) as server:
            satdyn("run", *served(server, study), *SMALL)
    for number, path in enumerate((first / "raw").iterdir()):
        lines = path.read_bytes().splitlines(keepends=True)
        (second / "raw" / f"z{number}.jsonl").write_bytes(b"".join(reversed(lines)))
    satdyn("analyze", f"study={second}", "report=false")
    pd.testing.assert_frame_equal(load(first).rollouts, load(second).rollouts)


def test_derived_files_can_be_rebuilt_and_a_users_own_are_kept(tmp_path):
    with Server(perfect) as server:
        satdyn("run", *served(server, tmp_path, model="=1+1"), *SMALL)
    before = (tmp_path / "results" / "outcomes.csv").read_text()
    assert ",'=1+1," in before
    assert set(load(tmp_path).results["outcomes"]["model"]) == {"=1+1"}
    shutil.rmtree(tmp_path / "tables")
    (tmp_path / "results" / "mine.csv").write_text("kept")
    satdyn("analyze", f"study={tmp_path}", "report=false")
    assert (tmp_path / "results" / "outcomes.csv").read_text() == before
    assert (tmp_path / "results" / "mine.csv").read_text() == "kept"


def test_a_record_explains_itself_and_holds_no_key_or_address(tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-very-secret")
    with Server(perfect) as server:
        satdyn("run", *served(server, tmp_path), "problems=1", "analyze=false")
    (rollout,) = Index.of(Store(tmp_path)).rollouts()
    assert rollout.messages == server.requests[0]["messages"]
    assert rollout.response == perfect(server.requests[0])
    assert rollout.made_with["satdyn"]
    raw = "".join(path.read_text() for path in (tmp_path / "raw").iterdir())
    assert "very-secret" not in raw
    assert "127.0.0.1" not in raw
    assert json.loads((tmp_path / "study.json").read_text())["format"] == 2


def count_letters(trace):
    return len(trace.answer)


def test_a_users_feature_is_remembered_until_it_is_dropped(tmp_path):
    with Server(perfect) as server:
        satdyn("run", *served(server, tmp_path), *SMALL, "analyze=false")
    keys = [f"study={tmp_path}", "report=false"]
    assert "no_such" in satdyn("analyze", *keys, "features=[no_such.thing]", ok=False).output
    satdyn("analyze", *keys, f"features=[{__name__}.count_letters]")
    satdyn("analyze", *keys)
    rollouts = load(tmp_path).rollouts
    assert rollouts["count_letters"].tolist() == rollouts["n_chars"].tolist()
    satdyn("analyze", *keys, "features=[]")
    assert "count_letters" not in load(tmp_path).rollouts


@pytest.mark.parametrize("name", ["scripted", "."])
def test_a_served_model_at_another_revision_is_another_variant(tmp_path, name):
    with Server(perfect) as server:
        keys = [*served(server, tmp_path, name), *SMALL]
        for revision in ("null", "v2", "v2", "v3"):
            satdyn("run", *keys, f"model.revision={revision}", "analyze=false")
        assert len(server.requests) == 12
        satdyn("intervene", *keys, "model.revision=v2", "trigger=unsat", "arms=placebo")
    sizes = load(tmp_path).rollouts["model"].value_counts().to_dict()
    assert sizes == {f"{name} (revision={r})": n for r, n in [("null", 4), ("v2", 6), ("v3", 4)]}


def test_a_change_that_no_identity_holds_is_pointed_out(tmp_path):
    questions = tmp_path / "questions.csv"
    with Server(lambda _: r"\boxed{2}") as server:
        keys = [*served(server, tmp_path), "task=math", f"task.path={questions}", "analyze=false"]
        questions.write_text("question,answer\nOne and one?,3\n")
        satdyn("run", *keys)
        assert "Note" not in satdyn("run", *keys).output
        assert "stored as scripted" in satdyn("run", *keys, "model.name=newer").output
    assert len(server.requests) == 1


def test_a_raw_folder_that_was_copied_whole_is_merged(tmp_path):
    with Server(perfect) as server:
        for name in "ab":
            satdyn("run", *served(server, tmp_path / name, name), *SMALL, "analyze=false")
    shutil.copytree(tmp_path / "b" / "raw", tmp_path / "a" / "raw" / "raw")
    assert graded(tmp_path / "a")["model"].value_counts().to_dict() == {"a": 4, "b": 4}


def test_a_sweep_over_studies_logs_into_the_first_and_no_library_chatters(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with Server(perfect) as server:
        ran = satdyn("run", "-m", *served(server, "a,b"), "problems=1", "analyze=false")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a", "b"]
    assert (tmp_path / "a" / "logs").is_dir()
    assert "#1" in ran.output
    assert "POST" not in ran.output


def test_a_result_that_no_longer_holds_goes_even_if_the_tables_were_deleted(tmp_path):
    with Server(optimist) as server:
        keys = [*served(server, tmp_path), *SMALL]
        satdyn("run", *keys)
    (tmp_path / "results" / "old.csv").write_text("")
    with (tmp_path / ".derived").open("a") as listing:
        listing.write("\nresults/old.csv")
    shutil.rmtree(tmp_path / "tables")
    satdyn("run", *keys)
    assert not (tmp_path / "results" / "old.csv").exists()


class Powers(Family):
    prompts = {"T0": "Halve {n}."}

    def problems(self, selection):
        return [Problem(problem_id="large", data={"n": 2**100})]

    def fields(self, problem, earlier_claim):
        return {"n": str(problem.data["n"])}

    def grade(self, problem, answer):
        assert answer == str(problem.data["n"] // 2)
        return Grade(Outcome.CORRECT, "equal", columns={"assignment": "text"})


def test_a_family_may_hold_large_numbers_and_an_assignment_of_its_own_kind(tmp_path):
    with Server(lambda _: str(2**99)) as server:
        satdyn("run", *served(server, tmp_path), f"task._target_={__name__}.Powers", "report=false")
    assert load(tmp_path).rollouts["assignment"].tolist() == ["text"]


def test_other_weights_in_a_folder_under_home_are_another_model(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / "ckpt").mkdir()
    (tmp_path / "ckpt" / "config.json").write_text("{}")
    keys = ["model=custom", "model.id=~/ckpt", "backend=transformers", "dry_run=true", "problems=1"]
    revisions = set()
    for weights in ("before", "after"):
        (tmp_path / "ckpt" / "model.safetensors").write_text(weights)
        output = satdyn("run", f"study={tmp_path / 'study'}", *keys).output
        revisions.update(word for word in output.split() if word.startswith("revision=folder-"))
    assert len(revisions) == 2
