"""Scripted rollouts with every kind of mark that the viewer shows."""

import json
import re

from satdyn.study.records import Branch, Flag, Inserted, Rollout, Watch, task_of
from satdyn.tasks.math.family import MathFamily
from satdyn.tasks.sat.family import Sat

SAT, MATH = Sat(name="sat"), MathFamily(name="math")
SOLVABLE = SAT.read_problem({"formula": [[1, 2], [-1, 2]], "level": 1})
UNSOLVABLE = SAT.read_problem({"formula": [[1], [-1]], "level": 2})
HALF = MATH.read_problem({"question": "What is 😀 $1 \\div 2$?", "answer": "\\frac{1}{2}"})

HOSTILE = (
    "</script><script>alert(1)</script><!--<script> \u2028 <img src=x onerror=alert(2)> {{7*7}} "
    r"$\text{<b>}$ $\href{javascript:alert(3)}{x}$ $\eqref{a}$ " + "w" * 300
)
NAME = "_<b>$m^$&a=1"
RIGHT = "Set x2 = true.\nx1 = true, x2 = true\nFinal answer: SAT"
CHECKING = "C1: (x1 OR x2) is true because x1 is true.\n" * 60
# Sentence 62 is the slip.
START = f"Set x1 = true, x2 = false.\n{CHECKING}C2: (NOT x1 OR x2) is true because x2 is true.\n"
WRONG = f"{START}A zebra. It runs 😀.\n\nA  Zebra.\nx1 = true, x2 = false\nFinal answer: SAT"
FILLER = "We add the next term to the sum.\n" * 400
THINKING = (
    f"So 😀 $x^2$ is even.\n\\[\n\\frac{{a}}{{b}} = {'a + ' * 80}b\n\\]\n{FILLER}"
    f"Wait, that is wrong.\nNo wait, I made a mistake.\n{FILLER}Done.</think>\\boxed{{3}}"
)
OURS = "Wait, <i>check</i> C2."


def rollout(key, response, problem=SOLVABLE, family=SAT, model="m", **more):
    task = task_of(family)
    return Rollout(id=key, task=task, problem=problem, model=model, response=response, **more)


def child(key, parent, response, **more):
    linked = {"parent_id": parent.id, "parent_hash": parent.text_hash()}
    return rollout(key, response, parent.problem, **linked, **more)


def branch(key, parent, ending, insert="none"):
    ours = "" if insert == "none" else f"{OURS}\n"
    place = Branch(at="first_slip", n_sentences=62, insert=insert, n_kept_chars=len(START))
    inserts = [Inserted(start=len(START), end=len(START + ours))] if ours else []
    return child(key, parent, START + ours + ending, branch=place, inserts=inserts)


def every_kind():
    prompt = [{"role": "user", "content": HOSTILE}]
    parent = rollout("parent", f"{CHECKING}Final answer: SAT", UNSOLVABLE, messages=prompt)
    wrong = rollout("wrong", WRONG)
    flag = Flag(n_chars=9, n_words=2)
    stopping = Watch(name="loops", key="k", on_flag="stop", flag=flag)
    inserting = Watch(name="slips", key="k", on_flag="insert", insert="doubt", flag=flag)
    return [
        rollout("right", f"No zebra here.\n{RIGHT}"),
        wrong,
        branch("same", wrong, "x1 = true, x2 = false\nFinal answer: SAT"),
        branch("told", wrong, RIGHT, "feedback"),
        rollout("hostile", HOSTILE, model=NAME, messages=prompt),
        rollout("empty", ""),
        parent,
        child("retried", parent, "Final answer: SAT", condition="retry"),
        child("proved", parent, "Final answer: UNSAT", condition="search"),
        rollout("stopped", "One.\nTwo.\nThree.", watch=stopping, finish_reason="abort"),
        rollout(
            "repaired",
            f"One.\nTwo.\n{OURS}\nThree.",
            watch=inserting,
            inserts=[Inserted(start=10, end=11 + len(OURS))],
        ),
        rollout("sum", THINKING, HALF, MATH, source_id="run=1/q"),
    ]


def embedded(path):
    data = re.search(r'id="traces">(.*?)</script>', path.read_text(encoding="utf-8"), re.DOTALL)
    return {trace["id"]: trace for trace in json.loads(data[1])["traces"]}
