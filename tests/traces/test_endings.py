import json
import random
import re

import pytest

from satdyn import load
from satdyn.analysis import frames
from satdyn.tasks import triggers
from satdyn.tasks.sat.family import Sat
from satdyn.traces.endings import breaks_off
from tests.commands import satdyn

WORK = "We try each value in turn.\n"


def gives_answer(sentence):
    return re.search(r"satisfiable|answer is \d", sentence) is not None


@pytest.mark.parametrize(
    "ending",
    [
        "That settles it.",
        "*(Check it with a solver.)*",
        "204",
        "204.",
        "satisfiable",
        "**Impossible**",
        "So the formula is satisfiable",
        "As both fail, the answer is 12",
        "Final answer: 12",
        "Answer: D, the lighter of the two",
        "Answer: 3 in",
        r"Since it is even, we get $\boxed{12}$",
        "\\[\n\\boxed{[0, 1)}\n\\]",
        '{"solution": [true,\n false]}',
        '```json\n{"solution": [true, false]}\n```',
        "<answer>12</answer>",
        "x1 = true, x2 = false",
        "- x1: T\n- x2: F",
        "| x1 | true |\n| x2 | false |",
        "v 1 -2 0",
        "**Conflicts: 4**",
        "x2 = false (either value works)",
        "1. Add.\n2. Halve.\n\n3",
        "All clauses hold ✅",
        "Answer: 12\nHope this helps",
    ],
)
def test_finished(ending):
    assert not breaks_off(ending, gives_answer)
    assert not breaks_off(WORK + ending, gives_answer)


@pytest.mark.parametrize(
    "ending",
    [
        "Now we look at the",
        "The second case gives a larger",
        "Let me try x3 = true",
        "It is satisfiable because clause 3",
        "Final answer: 12, but wait, we should recheck",
        "Final answer:",
        "x1 = true, x2 = false,",
        "x1 = true, x2 =",
        "x1 = true, x2 = fal",
        "x1 = true\nx2",
        "- Clause 4: (x1 ∨ ¬x2",
        "- Clause 4",
        "1. Add.\n2. Halve.\n3.",
        "**Step 4",
        "so $x + y",
        r"\boxed{\frac{1}{2}",
        '{"solution": [\n  true,\n  false',
        "```python\nprint(1)",
        "-",
        "Checking",
    ],
)
def test_unfinished_whatever_came_before(ending):
    assert breaks_off(f"It is satisfiable.\n{ending}", gives_answer)


def test_only_a_row_with_no_finish_reason_is_judged_by_its_end(tmp_path):
    cut = r"It is \boxed{4}. To be sure, we now count the"
    rows = {
        "broke_off": {"response": cut},
        "same_text": {"response": cut, "finish_reason": "stop"},
        "token_limit": {"response": cut, "finish_reason": "length"},
        "other_integer": {"response": r"\boxed{5} is what we<|im_end|>"},
        "thinking_never_closed": {"response": f"<think>{cut}"},
        "loop": {"response": r"\boxed{4}" + " and so it goes on" * 200},
    }
    path = tmp_path / "rows.json"
    shared = {"question": "Two and two?", "answer": "4"}
    path.write_text(json.dumps([row | shared | {"id": name} for name, row in rows.items()]))
    satdyn("ingest", f"study={tmp_path / 'study'}", f"input={path}", "task=math", "report=false")
    rollouts = load(tmp_path / "study").rollouts
    assert rollouts["detail"].tolist() == rollouts["source_id"].tolist()
    assert rollouts.loc[rollouts["cut"], "detail"].tolist() == ["token_limit"]


@pytest.mark.parametrize("source", ["deepseek-v3", "p-notation"])
def test_real_responses_whole_and_cut(data, source):
    """A row has a grade where its answer was found, so nearly all of these are finished."""
    rows = map(json.loads, (data / "sat" / f"{source}.jsonl").read_bytes().splitlines())
    texts = [row["response"] for row in rows if "correct" in row]
    unfinished = sum(breaks_off(text, gives_answer) for text in texts)
    rng, noticed = random.Random(0), []
    for text in texts:
        # Before a word of the same sentence.
        if places := [gap.start() for gap in re.finditer(r"(?<=[^.!?\s]) +\w", text)]:
            noticed.append(breaks_off(text[: rng.choice(places)], gives_answer))
    print(f"{unfinished} of {len(texts)} unfinished; {sum(noticed)} of {len(noticed)} cuts noticed")
    assert unfinished <= 0.02 * len(texts)
    assert sum(noticed) >= 0.85 * len(noticed)


def test_a_verdict_that_was_firm_before_the_break_is_kept_and_counts_nowhere(tmp_path):
    found = "Final assignment: x1 = true, x2 = false\n\nSATISFIABLE\nx1 = true, x2 ="
    responses = {
        "whole": "UNSAT",
        "firm": found,
        "firm again": f"Here it is.\n{found}",
        "doubted": "SATISFIABLE\nWait, the second clause is",
        "broken verdict": "We set x1 = true.\nThe formula is satisfiable if",
    }
    shared = {"formula": [[1], [-2]], "problem_id": "p"}
    path = tmp_path / "rows.json"
    path.write_text(json.dumps([shared | {"id": k, "response": v} for k, v in responses.items()]))
    satdyn("ingest", f"study={tmp_path / 'study'}", f"input={path}", "task=sat", "report=false")
    rows = load(tmp_path / "study").rollouts.set_index("source_id").loc[list(responses)]
    assert rows["claim"].fillna("").tolist() == ["UNSAT", "SAT", "SAT", "", ""]
    assert list(rows.loc["firm", "assignment"]) == [1, -2]
    assert rows["detail"].tolist()[1:] == ["broke_off"] * 4
    assert rows[["witness_ok", "cause", "n_failed_clauses"]][1:].isna().all(axis=None)
    assert not rows["wrong_sat"].any()
    assert frames.claims(rows).dropna().tolist() == ["UNSAT"]
    assert not triggers.pick(Sat(), "sat_claim", rows, seed=0).any()
