from satdyn import load
from tests.commands import served, spawn
from tests.continuing import QWEN3, R1, continuing, sent
from tests.fleet import wait_until
from tests.folders import stored
from tests.server import Reply
from tests.workflows.test_branch import DOUBT, ask, records

LOOP = "I go round and round and round the very same tree. " * 200
LIVE = ["monitor=loops", "on_flag=insert", "insert=doubt", "task.labels=[UNSAT]"]
ANSWER = "\nOut of it.</think>\nFinal answer: UNSAT"


def looper(cured_by):
    def write(prompt, so_far, seed):
        text = ANSWER if so_far.count(DOUBT) >= cured_by else f"\n{LOOP}</think>\nSAT"
        return Reply(text, piece_size=20)

    return write


def test_it_stops_at_a_flag_inserts_and_goes_on(tmp_path):
    requests, _ = ask("run", tmp_path, *LIVE, "problems=1", write=looper(2), template=R1)
    (record,) = records(tmp_path)
    first, second, third = requests
    assert sent(third) + ANSWER == record.prompt + record.response
    assert sent(third).startswith(sent(second)) and sent(second).endswith(DOUBT)
    assert [record.response[i.start : i.end].strip() for i in record.inserts] == [DOUBT] * 2
    assert len({body["seed"] for body in requests}) == 3

    study = load(tmp_path)
    row = study.rollouts.iloc[0]
    assert (row["origin"], row["outcome"], row["n_inserts"]) == ("monitored", "correct_complete", 2)
    assert row["flagged"] and not study.sentences["text"].str.contains("Wait").any()
    # Every leg counts, with what was made between a flag and the stop.
    own = len(record.response) - sum(i.end - i.start for i in record.inserts)
    assert own / 20 <= row["n_tokens"] <= own / 20 + 6
    assert 0 < row["n_tokens_to_insert"] < row["n_tokens"] / 2

    # The first leg is its unmonitored twin's request.
    (twin,), _ = ask("run", tmp_path, LIVE[-1], "problems=1", "analyze=false", template=R1)
    assert (twin["seed"], twin["messages"]) == (first["seed"], first["messages"])


def test_after_three_inserts_the_model_is_left_alone(tmp_path):
    requests, _ = ask("run", tmp_path, *LIVE, "problems=1", "analyze=false", write=looper(9))
    (record,) = records(tmp_path)
    assert (len(requests), len(record.inserts), record.finish_reason) == (4, 3, "stop")
    assert record.response.endswith(f"{LOOP}</think>\nSAT")


def test_thinking_that_a_server_set_apart_gets_its_marker_back(tmp_path):
    def write(prompt, so_far, seed):
        return ANSWER if so_far else Reply("SAT", reasoning=LOOP)

    (_, second), _ = ask("run", tmp_path, *LIVE, "problems=1", write=write)
    assert sent(second).partition(QWEN3[-14:])[2].startswith("<think>\nI go round")
    assert load(tmp_path).rollouts["outcome"].tolist() == ["correct_complete"]


def test_a_leg_that_breaks_is_sent_again_and_inserts_nothing_twice(tmp_path):
    faults = ["drop"]

    def write(prompt, so_far, seed):
        if so_far and faults:
            return Reply("\nLost words. " * 5, fault=faults.pop())
        return looper(1)(prompt, so_far, seed)

    requests, _ = ask("run", tmp_path, *LIVE, "problems=1", "analyze=false", write=write)
    (record,) = records(tmp_path)
    assert requests[1] == requests[2] and len(requests) == 3
    assert record.response.endswith(DOUBT + ANSWER) and len(record.inserts) == 1


def test_a_kill_in_mid_repair_loses_and_doubles_nothing(tmp_path):
    keys, repairs = [*LIVE, "problems=4", "analyze=false"], []

    def stalling(prompt, so_far, seed):
        repairs.extend([seed] if so_far else [])
        stalls = so_far and len(repairs) > 2
        return Reply(ANSWER, fault="stall") if stalls else looper(1)(prompt, so_far, seed)

    killed, calm = tmp_path / "killed", tmp_path / "calm"
    with continuing(stalling) as server, spawn("run", *served(server, killed), *keys) as process:
        wait_until(lambda: len(repairs) >= 4 and len(stored(killed)) >= 2, process)
        process.kill()
    assert len(ask("run", killed, *keys, write=looper(1))[0]) == 2 * 2
    ask("run", calm, *keys, write=looper(1))
    found = [[(r.id, r.response, r.inserts) for r in records(study)] for study in (killed, calm)]
    assert found[0] == found[1] and len(found[0]) == 4


def test_a_branch_of_a_repaired_rollout_still_knows_what_was_inserted(tmp_path):
    ask("run", tmp_path, *LIVE, "problems=1", "analyze=false", write=looper(1))
    ask("branch", tmp_path, "trigger=monitor", "at=[0.1,1]", write=lambda *_: " More.")
    assert sorted(len(each.inserts) for each in records(tmp_path)) == [0, 1, 1]
    assert not load(tmp_path).sentences["text"].str.contains("Wait").any()
