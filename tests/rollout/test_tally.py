from satdyn.backends.contract import Request
from satdyn.rollout.budget import TokenBudget
from satdyn.rollout.drive import Job, drive
from satdyn.rollout.tally import Tally
from satdyn.settings import Sampling
from tests.backends.openai.served import backend
from tests.server import Reply, Server


def test_progress_shows_tokens_before_any_reply_has_ended():
    lines = []

    def watch(piece):
        lines.append(tally._progress())
        return False

    request = Request("a", [{"role": "user", "content": "Hi"}], Sampling(), 1, live=True)
    job = Job(request, "a", lambda reply: True, watcher=lambda: watch)
    with Server(lambda body: Reply("word " * 20, delay=0.005)) as server:
        engine = backend(server)
        tally = Tally(iter([job]), 1, "m", TokenBudget(None), engine)
        drive(engine, [tally])
    assert any("0/1" in line and "tokens/s" in line for line in lines)
    assert "1/1" in tally._progress() and "21 tokens" in tally._progress()
