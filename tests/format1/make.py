"""Write study/ and the two detector files. No model made these traces.

Only commit 1cd76fa may write them, since they stand for what its users have stored:

    PYTHONPATH=CHECKOUT_OF_1cd76fa python tests/format1/make.py
"""

import json
import os
import random
import shutil
import sys
import tempfile
from pathlib import Path

from tests.commands import satdyn, served
from tests.scripted import brute_force, clauses_of, optimist, perfect, prompt_of
from tests.server import Reply, Server

HERE = Path(__file__).resolve().parent
STUDY = Path("../study")
SOUND = ["I plan a search.", "Set x1 = true.", "Check it.", "Undo that.", "Perhaps so."]
STUCK = ["Check it."] * 9 + ["Set x1 = true."]


def script(body):
    prompt = prompt_of(body)
    if "response_format" in body:
        backtrack = 70 if "Wait" in prompt.splitlines()[-1] else 5
        label = {"move": "continue", "continue": 100 - backtrack, "backtrack": backtrack}
        return json.dumps(label | {"stall": 0, "exit": 0})
    if "Verdict" in prompt:
        return "Verdict: SAME" if "trigon" in prompt else "Verdict: DIFFERENT"
    if clauses_of(prompt):
        return solve(body)
    answer = "A" if "noble gas" in prompt else "24"
    return Reply(rf"So it is \boxed{{{answer}}}.", reasoning="Count them.\nWait, count again.")


def solve(body):
    clauses = clauses_of(prompt_of(body))
    satisfiable = brute_force(clauses) is not None
    if body["model"] == "flaky" and not satisfiable:
        return Reply("refused", status=400)
    is_level_3 = len(clauses) == 10
    if is_level_3 and not satisfiable:
        return Reply("Check the first clause again. " * 120, finish_reason="length")
    rng = random.Random(str(clauses))
    wrong = not satisfiable and rng.random() < 0.75
    thinking = "\n".join(rng.choices(STUCK if wrong else SOUND, k=rng.randint(10, 14)))
    return f"<mull>{thinking}</mull>{optimist(body) if wrong else perfect(body)}"


def fit_burst_detector():
    """Its traces are too long to keep, so it comes from a study that is thrown away."""
    rows = [
        {
            "problem_id": f"q{question}",
            "answer": "1",
            "reasoning": "\n".join(
                ("That was a mistake, start over. " if wrong and line % 4 else "")
                + " ".join(str(question + line * word) for word in range(100))
                for line in range(25)
            ),
            "response": rf"\boxed{{{1 + wrong}}}",
        }
        for question in range(12)
        for wrong in (0, 0, 1, 1)
    ]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "rows.json").write_text(json.dumps(rows))
        keys = [f"study={folder}/study", f"input={folder}/rows.json", "report=false"]
        satdyn("ingest", *keys, "task=math", "name=scripted")
        shutil.copy(f"{folder}/study/detectors/math-scripted-bursts-2000.json", "bursts.json")


def main():
    os.chdir(HERE / "inputs")
    sys.path.insert(0, os.getcwd())
    shutil.rmtree(STUDY, ignore_errors=True)
    fit_burst_detector()
    lines = (HERE / "commands.txt").read_text().splitlines()
    commands = [line.split() for line in lines if not line.startswith("#")]
    with Server(script) as server:
        for number, (command, *keys) in enumerate(commands, 1):
            where = [f"study={STUDY}"] if command == "ingest" else served(server, STUDY)
            satdyn(command, *where, "report=false", *keys, ok=number < len(commands))
            if number == 1:
                shutil.copy(STUDY / "detectors/sat-scripted-dynamics.json", "dynamics.json")
    for derived in ("tables", "results", "detectors"):
        shutil.rmtree(STUDY / derived)


if __name__ == "__main__":
    main()
