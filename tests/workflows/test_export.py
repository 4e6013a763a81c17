"""One study with run and ingested rollouts of SAT and math, exported as a user would."""

import contextlib
import json
import re
import shlex
import shutil
import zlib
from itertools import cycle

import pandas as pd
import pytest

from satdyn import load
from tests.commands import ingest_rows, satdyn, served
from tests.folders import graded, snapshot, write_rows
from tests.latex import compile_document
from tests.scripted import optimist, perfect
from tests.server import Reply, Server

KEY = "sk-" + "z9" * 14
SECRET = "Which zeolite hums"
ODD = r"we_ird & 50% #1 \input{x} {模型 $"
THOUGHT = (
    "Let me try x1 = True. C1 is satisfied. C2 is satisfied. C3 is satisfied. Wait, C4 fails. "
    "So x2 must be False."
)
FORMULA = "p cnf 2 2\n1 2 0\n-1 0\n"
QUIET = "analyze=false"


def read_rows(folder):
    lines = (line for path in folder.glob("data/*.jsonl") for line in path.open("rb"))
    return pd.DataFrame(map(json.loads, lines)).set_index("id")


def run_models(home, study):
    def failing(body):
        return Reply(f"cannot open {home}/weights", status=400)

    styles = cycle(
        [
            lambda body: Reply(optimist(body), reasoning=THOUGHT),
            lambda body: f"<think>{THOUGHT}</think>{perfect(body)}",
            lambda body: Reply(THOUGHT, finish_reason="length"),
            lambda body: f"<hm>{THOUGHT} Final answer: UNSAT",
            lambda body: "Final answer: SAT",
            lambda body: optimist(body),
            failing,
        ]
    )
    (home / "terse.txt").write_text("Decide: {formula}")
    (home / "markers.yaml").write_text('- {open: "<hm>", close: "</hm>"}')
    with Server(lambda body: next(styles)(body)) as server:
        keys = [*served(server, study, f"{home}/ckpt"), QUIET, "sampling.temperature=0.35"]
        conditions = f"conditions=[T0,{home}/terse.txt]"
        markers = f"markers={home}/markers.yaml"
        satdyn("run", *keys, "level=1", "problems=8", conditions, markers, ok=False)
        server.script = perfect
        satdyn("intervene", *keys, "trigger=wrong_sat", "arms=proof_search", "run_first=false")
        server.script = lambda body: "Final answer: SAT"
        lenient = [*served(server, study, "terse"), QUIET, "task.require_assignment=false"]
        satdyn("run", *lenient, "level=1", "problems=4")
        questions = [{"question": f"What is {n} / 2?", "answer": f"{n}/2"} for n in (1, 3, 5)]
        write_rows(home / "sums.jsonl", [*questions, {"question": "Where?", "answer": "Mumbai"}])
        server.script = lambda body: Reply(
            r"\boxed{Bombay}" if "Where" in str(body) else r"\boxed{0.5}", reasoning="Halve it."
        )
        sums = [*served(server, study, "adder"), QUIET]
        satdyn("run", *sums, "task=math", f"task.path={home}/sums.jsonl")
        server.script = lambda body: "Verdict: SAME"
        satdyn(
            "annotate", *served(server, study, f"{home}/judge"), QUIET, "judge=true", "select=all"
        )
        return server.port


def ingest_models(study):
    def ingest(name, rows, *keys):
        ingest_rows(study, rows, *keys, file=name)

    texts = ["x1 = False, x2 = True. SAT", "SAT", "", "So we try the", f"My key is {KEY}. UNSAT"]
    ingest("odd.jsonl", [{"model": ODD, "formula": FORMULA, "response": text} for text in texts])
    ingest("botched.jsonl", [{"model": "botched", "formula": FORMULA, "response": "SAT"}])
    satdyn("retract", f"study={study}", "model=botched", QUIET)
    given = [
        {"model": "given", "formula": FORMULA, "response": "I am done.", "said": said}
        for said in ("SAT", "UNSAT", "")
    ]
    ingest("given.jsonl", given, "columns.claim=said", "task.require_assignment=false")
    rows = [
        {"response": r"Hm.</think>\boxed{7}", "prompt": "Q<think>"},
        {"response": r"Maybe \boxed{7}", "prompt": "Q<think>"},
        {"response": r"\boxed{7}", "finish_reason": "length"},
        {"response": r"\boxed{8}", "reasoning": "Wait.\nNo.", "line_scores": [80, 0]},
    ]
    common = {"model": "sums", "problem_id": "007", "answer": "7"}
    ingest("math.jsonl", [common | row for row in rows], "task=math")
    ingest("said.jsonl", [common | {"response": "Done.", "x": 7}], "task=math", "columns.claim=x")
    hidden = {"model": "sums", "problem_id": SECRET, "question": f"{SECRET}?", "answer": "B"}
    ingest("gpqa.jsonl", [hidden | {"response": f"{SECRET} {n}."} for n in "ab"], "task=gpqa")


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    home = tmp_path_factory.mktemp("private-home")
    study, output = home / "study", home / "paper"
    port = run_models(home, study)
    ingest_models(study)
    satdyn("analyze", f"study={study}", "report=false")
    before = snapshot(study)
    satdyn("export", f"study={study}", f"output={output}", "credit='Traces by Example Lab.'")
    assert snapshot(study) == before
    return study, output, port


def test_ingesting_as_the_card_says_gives_the_same_outcomes(made, tmp_path):
    study, output, _ = made
    rows, table = read_rows(output), load(study).rollouts.set_index("rollout_id")
    assert rows["outcome"].to_dict() == table["outcome"].to_dict()
    assert set(rows["origin"]) == {"original", "rerun"}
    shutil.copytree(output / "data", tmp_path / "data")
    commands = re.findall(
        r"^python -m satdyn.ingest (.*)", (output / "data/README.md").read_text(), re.M
    )
    with contextlib.chdir(tmp_path / "data"):
        for command in commands:
            satdyn("ingest", *shlex.split(command), QUIET)
    again = pd.concat(map(graded, (tmp_path / "data").glob("copy-*"))).set_index("source_id")
    public = rows[(rows["origin"] == "original") & rows["response"].notna()]
    assert sorted(again.index) == sorted(public.index)
    unjudged = public[~public["judged"]]
    assert list(public["judged"]) == list(public["detail"].str.startswith("judged"))
    for column in ("outcome", "detail", "model", "condition"):
        assert again.loc[unjudged.index, column].to_dict() == unjudged[column].to_dict()
    assert {"token_limit", "thinking_never_closed", "no_given_claim"} <= set(unjudged["detail"])
    assert unjudged["outcome"].nunique() == 4


def test_rows_carry_the_studys_sentences_and_slips(made):
    study, rows = load(made[0]), read_rows(made[1]).dropna(subset="response")
    rows = rows[rows["model"] == "ckpt"]
    spans = [
        (key, row[each["field"]][each["start"] : each["end"]], each["role"])
        for key, row in rows.iterrows()
        for each in row["sentences"]
    ]
    own = study.sentences[study.sentences["rollout_id"].isin(rows.index)]
    assert sorted(spans) == sorted(map(tuple, own[["rollout_id", "text", "role"]].to_numpy()))
    assert rows["n_slips"].sum() > 0
    assert list(rows["slips"].map(len)) == list(rows["n_slips"])


def test_nothing_private_or_retracted_is_in_any_file(made):
    study, output, port = made
    assert "weights" in " ".join(load(study).results["notices"]["message"])
    for path, content in snapshot(output).items():
        if path.suffix == ".pdf":
            streams = re.findall(rb"stream\n(x.*?)endstream", content, re.DOTALL)
            content += b"".join(zlib.decompressobj().decompress(each) for each in streams)
        content = content.replace(b"\\allowbreak\n", b"") + str(path.relative_to(output)).encode()
        for private in (
            "private-home",
            "pytest-of",
            f"1:{port}",
            KEY,
            "zeolite",
            "cannot open",
            "botched",
        ):
            assert private.encode() not in content, (path, private)


def test_the_methods_and_card_state_the_studys_settings(made):
    methods = " ".join((made[1] / "methods.tex").read_text().split())
    for fact in ("temperature 0.35", "3/4/1 at level 1", "judge judged 3 answers", "provisional"):
        assert fact in methods
    assert "only a verdict" in methods and "proof\\_search" in methods
    card = (made[1] / "data/README.md").read_text()
    for fact in ("Idavidrein/gpqa", "Example Lab", "grades only", "requests to ckpt"):
        assert fact in card


def test_the_results_are_the_studys_own(made):
    ours, theirs = (pd.read_csv(folder / "results/outcomes.csv") for folder in made[:2])
    pd.testing.assert_frame_equal(ours.drop(columns="model"), theirs.drop(columns="model"))


def test_the_document_compiles(made, tmp_path):
    shutil.copytree(made[1], tmp_path / "paper")
    log = compile_document(tmp_path / "paper", bibliography=True)
    assert not re.search("undefined|multiply defined|Missing character|Float too large", log)
    assert "Gholami" in (tmp_path / "paper/main.bbl").read_text()


def test_a_subset_replaces_the_whole_and_keeps_the_users_files(made, tmp_path):
    output = shutil.copytree(made[1], tmp_path / "paper")
    (output / "mine.tex").write_text("mine")
    keys = f"study={made[0]}", f"output={output}", "only.model=adder"
    satdyn("export", *keys)
    assert set(read_rows(output)["model"]) == {"adder"}
    assert not list(output.rglob("sat-*")) and (output / "mine.tex").read_text() == "mine"
    assert "is a subset" in (output / "results.tex").read_text()
    assert "belongs to the study" in satdyn("export", keys[0], f"output={made[0]}", ok=False).output
