from dataclasses import replace
from pathlib import Path

import pytest

from satdyn.analysis.contract import Findings, Options
from satdyn.report.contract import Analysed
from satdyn.report.export.privacy import Redactor
from satdyn.settings import Model, Sampling
from satdyn.study.index import Index
from satdyn.study.records import Failure, Judgement, Plan, Setup
from tests.synthetic import from_traces


def public(*models, setups=None):
    corpus = from_traces([{"model": model} for model in models], setups=setups)
    blank = dict.fromkeys(["rerun_model", "answered_by", "snapshot", "insert"])
    corpus = replace(corpus, rollouts=corpus.rollouts.assign(**blank))
    analysed = Analysed(corpus, Findings(), Options())
    redactor = Redactor([analysed], Path("study"), Index())
    return list(redactor.analysed(analysed).corpus.rollouts["model"])


@pytest.mark.parametrize(
    ("label", "shown"),
    [
        ("/data/ann/my model/step 5/", "step 5"),
        ("/data/ann/ckpt (temperature=0.6)", "ckpt (temperature=0.6)"),
        ("~/runs/ckpt (ingested)", "ckpt (ingested)"),
        ("/data/run (old)", "run (old)"),
        ("m (id=/data/ann/ckpt, top_k=5)", "m (id=ckpt, top_k=5)"),
        (r"C:\Users\ann\ckpt", "ckpt"),
        ("../ann/ckpt", "ckpt"),
        ("m (route=http://10.1.2.3:8000/v1)", "m (route=server)"),
        ("m@gpu7.lab.example:8000", "m@server"),
        ('m (route={"to": "localhost:8000"})', 'm (route={"to": "server"})'),
        ("m (tag=sk-" + "a1" * 12 + ")", "m (tag=key)"),
    ],
)
def test_a_private_name_loses_its_place(label, shown):
    assert public(label) == [shown]


def test_public_names_stay():
    names = ["Qwen/Qwen3-8B", "qwen2.5:14b", "accounts/x/models/y", "a / b", "m (level3=5/6/4)"]
    assert public(*names) == names


def test_unlike_names_stay_unlike():
    assert public("/a/ckpt", "/b/ckpt", "ckpt", "/a/ckpt/2") == ["ckpt-2", "ckpt-3", "ckpt", "2"]


def test_a_model_with_no_row_is_private_too():
    """Notices name one whose every request failed, and the methods a judge."""
    setup = Setup(model=Model(name="mine", id="/data/ann/ckpt"), sampling=Sampling())
    hashes = dict.fromkeys(["rollout_id", "text_hash", "appeal_hash", "reply"], "")
    index = Index(
        plans=[Plan(task="sat", model="/data/ann/broken", setup=setup, ids=["a"])],
        failures={"b": Failure(id="b", cause="", task="sat", model="/data/ann/logged")},
        judgements={"c": [Judgement(judge="ann/judge", variant={"id": "/ann/judge"}, **hashes)]},
    )
    redactor = Redactor([], Path("study"), index)
    text = "Of /data/ann/broken, /data/ann/ckpt and /data/ann/logged."
    assert redactor.prose(text) == "Of broken, ckpt and logged."
    assert redactor.name("ann/judge") == "judge"


def test_a_relative_folder_is_known_by_the_models_path():
    assert public("ann/ckpt", setups={"ann/ckpt": {"id": "/data/ann/ckpt"}}) == ["ckpt"]
