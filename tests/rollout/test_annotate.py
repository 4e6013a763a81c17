import io
import json
import re
import time
from contextlib import redirect_stdout
from itertools import pairwise

import pytest

from satdyn.cli.composer import make_config
from satdyn.errors import UserError
from satdyn.rollout.label_prompt import LabelPrompts
from satdyn.study.index import Index
from satdyn.study.parsing import Reader
from satdyn.study.records import ParseSettings, Rollout, task_of
from satdyn.study.store import Store
from satdyn.study.tables.build import build_tables
from satdyn.tasks.math.family import MathFamily
from satdyn.traces.labels import SCHEMA
from satdyn.workflows.annotate import annotate
from tests.server import Reply, Server

MODEL = {"name": "reader", "id": "served", "thinking": True, "system_prompt": "Think at length."}


def make_study(folder, *responses, question="Name the city."):
    family = MathFamily()
    problem = family.read_problem({"problem_id": "p", "question": question, "answer": "Mumbai"})
    task = task_of(family, problem)
    store = Store(folder)
    store.add(
        Rollout(id=f"r{n}", task=task, problem=problem, model="writer", response=response)
        for n, response in enumerate(responses)
    )
    return store


def steps(count):
    return "<think>" + "\n\n".join(f"step {n}" for n in range(count)) + r"</think>\boxed{Pune}"


def shown(body):
    return body["messages"][-1]["content"]


def number(body):
    return int(shown(body).split()[-1])


def label(body):
    """Step n gets the score n + 2."""
    score = number(body) + 2
    confidences = {"continue": 100 - score, "stall": 0, "backtrack": score, "exit": 0}
    return Reply(json.dumps({"move": "continue", **confidences}), piece_size=100)


def run(store, server, model=MODEL, backend=(), **keys):
    """How many replies are still missing."""
    backend = {"base_url": server.url, "concurrency": 4, **dict(backend)}
    keys = {"study": store.folder, "select": "all", "analyze": False, "context_words": 20} | keys
    keys |= {f"model.{key}": value for key, value in model.items()}
    keys |= {f"backend.{key}": value for key, value in backend.items()}
    try:
        with redirect_stdout(io.StringIO()) as output:
            annotate(make_config("annotate", model="custom", backend="openai", **keys))
    except UserError as error:
        return int(re.match(r"(\d+) of \d+ \w+ are still missing", str(error))[1])
    return int(re.search(r": (\d+) ", output.getvalue())[1]) if keys.get("dry_run") else 0


def scores(store):
    segments = build_tables(Index.of(store)).segments
    return segments[segments["scorer"] == "model:reader"].sort_values(["rollout_id", "index"])


def test_each_segment_is_labelled_once_from_what_precedes_it(tmp_path):
    store = make_study(tmp_path, steps(40), steps(3))
    with Server(label) as server:
        assert run(store, server, dry_run=True) == 43
        assert not server.requests
        assert run(store, server) == 0
    assert scores(store)["score"].tolist() == [*range(2, 42), 2, 3, 4]
    assert len(server.requests) == 43
    for body in server.requests:
        seen = [int(line[5:]) for line in shown(body).split("\n") if line.startswith("step ")]
        assert seen == list(range(seen[0], number(body) + 1))
        assert min(number(body), 5) < len(seen) <= 11
        assert "Name the city." in shown(body)
        assert not any(word in json.dumps(body) for word in ("Mumbai", "Pune", "at length"))
        assert body["chat_template_kwargs"] == {"enable_thinking": False}
        assert body["response_format"]["json_schema"]["schema"] == SCHEMA
    assert len(Index.of(store).labels["r0"]) < 10
    # The server is gone, so this would fail if it were asked anything.
    assert run(store, server) == 0


def test_failed_requests_are_asked_again_and_unreadable_labels_are_missing(tmp_path):
    store = make_study(tmp_path, steps(4), question=None)
    faults = {1: Reply("no such thing", status=400), 2: Reply("I would rather not.")}
    with Server(lambda body: faults.get(number(body)) or label(body)) as server:
        assert run(store, server) == 1
        assert scores(store).empty
        faults.clear()
        assert run(store, server) == 0
    assert [number(body) for body in server.requests[4:]] == [1]
    assert scores(store)["score"].fillna(-1).tolist() == [2, 3, -1, 5]


def test_labels_are_on_disk_while_a_later_request_hangs(tmp_path):
    store = make_study(tmp_path, steps(3))
    stored = []

    def script(body):
        deadline = time.monotonic() + 30
        while number(body) == 2 and not stored and time.monotonic() < deadline:
            time.sleep(0.1)
            stored.extend(i for record in Index.of(store).labels["r0"] for i in record.indices)
        return label(body)

    with Server(script) as server:
        assert run(store, server, backend={"concurrency": 1}) == 0
    assert stored[0] == 0


def test_other_settings_or_other_segments_need_labels_of_their_own(tmp_path):
    store = make_study(tmp_path, "step 1\nEND\nstep 3")
    with Server(lambda body: '{"backtrack": 9}') as server:
        run(store, server)
        assert run(store, server, context_words=50, dry_run=True) == 3
        assert run(store, server, model=MODEL | {"id": "b"}, dry_run=True) == 3
        store.add([ParseSettings(markers=[("BEGIN", "END")])])
        assert run(store, server, dry_run=True) == 1


def test_the_token_cap_leaves_the_rest_for_later(tmp_path):
    store = make_study(tmp_path, steps(30))
    with Server(label) as server:
        missing = run(store, server, backend={"max_total_tokens": 2000})
        assert 0 < missing == 30 - len(server.requests) < 30
        assert run(store, server) == 0
    assert len(server.requests) == 30


def test_the_context_moves_in_blocks():
    prompts = LabelPrompts("Why?", [f"a b c d line{n}" for n in range(200)], 200)
    contexts = [prompts.messages(n)[-1]["content"].split("\n\nLine")[0] for n in range(1, 200)]
    # 995 words precede the last line, and the start moves at 201, 301, ... 901.
    assert sum(not after.startswith(before) for before, after in pairwise(contexts)) == 8


@pytest.mark.parametrize("line", ["x" * 100_000, "x " * 50_000], ids=["one word", "many"])
def test_huge_lines_give_a_bounded_prompt(line):
    assert len(LabelPrompts(line, [line] * 9, 400).messages(8)[-1]["content"]) < 11_000


def details(store):
    index = Index.of(store)
    reader = Reader(index.parse_settings)
    return [reader.open(each, index.judgements[each.id]).grade.detail for each in index.rollouts()]


def test_the_judge_hears_each_open_appeal_once(tmp_path):
    boxed = [rf"\boxed{{{city}}}" for city in ("Mumbai", "Bombay", "Delhi", "Agra", "Pune")]
    store = make_study(tmp_path, *boxed, r"<think>\boxed{Bombay}")
    replies = {
        "Bombay": "Verdict: SAME",
        "Delhi": "Verdict: DIFFERENT",
        "Agra": "Who knows.",
        "Pune": Reply("no such thing", status=400),
    }
    with Server(lambda body: next(replies[c] for c in replies if c in shown(body))) as server:
        assert run(store, server, judge=True, dry_run=True) == 4
        assert run(store, server, judge=True) == 1
        assert details(store)[1:5] == ["judged_same", "judged_different"] + ["other_words"] * 2
        replies = dict.fromkeys(replies, "Verdict: DIFFERENT")
        assert run(store, server, judge=True) == 0
        assert len(server.requests) == 5
        assert run(store, server, judge=True, model={"name": "second", "id": "larger"}) == 0
        assert len(server.requests) == 6
    assert details(store)[1:5] == ["judged_same"] + ["judged_different"] * 3
    assert run(store, server, judge=True) == 0
