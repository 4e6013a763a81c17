"""The vLLM backend against a stand-in engine. test_real_vllm.py runs the real one."""

import os
import subprocess

import pytest

from satdyn.backends.choose import backend_settings
from satdyn.backends.contract import Prefix
from satdyn.errors import UserError
from satdyn.settings import Model
from tests.backends.jobs import Job, run
from tests.backends.local import stand_in
from tests.tiny_models import R1_TEMPLATE, byte_tokenizer, save_tiny_model

TOKENIZER = byte_tokenizer()


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    save_tiny_model(folder, template=R1_TEMPLATE)
    return folder


@pytest.fixture
def start(monkeypatch, folder, gpus):
    """The backend and its engine. `steps` maps a word in the prompt to what the engine does."""
    monkeypatch.setattr(os, "environ", os.environ.copy())
    gpus(0)

    def start(steps, fails_to_load=None, **config):
        def script(tokens):
            return next(s for word, s in steps.items() if word in TOKENIZER.decode(tokens))

        engine = stand_in.install(monkeypatch, stand_in.Engine(script, fails_to_load))
        settings = backend_settings({"name": "vllm"} | config)
        return settings.open(Model(name="m", id=str(folder))), engine

    return start


def test_text_is_streamed_and_counted_as_it_comes(start):
    backend, engine = start({"": ["It", " is", "", " SAT"]})
    job, counts = Job(seed=5, temperature=0.6), []
    job.watcher = lambda: lambda piece: counts.append(backend.tokens_made)
    run(backend, job)
    finish = job.reply.finish
    assert (job.reply.response, finish.reason, finish.n_tokens) == ("It is SAT", "stop", 5)
    assert counts == [1, 2, 4]
    ((tokens, params),) = engine.requests
    assert TOKENIZER.decode(tokens) == finish.prompt == "<s>[user]Hello[assistant]<think>\n"
    assert (params.seed, params.temperature, params.top_k) == (5, 0.6, 7)
    assert params.max_tokens == finish.max_tokens == 256 - len(tokens)
    assert not params.skip_special_tokens
    assert engine.n_shutdowns == 1 and os.environ["VLLM_NO_USAGE_STATS"] == "1"


def test_abort_frees_the_engine_and_spares_the_other_requests(start):
    backend, engine = start({"": ["a"] * 50})
    stopped, whole = run(backend, Job(stop_after=3), Job(max_tokens=20))
    assert (stopped.reply.response, stopped.reply.finish.reason) == ("aaa", "abort")
    assert (whole.reply.finish.reason, whole.reply.finish.n_tokens) == ("length", 20)
    assert engine.aborted == [stopped.request.id] and engine.n_steps == 23


def test_one_request_fails_alone_and_a_detected_loop_is_a_result(start):
    backend, _ = start(
        {
            "raises": ["a", ValueError("bad grammar")],
            "errs": ["a", ("error",)],
            "loops": ["a", "a", ("repetition",)],
        }
    )
    raises, errs, loops, long = run(backend, *map(Job, ["raises", "errs", "loops", "x" * 300]))
    assert (raises.cause, raises.reply) == ("vLLM: bad grammar", None)
    assert "reason error" in errs.cause and "the context is 256" in long.cause
    assert (loops.reply.response, loops.reply.finish.reason) == ("aa", "repetition")


def test_a_dead_engine_ends_the_run_and_keeps_what_had_ended(start):
    dies = ["a"] * 5 + [stand_in.EngineDeadError()]
    backend, engine = start({"short": ["a"], "dies": dies, "long": ["a"] * 99})
    jobs = [Job("short"), Job("dies"), Job("long")]
    with pytest.raises(UserError, match="engine died"):
        run(backend, *jobs)
    assert [(job.reply is None, job.cause) for job in jobs] == [(False, None), *[(True, None)] * 2]
    assert engine.n_shutdowns == 1 and not engine.running


def test_a_fault_of_ours_aborts_the_requests_and_shuts_the_engine_down(start):
    backend, engine = start({"short": ["a"], "long": ["a"] * 99})
    short, long = Job("short"), Job("long")

    def disk_full(reply):
        raise OSError

    short.done = disk_full
    with pytest.raises(OSError):
        run(backend, short, long)
    assert engine.aborted == [long.request.id] and engine.n_shutdowns == 1


@pytest.mark.parametrize(
    ("options", "sampling", "message"),
    [
        ({"fails_to_load": RuntimeError("no room")}, {}, "cannot load .*: no room"),
        ({"engine": {"max_num_seq": 4}}, {}, "Did you mean max_num_seqs"),
        ({}, {"temperature": 3}, "refuses the sampling settings: temperature"),
    ],
)
def test_what_dooms_the_run_is_named(start, options, sampling, message):
    backend, engine = start({"": ["a"]}, **options)
    with pytest.raises(UserError, match=message):
        run(backend, Job(**sampling))
    assert not engine.requests


def test_the_split_is_shown_first_and_no_copy_gets_a_queue(start, gpus, capsys):
    gpus(8)
    backend, engine = start({"": ["a"]})
    run(backend, Job())
    assert capsys.readouterr().out == (
        "Backend: vLLM on 8 x H100 (85 GB); "
        "tensor parallel 1, pipeline parallel 1, data parallel 8.\n"
    )
    assert (engine.arguments.data_parallel_size, engine.arguments.max_num_seqs) == (8, 128)
    assert backend.concurrency == 8 * 128


def test_a_prefix_follows_the_prompt_and_uses_up_its_part_of_the_budget(start):
    backend, engine = start({"": ["c"] * 50})
    prefix = Prefix("ab</think>no", 2, insert="!")
    job, spent = run(backend, Job(prefix=prefix, max_tokens=5), Job(prefix=prefix, max_tokens=2))
    ((tokens, _),) = engine.requests
    assert TOKENIZER.decode(tokens) == "<s>[user]Hello[assistant]<think>\nab!"
    assert (job.reply.finish.kept, job.reply.response) == ("ab", "ccc")
    assert (spent.reply.finish.reason, spent.reply.response) == ("length", "")


@pytest.mark.parametrize("fails_to_load", [None, RuntimeError("out of memory")])
def test_no_worker_outlives_a_dead_engine(start, monkeypatch, fails_to_load):
    backend, engine = start({"": [stand_in.EngineDeadError()]}, fails_to_load)
    load, workers = engine.from_engine_args, []

    def load_with_a_worker(*arguments, **options):
        workers.append(subprocess.Popen(["sleep", "600"]))
        return load(*arguments, **options)

    monkeypatch.setattr(engine, "from_engine_args", load_with_a_worker)
    with subprocess.Popen(["sleep", "600"]) as users_own:
        with pytest.raises(UserError):
            run(backend, Job())
        alive = [process.poll() is None for process in (*workers, users_own)]
        for process in (*workers, users_own):
            process.kill()
    assert alive == [False, True]
