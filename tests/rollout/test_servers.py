"""What a study holds after a run on a server that cuts, hides, swaps or misfiles."""

import json
from itertools import count

import pytest

from satdyn import load
from tests.commands import satdyn, served
from tests.folders import graded
from tests.scripted import perfect
from tests.server import Reply, Server


def run(server, study, *more, ok=True, model="scripted", analyze=False):
    keys = ["level=1", "problems=6", f"analyze={analyze}", "report=false"]
    return satdyn("run", *served(server, study, model), *keys, *more, ok=ok).output


def stored(study):
    lines = [
        line for file in sorted(study.glob("raw/*")) for line in file.read_bytes().splitlines()
    ]
    return [record for record in map(json.loads, lines) if record["kind"] == "rollout"]


def vllm(context):
    """Cuts every reply where it has less than 4,000 tokens of room."""

    def script(body):
        return perfect(body) if body["max_tokens"] > 4000 else Reply("So", finish_reason="length")

    return Server(script, [{"id": "scripted", "owned_by": "vllm", "max_model_len": context}])


def test_a_small_servers_rollouts_are_a_variant_of_their_own(tmp_path):
    with vllm(2048) as small:
        assert "with a context of 2,048 tokens" in run(small, tmp_path)
        assert "0 missing" in run(small, tmp_path)
    assert "0 missing" in run(small, tmp_path)
    assert "0 missing" in run(small, tmp_path, "dry_run=true")
    with vllm(32768) as large:
        run(large, tmp_path, "problems=8", analyze=True)
    assert load(tmp_path).rollouts.value_counts(["model", "outcome"]).to_dict() == {
        ("scripted (context=2048)", "truncated_or_looping"): 6,
        ("scripted (context=32768)", "correct_complete"): 8,
    }


def test_a_context_above_the_models_is_no_variant(tmp_path):
    for context, n_new in ((32768, 6), (40960, 2)):
        with vllm(context) as server:
            run(server, tmp_path, "model.context=32768", f"problems={6 if n_new == 6 else 8}")
        assert len(server.requests) == n_new


def as_format_1(study, **changes):
    """Strip the records of what only format 2 has."""
    for file in study.glob("raw/*"):
        records = [json.loads(line) for line in file.read_bytes().splitlines()]
        for record in records:
            record["format"] = 1
            if record["kind"] == "rollout":
                record["made_with"].pop("context", None)
                record |= changes
        file.write_text("".join(json.dumps(record) + "\n" for record in records))


@pytest.fixture
def released(monkeypatch, tmp_path):
    """Runs as version 0.1.0 did, which kept no server's context."""

    def run_as_released(server, *keys, **changes):
        with monkeypatch.context() as old, server:
            old.setattr("satdyn.rollout.runner.Runner.served_setup", lambda self, setup: setup)
            run(server, tmp_path, *keys)
        as_format_1(tmp_path, **changes)

    return run_as_released


def ollama(context):
    loaded = {"models": [{"name": "scripted", "context_length": context}]}
    listed = [{"id": "scripted", "owned_by": "library"}]
    return Server(perfect, listed, routes={"/api/ps": lambda body: loaded})


@pytest.mark.parametrize(("context", "n_new"), [(8192, 2), (32768, 8)])
def test_a_run_of_format_1_goes_on_while_its_server_is_the_same(tmp_path, released, context, n_new):
    released(vllm(8192))
    with vllm(context) as server:
        run(server, tmp_path, "problems=8")
        run(server, tmp_path, "problems=10")
    assert len(server.requests) == n_new + 2


@pytest.mark.parametrize(
    ("keys", "n_tokens", "n_new"), [([], 50, 2), (["model.context=32768"], 50, 2), ([], 5000, 8)]
)
def test_a_run_that_knew_no_context_goes_on_if_it_fits(tmp_path, released, keys, n_tokens, n_new):
    released(Server(perfect), *keys, n_tokens=n_tokens)
    with ollama(4096) as server:
        run(server, tmp_path, "problems=8", *keys)
    assert len(server.requests) == n_new
    assert n_new != 2 or set(graded(tmp_path)["model"]) == {"scripted"}


@pytest.mark.parametrize("by_release", [False, True])
def test_what_a_small_server_cut_in_format_1_is_not_pooled(tmp_path, released, by_release):
    keys = ["model.context=32768", "problems=8"]
    released(vllm(2048), keys[0])
    if by_release:
        released(vllm(32768), *keys, made_with={"backend": "openai"})
    with vllm(32768) as server:
        run(server, tmp_path, *keys)
    assert graded(tmp_path).value_counts(["model", "outcome"]).to_dict() == {
        ("scripted (context=2048)", "truncated_or_looping"): 6,
        ("scripted (context=32768)", "correct_complete"): 2,
    }


def test_a_run_passes_between_a_server_and_this_process(tmp_path, released):
    in_process = {"made_with": {"backend": "vllm"}, "n_prompt_tokens": 92, "max_tokens": 8100}
    released(vllm(8192), **in_process)
    with vllm(8192) as server:
        run(server, tmp_path, "problems=8")
    assert len(server.requests) == 2

    weights = tmp_path / "scripted"
    weights.mkdir()
    keys = ["model=custom", f"model.id={weights}", "level=1", "problems=6", "dry_run=true"]
    with vllm(8192) as server, pytest.MonkeyPatch.context() as patch:
        patch.setattr("satdyn.backends.weights.revision", lambda model: None)
        run(server, tmp_path / "other", model=weights)
        for own, missing in ((8192, 0), (32768, 6)):
            (weights / "config.json").write_text(json.dumps({"max_position_embeddings": own}))
            ran = satdyn("run", f"study={tmp_path / 'other'}", "backend=transformers", *keys)
            assert f" {missing} missing" in ran.output


def test_a_run_of_format_1_that_had_a_key_goes_on_without_it(tmp_path, monkeypatch, released):
    with monkeypatch.context() as old:
        old.setattr("satdyn.credentials._is_secret", lambda name, value: False)
        released(Server(perfect), "backend.extra_body.access_token=abc123")
    before = set(tmp_path.glob("raw/*"))
    with Server(perfect) as server:
        run(server, tmp_path, "problems=8")
        run(server, tmp_path, "problems=8", analyze=True)
    assert len(server.requests) == 2 and "access_token" not in server.requests[0]
    assert list(load(tmp_path).rollouts["model"]) == ["scripted"] * 8
    files = {path for path in tmp_path.rglob("*") if path.is_file()} - before
    assert not any(b"abc123" in path.read_bytes() for path in files)


def test_an_unfinished_run_is_not_split_between_two_names(tmp_path):
    with Server(lambda body: Reply(perfect(body), usage=HIDDEN)) as server:
        run(server, tmp_path, "model.name=a", "backend.max_total_tokens=18000", ok=False)
        assert "give model.name=a" in run(server, tmp_path, "model.name=b", ok=False)
        run(server, tmp_path, "model.name=a")
        run(server, tmp_path, "model.name=b", "problems=8")
    assert len(server.requests) == 8


@pytest.mark.parametrize("sent", [[], ["sampling.max_tokens=9000"]])
def test_a_limit_of_the_hosts_own_ends_the_run_and_is_not_graded(tmp_path, sent):
    cut = Reply("So", finish_reason="length", usage={"completion_tokens": 2048})
    with Server(lambda body: cut) as server:
        output = run(server, tmp_path, "backend.concurrency=1", *sent, ok=False)
        assert "cuts replies at 2,048 tokens" in output
        assert len(server.requests) == 2 and not stored(tmp_path)
        run(server, tmp_path, "sampling.max_tokens=2048")
    assert len(stored(tmp_path)) == 6


def answering_as(name, listed=(), **fields):
    fields["model"] = name
    return Server(lambda body: Reply(perfect(body), fields=fields), listed)


@pytest.mark.parametrize(
    ("listed", "n_requests"),
    [([{"id": "llama-3-8b"}], 0), ([{"id": "qwen3-8b", "root": "llama-3-8b"}], 0), ([], 1)],
)
def test_another_models_answers_are_refused(tmp_path, listed, n_requests):
    with answering_as("llama-3-8b", listed) as server:
        output = run(server, tmp_path, "backend.concurrency=1", model="qwen3-8b", ok=False)
    assert "answers with llama-3-8b, which is not qwen3-8b" in output
    assert len(server.requests) == n_requests and not stored(tmp_path)


@pytest.mark.parametrize(
    ("first", "second", "labels"),
    [
        ({"name": "m"}, {"name": "lab/M-2026-05-01"}, ["m"]),
        ({"name": None}, {"name": "alias"}, ["m"]),
        ({"name": "m-0501"}, {"name": "m-0901"}, ["m (snapshot=0501)", "m (snapshot=0901)"]),
        ({"name": "m"}, {"name": "b.gguf"}, ["m (answered_by=b)", "m (answered_by=m)"]),
        (
            {"name": "m", "provider": "A"},
            {"name": "m", "provider": "B"},
            ["m (answered_by=m via A)", "m (answered_by=m via B)"],
        ),
    ],
)
def test_no_two_answerers_are_pooled(tmp_path, first, second, labels):
    with answering_as(**first) as server:
        run(server, tmp_path, "problems=2", model="m")
    with answering_as(**second) as server:
        run(server, tmp_path, "problems=4", model="m")
    assert sorted(set(graded(tmp_path)["model"])) == labels
    assert second["name"] in [rollout["made_with"].get("model") for rollout in stored(tmp_path)]


HIDDEN = {"prompt_tokens": 100, "completion_tokens": 5, "total_tokens": 9105}


@pytest.mark.parametrize("empty", [False, True])
def test_hidden_thinking_counts_against_the_cap(tmp_path, empty):
    with Server(lambda body: Reply("" if empty else perfect(body), usage=HIDDEN)) as server:
        assert "4 not sent" in run(server, tmp_path, "backend.max_total_tokens=18000", ok=False)
    counts = [(rollout["n_tokens"], rollout["n_reasoning_tokens"]) for rollout in stored(tmp_path)]
    assert counts == ([] if empty else [(9005, 9000)] * 2)


def test_a_summary_is_kept_but_not_read_as_the_trace(tmp_path):
    summary = "I tried some values."
    with Server(lambda body: Reply(perfect(body), summary, usage=HIDDEN)) as server:
        run(server, tmp_path, analyze=True)
    assert {rollout["reasoning_summary"] for rollout in stored(tmp_path)} == {summary}
    study = load(tmp_path)
    assert study.rollouts["hidden_reasoning"].all() and set(study.rollouts["outcome"]) == {
        "correct_complete"
    }
    assert summary not in set(study.sentences["text"])


def test_a_loop_that_the_server_ends_is_a_result(tmp_path):
    with Server(lambda body: Reply("No. " * 9, finish_reason="repetition")) as server:
        run(server, tmp_path, analyze=True)
    rollouts = load(tmp_path).rollouts
    assert len(server.requests) == len(rollouts) == 6 and rollouts["looping"].all()


@pytest.mark.parametrize("problems", [2, 6])
def test_answers_that_are_filed_as_reasoning_are_graded(tmp_path, problems):
    with Server(lambda body: Reply(None, perfect(body))) as server:
        output = run(server, tmp_path, f"problems={problems}", "model.thinking=false", analyze=True)
    assert "reasoning parser" in output
    assert list(load(tmp_path).rollouts["outcome"]) == ["correct_complete"] * problems


def test_a_rare_oddity_is_stored_as_it_came_even_if_it_comes_first(tmp_path):
    turn = count()
    with Server(lambda body: Reply("SAT") if next(turn) else Reply(None, "Hm.")) as server:
        run(server, tmp_path, "model.thinking=false", "backend.concurrency=1")
    assert [rollout.get("reasoning") for rollout in stored(tmp_path)] == ["Hm.", *[None] * 5]


@pytest.mark.parametrize(("problems", "n_requests"), [(2, 2), (20, 4)])
@pytest.mark.parametrize(
    "reply", [Reply("SAT", "Hm."), Reply("<think>Hm.</think>SAT"), Reply("SAT", usage=HIDDEN)]
)
def test_a_thinking_switch_that_does_nothing_ends_the_run(tmp_path, reply, problems, n_requests):
    keys = [f"problems={problems}", "model.thinking=false", "backend.concurrency=1"]
    with Server(lambda body: reply) as server:
        assert "thinks although" in run(server, tmp_path, *keys, ok=False)
    assert len(server.requests) == n_requests and not stored(tmp_path)


def test_annotate_stops_when_thinking_eats_its_budget_but_not_when_there_is_room(tmp_path):
    thinking = "\n\n".join(f"Step {n} sets one more of the variables. " * 12 for n in range(6))
    with Server(lambda body: Reply(perfect(body), thinking)) as server:
        run(server, tmp_path)
    keys = ["backend.concurrency=1", "analyze=false"]
    with Server(lambda body: Reply(None, "Hm.", finish_reason="length")) as server:
        output = satdyn("annotate", *served(server, tmp_path), *keys, ok=False).output
    assert "thinks although" in output and len(server.requests) == 4
    with Server(lambda body: Reply("{}", "Hm.")) as server:
        satdyn("annotate", *served(server, tmp_path), *keys)
    assert len(server.requests) > 4
