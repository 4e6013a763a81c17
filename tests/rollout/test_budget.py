"""`backend.max_total_tokens` is one cap for all that a job asks."""

from tests.commands import satdyn, served
from tests.continuing import continuing
from tests.scripted import perfect
from tests.server import Reply, Server

USAGE = {"prompt_tokens": 50, "completion_tokens": 50}


def test_a_round_that_has_ended_holds_no_room_back(tmp_path):
    def script(body):
        return Reply(
            "Final answer: UNSAT" if len(server.requests) > 20 else perfect(body), usage=USAGE
        )

    with Server(script) as server:
        keys = [*served(server, tmp_path), "level=frontier", "sampling.max_tokens=1000"]
        satdyn("run", *keys, "backend.max_total_tokens=30000", "analyze=false")
    assert 20 < len(server.requests) < 300


def test_the_inserts_of_one_job_share_it(tmp_path):
    with continuing(lambda *_: Reply("Final answer: UNSAT", usage=USAGE)) as server:
        keys = [*served(server, tmp_path), "problems=4", "sampling.max_tokens=100"]
        keys += ["monitor=slips", "on_flag=insert", "insert=[doubt,feedback]", "analyze=false"]
        ran = satdyn("run", *keys, "backend.max_total_tokens=600", ok=False)
    assert len(server.requests) == 6 and "2 not sent" in ran.output
