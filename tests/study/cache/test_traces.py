"""Tables built with the cache equal those built without, after each kind of change."""

import os
import random
import shutil
import sys
import time
from datetime import date
from importlib import import_module, invalidate_caches

import pytest

from satdyn.hashing import digest
from satdyn.study.cache import fingerprint
from satdyn.study.cache.traces import NAME
from satdyn.study.index import Index
from satdyn.study.records import Judgement, Labels, ParseSettings
from satdyn.study.store import Store
from satdyn.study.tables import build, measure
from satdyn.tasks.math.family import MathFamily
from satdyn.tasks.trust import trust, trust_file, trust_in_this_process
from tests.study.records import SAT, rollout

MATH = MathFamily(name="math")
FORMULA = SAT.read_problem({"formula": "[[1, 2], [-1, 3], [-2, -3]]", "problem_id": "f"})
WORK = "Set x1 = true. C2 is satisfied by x1. Wait, ¬x₁ is false.\n1. So x3 must be true. Check."
PLUGIN = """
from satdyn.tasks.contract import Grade, Outcome
from satdyn.tasks.math.family import MathFamily

class Mine(MathFamily):
    def grade(self, problem, answer):
        import {name}_helper
        return Grade(Outcome.WRONG, "mine", columns={{"own": {name}_helper.VALUE}})
"""


def math_rollout(id, answer="4", family=MATH, **fields):
    problem = MATH.read_problem({"answer": answer, "problem": "How many?", "problem_id": id})
    return rollout(id, family, problem=problem, **{"response": "\\boxed{4}"} | fields)


RECORDS = [
    rollout("a", problem=FORMULA, response=f"<think>{WORK}</think>SAT: x1=1, x2=0, x3=1"),
    rollout("b", problem=FORMULA, reasoning=WORK, response="[[Hm]] UNSAT"),
    rollout("c", response=""),
    math_rollout("d", reasoning="Add.\nWait, no.", line_scores=[None, 0.1 + 0.2]),
    math_rollout("e", "a circle", response="\\boxed{\\text{a round curve}}"),
]


@pytest.fixture
def measured(monkeypatch):
    """The ids of the rollouts that the last build did not find in the cache."""
    ids, real = [], measure._measure

    def spy(reader, batch):
        ids.extend(each.id for each, _ in batch)
        return real(reader, batch)

    monkeypatch.setattr(measure, "_measure", spy)
    return ids


@pytest.fixture
def study(tmp_path):
    Store(tmp_path / "study").add(RECORDS)
    measure_all(Index.of(Store(tmp_path / "study")))
    return tmp_path / "study"


def measure_all(index):
    (batch,) = build._measure_all(index, set(), read_only=False)
    return batch


def contents(index):
    batch = measure_all(index)
    tables = (batch.rollouts, batch.sentences, batch.steps)
    # As text, since NaN does not equal itself.
    return [table.schema for table in tables], repr(
        [batch.segments, *(t.to_pydict() for t in tables)]
    )


def remeasured(study, measured):
    """What a build measures anew. Its tables must be those of a build with no cache."""
    index = Index.of(Store(study))
    measured.clear()
    cached, ids = contents(index), "".join(sorted(measured))
    index.folder = None
    assert cached == contents(index)
    return ids


def labels():
    return Labels(
        rollout_id="d",
        text_hash=RECORDS[3].text_hash(),
        labeller="l",
        variant={},
        segments_hash=digest(["Add.", "Wait, no."]),
        indices=[0, 1],
        replies=["0", "70"],
    )


def judgement():
    appeal = MATH.grade(RECORDS[4].problem, RECORDS[4].response).appeal
    assert appeal
    hashes = {"text_hash": RECORDS[4].text_hash(), "appeal_hash": digest(appeal)}
    return Judgement(rollout_id="e", judge="j", variant={}, reply="yes", **hashes)


RULES = "roles: [other, finalization]\nrules: [{role: finalization, words: wait}]"
CHANGES = {
    "a seed": (lambda: ParseSettings(seed=1), ""),
    "a new rollout": (lambda: rollout("0"), "0"),
    "an earlier text": (lambda: rollout("a", time=1), "a"),
    "a revised key": (lambda: math_rollout("d", "5", revised=True), "d"),
    "labels": (labels, "d"),
    "a judgement": (judgement, "e"),
    "rules": (lambda: ParseSettings(rules={"sat": RULES}), "abcde"),
    "markers": (lambda: ParseSettings(markers=[("[[", "]]")]), "abcde"),
}


@pytest.mark.parametrize("change", CHANGES)
def test_only_what_a_change_touches_is_measured_again(study, measured, change):
    record, touched = CHANGES[change]
    Store(study).add([record()])
    assert remeasured(study, measured) == touched
    assert remeasured(study, measured) == ""


def test_a_corrected_answer_key_regrades_an_unchanged_record(study):
    index = Index.of(Store(study))
    index.corrected["d"] = math_rollout("d", "5").problem
    assert measure_all(index).rollouts["outcome"][3].as_py() == "wrong_complete"


def test_workers_read_and_fill_it(study, measured, monkeypatch):
    Store(study).add([rollout("f")])
    with monkeypatch.context() as patch:
        patch.setattr(build, "_BATCH_BYTES", 1)
        patch.setattr(build, "_SECONDS_PER_WORKER", 1e-9)
        patch.setattr(build, "_MOST_WORKERS", 2)
        batches = list(build._measure_all(Index.of(Store(study)), set(), read_only=False))
    assert sorted(batch.rollouts["rollout_id"][0].as_py() for batch in batches) == list("abcdef")
    assert remeasured(study, measured) == ""


def write_code(path, text):
    """As if it had not been imported, and with an old time, as `mv` and `rsync -a` leave it."""
    path.write_text(text)
    os.utime(path, (1e9, 1e9))
    sys.modules.pop(path.stem, None)
    invalidate_caches()


@pytest.fixture
def code(tmp_path, monkeypatch):
    """A folder on the import path, and a name that no other test imports.

    Each build is taken for a process that has just begun.
    """
    monkeypatch.setattr(fingerprint, "_began", time.time)
    (tmp_path / "code").mkdir()
    monkeypatch.syspath_prepend(tmp_path / "code")
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    return tmp_path / "code", f"m{digest(str(tmp_path))}"


def add_plugin(study, code, value, more=""):
    folder, name = code
    write_code(folder / f"{name}.py", PLUGIN.format(name=name) + more)
    write_code(folder / f"{name}_helper.py", f"import datetime\nVALUE = {value}")
    Store(study).add([math_rollout("p", family=import_module(name).Mine(name="mine"))])
    return folder / f"{name}_helper.py"


def test_a_plugins_code_counts_with_all_that_it_imports(study, measured, code, monkeypatch):
    helper = add_plugin(study, code, 1)
    assert [remeasured(study, measured) for _ in range(2)] == ["abcdep", ""]
    write_code(helper, "import datetime\nVALUE = 2")
    assert [remeasured(study, measured) for _ in range(2)] == ["abcdep", ""]
    # This process may still be running what the file held before.
    began = helper.stat().st_ctime
    monkeypatch.setattr(fingerprint, "_began", lambda: began)
    while helper.stat().st_ctime == began:
        write_code(helper, "VALUE = 3")
    assert [remeasured(study, measured) for _ in range(2)] == ["abcdep"] * 2


@pytest.mark.parametrize(
    ("line", "file"),
    [
        ("ALIASES = Path(__file__).with_name('aliases.json')", "code/aliases.json"),
        ("PROMPTS = Path(__file__).parent / 'prompts'", "code/prompts/T0.txt"),
        ("def aliases(): return open('data/aliases.json')", "data/aliases.json"),
        ("def more(): return importlib.import_module('more_rules')", "code/more_rules.py"),
        ("Mine.claims = Path(__file__).with_suffix('.yaml')", "code/{}.yaml"),
    ],
)
def test_a_file_that_a_plugin_names_counts(study, measured, code, monkeypatch, line, file):
    monkeypatch.chdir(study.parent)
    path = study.parent / file.format(code[1])
    path.parent.mkdir(exist_ok=True)
    add_plugin(study, code, 1, f"\nfrom pathlib import Path\n{line}")
    for text in ("1", "2"):
        write_code(path, text)
        assert [remeasured(study, measured) for _ in range(2)] == ["abcdep", ""]


def test_a_value_that_json_would_change_is_not_kept(study, measured, code):
    add_plugin(study, code, repr([date(2020, 1, 1)]))
    assert [remeasured(study, measured) for _ in range(2)] == ["abcdep", "p"]


def test_a_grader_that_broke_down_is_asked_again(study, measured, monkeypatch):
    monkeypatch.setattr(measure, "GRADER_FAULTS", ["nothing_after_thinking"])
    (study / NAME).unlink()
    assert [remeasured(study, measured) for _ in range(2)] == ["abcde", "c"]


def test_a_users_feature_runs_every_time(study, measured, code):
    folder, name = code
    write_code(folder / f"{name}.py", "K = 1\ndef f(trace): return K * len(trace.roles[1:])")
    trust_in_this_process([f"{name}.f"])
    Store(study).add([ParseSettings(features=[f"{name}.f"])])
    assert remeasured(study, measured) == ""
    import_module(name).K = 10
    assert measure_all(Index.of(Store(study))).rollouts["f"].to_pylist() == [50, 50, 0, 0, 0]


def test_our_code_and_the_libraries_count(study, measured, code, monkeypatch):
    folder, name = code
    (folder / "sympy-99.dist-info").mkdir()
    assert [remeasured(study, measured) for _ in range(2)] == ["abcde", ""]
    real = fingerprint._files_of
    assert "rules.yaml" in {path.name for path in real("satdyn")}
    monkeypatch.setattr(fingerprint, "_files_of", lambda package: [*real(package), *real(name)])
    for text in ("A = 1", "A = 2"):
        write_code(folder / f"{name}.py", text)
        assert [remeasured(study, measured) for _ in range(2)] == ["abcde", ""]


def test_another_users_cache_is_not_believed(study, measured, tmp_path, monkeypatch):
    with monkeypatch.context() as forger:
        forger.setenv("XDG_CONFIG_HOME", str(tmp_path / "theirs"))
        forger.setattr(measure, "cue_scores", lambda texts: [99] * len(texts))
        measure_all(Index.of(Store(study)))
    assert remeasured(study, measured) == "abcde"
    assert trust_file().with_name("cache-secret").stat().st_mode & 0o077 == 0


def test_an_entry_holds_only_under_its_own_key(study, measured):
    data = bytearray((study / NAME).read_bytes())
    second = 36 + int.from_bytes(data[32:36], "little")
    data[:32], data[second : second + 32] = data[second : second + 32], data[:32]
    (study / NAME).write_bytes(data)
    assert remeasured(study, measured) == "ab"


@pytest.mark.parametrize("seed", range(6))
def test_a_damaged_cache_is_rebuilt(study, measured, seed):
    rng, data = random.Random(seed), (study / NAME).read_bytes()
    at = rng.choice([33, 35, rng.randrange(len(data) - 9)])
    rest = [b"", bytes([data[at] ^ 128]) + data[at + 1 :], bytes(len(data))][seed % 3]
    (study / NAME).write_bytes(data[:at] + rest)
    assert remeasured(study, measured) != ""
    assert remeasured(study, measured) == ""


def test_it_holds_only_what_the_study_has_now(study, measured):
    size = (study / NAME).stat().st_size
    for settings in (ParseSettings(rules={"sat": RULES}), ParseSettings()):
        Store(study).add([settings])
        remeasured(study, measured)
    assert (study / NAME).stat().st_size == size


def test_no_link_is_written_through_and_no_place_for_it_is_no_error(
    study, measured, tmp_path, monkeypatch
):
    (tmp_path / "mine").write_text("mine")
    (study / NAME).unlink()
    (study / NAME).symlink_to(tmp_path / "mine")
    assert remeasured(study, measured) == "abcde"
    assert (tmp_path / "mine").read_text() == "mine"
    (study / NAME).unlink()
    (study / NAME).mkdir()
    assert remeasured(study, measured) == "abcde"
    shutil.rmtree(study / NAME)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "mine"))
    assert remeasured(study, measured) == "abcde"
    assert not list(study.glob(".*"))


def test_a_user_with_no_home_gets_no_folder_named_tilde(study, measured, monkeypatch, caplog):
    monkeypatch.chdir(study)
    monkeypatch.delenv("XDG_CONFIG_HOME")
    monkeypatch.delenv("HOME", raising=False)
    monkeypatch.setattr("pwd.getpwuid", {}.__getitem__)
    trust(["homeless.Family"])
    assert "no home folder" in caplog.text
    assert remeasured(study, measured) == "abcde"
    assert not (study / "~").exists()
