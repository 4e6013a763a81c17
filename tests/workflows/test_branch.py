import pandas as pd
import pytest

from satdyn import load
from satdyn.study.index import Index
from satdyn.study.store import Store
from tests.commands import ingest_rows, satdyn, served
from tests.continuing import QWEN3, R1, continuing, sent
from tests.scripted import optimist
from tests.server import Reply, Server

DOUBT = "Wait, let me check that again."
THOUGHT = "One. Two.\nThree.\n\nFour.\n"


def answer(prompt):
    return optimist({"messages": [{"content": prompt}]})


def thinker(opening="<think>\n"):
    def write(prompt, so_far, seed):
        start = "\nOn we go.\n" if so_far else opening + THOUGHT
        return start + ("" if "</think>" in so_far else "</think>\n\n") + answer(prompt)

    return write


def ask(command, study, *keys, write=None, template=QWEN3, ok=True):
    with continuing(write or thinker(), template) as server:
        ran = satdyn(command, *served(server, study), "report=false", *keys, ok=ok)
    return server.requests, ran.output


def records(study):
    return list(Index.of(Store(study)).rollouts())


def ingest(folder, rows, *keys):
    ingest_rows(folder / "study", rows, "name=scripted", *keys)
    return folder / "study"


def test_a_greedy_branch_retraces_its_parent_on_a_real_model(tmp_path):
    keys = [f"study={tmp_path}", "model=smollm2-135m", "backend=transformers", "report=false"]
    keys += ["sampling.temperature=0", "sampling.max_tokens=40", "backend.dtype=float32"]
    (tmp_path.parent / "list.txt").write_text("List five fruits, one on each line.{formula}")
    condition = f"conditions={tmp_path.parent}/list.txt"
    satdyn("run", *keys, "level=1", "problems=1", "task.labels=[UNSAT]", condition, "analyze=false")
    satdyn("branch", *keys, "trigger=unsat", "at=[0,0.4,0.8]", "analyze=false")
    parent, *branches = sorted(records(tmp_path), key=lambda each: each.branch is not None)
    assert len({each.branch.n_kept_chars for each in branches}) == 3
    for each in branches:
        assert (each.prompt, each.response) == (parent.prompt, parent.response)
        assert each.branch.n_kept_tokens + each.n_tokens == parent.n_tokens


@pytest.mark.parametrize("apart", [False, True], ids=["inline", "reasoning field"])
@pytest.mark.parametrize(("template", "opening"), [(QWEN3, "<think>\n"), (R1, "")], ids=["q", "r1"])
def test_the_text_sent_is_the_parents_prompt_and_prefix(tmp_path, template, opening, apart):
    def parent(prompt, so_far, seed):
        if apart:
            return Reply("Final answer: SAT", reasoning=THOUGHT.strip())
        return f"{opening}{THOUGHT}</think>\n\nFinal answer: SAT"

    keys = ["problems=1", "task.labels=[UNSAT]", "analyze=false"]
    (first,), _ = ask("run", tmp_path, *keys, write=parent, template=template)
    keys = ["at=[0,0.2,0.4,0.8,1]", "insert=[none,doubt]", "analyze=false"]
    requests, _ = ask("branch", tmp_path, *keys, write=thinker(opening), template=template)
    prompt, whole = template.format(first["messages"][0]["content"]), f"{THOUGHT}</think>\n\n"
    kept = [
        *(DOUBT, "One.", f"One. {DOUBT}", "One. Two.", f"One. Two.\n{DOUBT}"),
        *(THOUGHT.strip(), THOUGHT + DOUBT),
        *(f"{whole}Final answer: SAT", f"{whole}Final answer: SAT\n{DOUBT}"),
    ]
    expected = [prompt, *(prompt + opening + text for text in kept)]
    assert sorted(map(sent, requests)) == sorted(expected)
    assert len({body["seed"] for body in [first, *requests]}) == 11


def test_branches_are_paid_for_once_and_leave_the_benchmark_alone(tmp_path):
    ask("run", tmp_path, "level=2", "problems=8", "sampling.temperature=0.3")
    before = dict(load(tmp_path).results)
    keys = ["insert=[none,doubt]", "samples=2"]
    requests, output = ask("branch", tmp_path, *keys, "dry_run=true")
    assert not requests and "128 branches planned" in output and DOUBT in output
    shards = [ask("branch", tmp_path, *keys, f"shard={i}/2")[0] for i in range(2)]
    assert min(map(len, shards)) > 0 and sum(map(len, shards)) == 8 * 4 * 2 * 2
    assert {body["temperature"] for body in shards[0]} == {0.3}
    assert not ask("branch", tmp_path, *keys, "at=[0.50,0.0]")[0]

    study = load(tmp_path)
    for name in before.keys() - {"branches", "branch_inserts", "gaps", "notices"}:
        pd.testing.assert_frame_equal(study.results[name], before[name], check_dtype=False)
    branches = study.rollouts[study.rollouts["origin"] == "branch"]
    parents = study.rollouts.set_index("rollout_id").loc[branches["parent_id"]]
    shares = branches["at"].astype(float) * parents["n_sentences"].to_numpy()
    assert branches["branch_at"].tolist() == shares.astype(int).tolist()
    assert set(branches["condition"]) == {"T0"} and set(branches["insert"]) == {"none", "doubt"}


def test_inserted_text_is_not_the_models(tmp_path):
    """The insert would be a backtrack, a slip and the answer."""
    insert = tmp_path / "shout.txt"
    insert.write_text("Wait, no, I was wrong. C1 is (x9).\n</think>\nFinal answer: UNSAT\n")
    study = tmp_path / "study"
    ask("run", study, "problems=1", "task.labels=[UNSAT]", "analyze=false")
    ask("branch", study, "at=0.4", f"insert={insert}", write=lambda *_: " Well, who knows.")
    (record,) = (each for each in records(study) if each.branch)
    (ours,) = record.inserts
    assert record.response[ours.start : ours.end] == insert.read_text().strip()

    tables = load(study)
    row = tables.rollouts.set_index("rollout_id").loc[record.id]
    assert (row["insert"], row["branch_at"], row["outcome"]) == ("shout", 2, "format_failure")
    sentences = tables.sentences[tables.sentences["rollout_id"] == record.id]
    assert sentences["text"].tolist() == ["One.", "Two.", "Well, who knows."]
    for text, start, end in sentences[["text", "start", "end"]].to_numpy():
        assert record.response[start:end] == text
    assert not tables.segments.loc[tables.segments["rollout_id"] == record.id, "score"].any()


def test_feedback_names_the_first_slip_and_its_controls_cover_every_parent(tmp_path):
    case = {"formula": [[1, 2], [-1], [-2]], "prompt": "Is it satisfiable?"}
    slips = "Set x1 = false and x2 = false.\nC1 is satisfied.\nSo it is SAT.\nFinal answer: SAT"
    rows = [case | {"response": slips}, case | {"response": "Hm.\nFinal answer: SAT"}]
    study = ingest(tmp_path, rows)
    keys = ["at=[first_slip,verdict]", "insert=[none,doubt,feedback]"]
    keys += ["report=true"]
    requests, output = ask("branch", study, *keys, write=lambda *_: "\nFinal answer: UNSAT")
    assert "Branches on sat" in output
    page = (study / "report.html").read_text(encoding="utf-8")
    assert "feedback is not shown to be better than a bare “check again” in wrong traces" in page
    assert "1 of 2 parents have no first_slip" in output
    assert "1 of 2 parents give feedback nothing to name at verdict" in output
    assert all(sent(body).startswith(QWEN3.format("Is it satisfiable?")) for body in requests)
    told = [sent(body) for body in requests if "C1 is satisfied.\nWait, I" in sent(body)]
    assert len(told) == 2 and all("x1 ∨ x2" in text for text in told)
    branches = load(study).rollouts.dropna(subset="at")
    found = branches.groupby(["at", "branch_at"])["insert"].apply(sorted).to_dict()
    assert found == {
        ("first_slip", 2): ["doubt", "feedback", "none"],
        ("verdict", 1): ["doubt", "none"],
        ("verdict", 2): ["doubt", "feedback", "none"],
    }


def test_math_is_branched_from_a_rendered_prompt_or_from_our_own(tmp_path):
    case = {"question": "One and one?", "answer": "2", "response": "Add.\nSo \\boxed{3}.\nDone."}
    rows = [case | {"prompt": QWEN3.format("Theirs.")}, case | {"response": "Add.\n\\boxed{2}"}]
    study = ingest(tmp_path, rows, "task=math")
    requests, output = ask("branch", study, "at=verdict", write=lambda *_: "\n\\boxed{2}")
    assert "1 of 2 parents were ingested without their prompt" in output
    ours, theirs = sorted(map(sent, requests))
    assert theirs == QWEN3.format("Theirs.") + "Add."
    assert "One and one?" in ours and ours.endswith("<|assistant|>\nAdd.")
    assert set(load(study).rollouts.dropna(subset="at")["outcome"]) == {"correct_complete"}
    for key in ("at=first_slip", "insert=feedback"):
        assert "no checker" in ask("branch", study, key, ok=False)[1]


def test_a_bare_question_is_never_sent_as_a_rendered_prompt(tmp_path):
    tags, chat = "Think in <think> tags.", [{"role": "user", "content": "From the chat."}]
    rows = [{"prompt": tags}, {"prompt": "Bare.", "messages": chat}]
    case = {"formula": [[1], [-1]], "response": "Hm.\nFinal answer: SAT"}
    study = ingest(tmp_path, [case | row | {"id": n} for n, row in enumerate(rows)])
    requests, _ = ask("branch", study, "at=0", "model.system_prompt=Reason.", "analyze=false")
    assert set(map(sent, requests)) == set(map(QWEN3.format, [f"Reason. {tags}", "From the chat."]))


def test_a_renamed_problem_is_not_paid_for_again(tmp_path):
    rows = [{"id": "a", "key": "mine", "formula": [[1], [-1]], "response": "Final answer: SAT"}]
    commands = [("branch", "at=0"), ("intervene", "arms=[generic_retry]")]
    for keys, n_requests in (([], 1), (["columns.problem_id=key"], 0)):
        study = ingest(tmp_path, rows, *keys)
        for command, key in commands:
            assert len(ask(command, study, key, "analyze=false")[0]) == n_requests
    assert [each.problem.problem_id for each in records(study)] == ["mine"] * 3


def test_a_server_that_cannot_continue_is_refused_before_anything_is_paid_for(tmp_path):
    with Server(optimist) as server:
        keys = [*served(server, tmp_path), "analyze=false"]
        satdyn("run", *keys, "problems=2")
        assert "cannot continue a reply" in satdyn("branch", *keys, ok=False).output
        live = ["problems=2", "monitor=loops", "on_flag=insert", "insert=doubt"]
        assert "cannot continue a reply" in satdyn("run", *keys, *live, ok=False).output
    assert len(server.requests) == 2
    assert "provisional" not in satdyn("analyze", f"study={tmp_path}", "report=false").output


def test_more_parents_keep_the_earlier_ones(tmp_path):
    ask("run", tmp_path, "problems=8", "analyze=false")
    keys = ["at=0.5", "analyze=false"]
    assert [len(ask("branch", tmp_path, *keys, f"parents={n}")[0]) for n in (1, 3, 9)] == [2, 4, 2]


@pytest.mark.parametrize(
    ("command", "keys", "cause"),
    [
        ("branch", ["at=50"], "50 is neither a share"),
        ("branch", ["at=[0.5,slip]"], "slip is neither a share"),
        ("branch", ["insert=dobut"], "neither one of none, doubt, feedback"),
        ("branch", ["trigger=bad"], "trigger=bad is not one of"),
        ("run", ["insert=doubt"], "insert= needs monitor="),
        ("run", ["monitor=loops", "on_flag=insert"], "needs a monitor= and a text"),
    ],
)
def test_a_bad_key_is_named(tmp_path, command, keys, cause):
    study = ingest(tmp_path, [{"formula": [[1], [-1]], "response": "Final answer: SAT"}])
    requests, output = ask(command, study, *keys, ok=False)
    assert cause in output and not requests
