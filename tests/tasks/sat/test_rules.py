"""The SAT rules on sentences of our own, and against the reference labels."""

import json
import random
from itertools import pairwise

import pytest

from satdyn.tasks.agreement import agreement, compare, role_scores
from satdyn.tasks.sat.family import Sat
from satdyn.traces.roles.tagger import Tagger
from satdyn.traces.sentences import SentenceStream, split_sentences

EXAMPLES = {
    "finalization": r"""
        Hence these statements are contradictory.
        The answer is \boxed{0110}.
        So the clauses can't all hold, and the set of clauses is inconsistent.
        {"solution": [true, false, true]}
        I'll answer UNSAT.
        This makes the formula unsatisfiable.
        **Final answer:** SAT
        The final answer is $\boxed{\text{UNSAT}}$.
        \boxed{SAT}
        Hence this CNF is not satisfiable.
        Each of the two cases fails, and so the formula is unsatisfiable.
        If x1 is true all four clauses hold, so the formula is satisfiable.
        The formula is satisfiable with x1 = true, x2 = false.
        Therefore, the given Boolean formula is **unsatisfiable (UNSAT)**.
        My answer is UNSAT.
        The formula is UNSAT: if x1 is true C2 fails, and otherwise C1 does.
        The Boolean formula provided is SAT, as we could find an assignment.
        So, UNSAT.
        It's satisfiable.
        Yes, the formula is SAT.
        I conclude that it is unsatisfiable.
        Verdict: unsatisfiable
        ## Final Answer
        **Answer: SAT**
        Since no assignment works, the formula is UNSAT.
        Thus the formula is unsatisfiable under any assignment.
        {"verdict": "SAT", "assignment": {"x1": true}}
        s UNSATISFIABLE
        <answer>UNSAT</answer>
    """,
    "backtracking": """
        Now the other branch: x1 = 0.
        My previous reasoning was flawed.
        Hmm, that's a problem, so maybe I need to change p2 to true.
        So the assumption that B is true must be wrong.
        That gives a conflict, so let's try p3 = false.
        Maybe I made a mistake in the second clause.
        Alternatively, maybe x2 should be false here.
        Let's switch x4 to true and see.
        Okay, let me go back to the choice of x1.
        So I need to pick a different value for x3.
        That failed, so try x1 = false.
        Let me take that back.
        Sorry, I copied the clause incorrectly.
        On second thought, x2 should be true.
        Actually, I should have set x3 to false.
        Wait, that can't be correct.
        Hmm, no, I misread C3.
        Hold on, I made a mistake earlier.
        Actually, let me redo this.
        Scratch that.
        So x2 = true doesn't work, let's go back and take x2 = false.
        Alternatively, x3 could be false.
        Let me try a different assignment.
        Flip x4.
        Let's set x1 to false instead.
        But wait, maybe I chose badly.
        Let me reconsider the value of x2.
        Now try the other case.
        Returning to x1, we take the second value.
    """,
    "unsat_proof": """
        That covers all the cases.
        There are no more options to try.
        I keep running into contradictions.
        So whether x1 is true or false, we hit a contradiction.
        Both p4 = true and p4 = false end in a conflict.
        So x3 can't be true and it can't be false either.
        Every assignment I try fails on some clause.
        So it seems there's no solution.
        The other branch fails too, so both cases are impossible.
        Both branches are closed.
        x1 = true leads to a conflict, and so does x1 = false.
        No value of x2 works.
        There are no more options left.
        The search space is exhausted.
        Either value of x3 gives a contradiction.
        In both cases we reach a conflict.
        Both x1 = true and x1 = false lead to a falsified clause.
        So x2 can be neither true nor false.
        No matter how x4 is set, some clause fails.
        All eight assignments violate at least one clause.
        Hence no assignment satisfies every clause.
        We have exhausted all the possibilities.
        Resolving (x1) with (NOT x1) yields the empty clause.
        None of the four combinations works.
        Either way, there is a contradiction.
        It looks like the formula is unsatisfiable.
        There is no way to satisfy all the clauses at once.
    """,
    "sat_commitment": """
        So possibility 7 works.
        So I think I've got it.
        I can verify that this assignment satisfies all 59 clauses.
        Okay, all the conditions are met.
        So that should be a valid solution.
        Yes, that works!
        No clause is violated.
        x1 = true, x2 = false works.
        The assignment satisfies the formula.
        I'm fairly confident it's satisfiable.
        That seems to work.
        Every clause is satisfied.
        So all five clauses are true.
        I think the formula is satisfiable.
        We have found a solution.
        These values satisfy all of the clauses.
        Everything checks out.
        So x1 = true, x2 = false is a satisfying assignment.
        Looks like it's SAT.
    """,
    "contradiction_search": """
        This rules out x1 = true.
        But that would break clause 3.
        Assign x5 = true (implied)
        From (x1 ∨ x2) with x1 = false:
        Hmm, but then clause 4 needs p2 to be false.
        So [-1, 2, 4] leaves only variable 4 = True.
        Uh-oh, the third clause comes out false.
        (!A | B) has A true, so B must be true.
        That's no good.
        So x2 can't be true.
        Let's look for contradictions.
        By unit propagation, x4 = false.
        C7 is now a unit clause.
        That breaks C4.
        All three literals in C9 are false.
        C2 then forces x4 to be true.
        So x3 must be false.
        Then x2 has to be true, by C5.
        But C4 needs x1 = false, a contradiction.
        C3: (NOT x1 OR x2) = (false OR false) = false
        Clause 5 is violated.
        C7 is not satisfied.
        C3 and C4 cannot both hold.
        That doesn't work.
        So this branch is unsatisfiable.
        With x1 = true the formula is unsatisfiable.
        Under this assumption, the formula is UNSAT.
        The reduced formula is unsatisfiable.
        From C1, x2 = true.
        Is there a conflict anywhere?
        Wait, clause 2 is false here.
        So case 1 is impossible.
    """,
    "clause_check": r"""
        (x1 ∨ x3) remains the same.
        C1: (NOT x1 OR x2) = (NOT true OR false) = true
        This one has ¬x2, so we're good.
        Since p3 is true, ¬p3 is false.
        [1, -2, 3] -> [True, False, False] -> satisfied
        (A ∨ ¬B ∨ C): A is true, okay.
        Clause 7: x2 is false, so that's fine.
        So that one is satisfied too.
        Good, that's true.
        C1: (x1 OR NOT x2 OR x3) is true, as x3 is true.
        C4: (NOT x1 OR x2) becomes (x2).
        C2: true OR false = true
        C5 holds.
        Clause 3 is satisfied by x2 = false.
        The second clause is fine.
        \( \neg x_1 \lor x_{2} \) reduces to \( x_2 \).
        x1 is true, so this one is satisfied.
        Satisfied.
        NOT x2 is true, so the clause holds.
        | C3 | (x1 OR x2) | True |
    """,
    "verification": """
        Let me recheck all clauses with x1 = true.
        Let me go clause by clause.
        Let's see if this works.
        Wait, let me make sure I haven't missed a clause.
        Now, verifying that all clauses are satisfied:
        Let me plug these back in.
        Does this satisfy all the clauses?
        Let me go over each clause again.
        Let me double-check these values.
        Wait, let me verify that again.
        Now I check whether every clause holds.
        **Verification**
        Let's test this assignment.
        Let me go through each clause once more.
    """,
    "assignment": """
        That leaves x3, so let me make it false.
        Let me recap what we have.
        Let's assume variable 3 is True.
        Okay, let me try A = 1 and B = 0.
        Maybe set x5 to false to satisfy clause 2.
        So now we have p1 = T, p2 = F, p3 = T.
        Let's say x2 is true.
        | T | F | T | no |
        Set all the remaining variables to true.
        Suppose x1 is true.
        Case 2: x1 = false
        **Case 1: $x_3 = \\text{True}$**
        Let me set x2 to false.
        What if x4 is true?
        Take x1 = 1, x2 = 0.
        Assume x5 false.
        So far we have x1 = true and x3 = false.
        Subcase 1a: x2 is true.
        Let's try setting x1 to True.
    """,
    "planning": """
        Let me check if there's another one.
        The short clauses are a good place to begin.
        Hmm, where should I start?
        Alternatively, maybe I can use resolution.
        Let me think about which variable to pick.
        Consider clause 4.
        Now the next clause.
        We continue this process, ensuring that no choice causes a conflict.
        I'll try x1 first and backtrack if I hit a conflict.
        The next step is to decide x4.
        I need to decide whether this formula is satisfiable.
        Maybe I should start with the two-literal clauses.
        Let's do a case split on x1.
        If every case ends in a conflict, the formula is UNSAT.
        I'll attempt a proof by contradiction.
        To show that the formula is unsatisfiable, we must rule out every assignment.
        x2 occurs most often, so it is a good place to begin.
        We need to find an assignment that satisfies all clauses.
        First, I'll look at the clauses with x3.
    """,
    "other": """
        C6: (x2 OR x3)
        3. p1 is false or p4 is true.
        (x1 ∨ ¬x2) ∧ (x2 ∨ x3)
        Clause 5 is the same as clause 2.
        We have five clauses: C1, C2, C3, C4, and C5.
        There are 4 variables and 7 clauses.
        Number of decisions: 3
        Hmm.
        ---
        Each clause is a disjunction of literals.
    """,
}

NOT_THE_RESULT = """
    I must find an assignment, or else say that it's unsatisfiable.
    The question is whether these statements are contradictory.
    This is a contradiction.
    The answer should be a string like \\boxed{0101}.
    I have to put the final answer in \\boxed{}.
    So the solution is x1 = true, maybe?
    So the remaining clauses are unsatisfiable.
    These clauses are contradictory when x1 is true.
    So if this fails too, the answer is UNSAT.
    Hmm, so perhaps the answer is unsatisfiable.
    With x1 = true and x2 = false the clauses are inconsistent.
    So it is satisfiable so far.
    Decide whether it is satisfiable (SAT) or unsatisfiable (UNSAT).
    Finish with your final answer, stating whether the formula is SAT or UNSAT.
    Final answer: SAT or UNSAT
    Is the formula satisfiable?
    So the formula is unsatisfiable?
    Suppose the formula is satisfiable.
    Assume, for contradiction, that it is SAT.
    Maybe the formula is UNSAT.
    So maybe the formula is unsatisfiable.
    The formula is satisfiable if some assignment makes every clause true.
    A formula is satisfiable when one assignment meets all its clauses.
    The formula is satisfiable only when x1 is false.
    That doesn't mean the formula is unsatisfiable.
    I can't yet say that the formula is UNSAT.
    The earlier answer said that the formula is SAT.
    So the formula is unsatisfiable when x2 is true.
    So in this case the formula is unsatisfiable.
    So for x1 = false, it is unsatisfiable.
    Case 1 is UNSAT.
    UNSAT in this branch.
    So if x1 is true, the formula is unsatisfiable.
    SAT solvers use unit propagation.
    Satisfiable means that some assignment works.
    I need to prove that the formula is unsatisfiable.
    We want to know if it's satisfiable.
    Result: conflict in C3
    Conclusion: x1 must be false.
    Before giving the final answer, let me check again.
    Bear in mind that it may be UNSAT.
    Say SAT only with a full assignment.
    When each case has ended in a conflict, say UNSAT.
    Let me try to see why the formula is unsatisfiable.
    The claim that the formula is satisfiable needs checking.
    So far the formula is satisfiable.
    That would mean the formula is unsatisfiable.
    The formula has no solution with x1 = true.
"""


def lines(text):
    return [line.strip() for line in text.strip().splitlines()]


@pytest.fixture(scope="module")
def tagger():
    return Tagger.read(Sat.rules)


def tag(tagger, sentences):
    return tagger.tag(sentences, Sat().outliner(None))


@pytest.mark.parametrize("role", EXAMPLES)
def test_roles_in_the_middle_of_the_work(tagger, role):
    given = {line: tag(tagger, ["Let me check.", line])[1] for line in lines(EXAMPLES[role])}
    assert {line: got for line, got in given.items() if got != role} == {}


def test_tasks_hypotheses_and_branches_are_not_the_result(tagger):
    for before in ([], ["Let me check."]):
        given = {line: tag(tagger, [*before, line])[-1] for line in lines(NOT_THE_RESULT)}
        assert [line for line, role in given.items() if role == "finalization"] == []


@pytest.mark.parametrize(
    "script",
    [
        """
        other | The clauses are:
        other | C1: (x1 OR NOT x2)
        other | C2: (x2 OR x3 OR NOT x1)
        assignment | Set x1 = true
        other | C1: (x1 OR NOT x2)
        clause_check | Since x1 is true, it holds.
        finalization | The formula is SAT.
        other | Branches: 1
        finalization | **Assignment:**
        finalization | ```
        finalization | x1 = true
        finalization | | x2 | false |
        finalization | ```
        verification | Let me check that.
        assignment | x1 = true
        sat_commitment | All clauses hold.
        """,
        """
        finalization | Final answer: SAT
        verification | To verify:
        clause_check | C1: true OR false = true
        finalization | All clauses hold.
        """,
        """
        planning | Let me list the statements.
        other | 1. p2 is true.
        other | 2. p2 is false or p3 is true.
        contradiction_search | From statement 1, we know p2 is true.
        clause_check | Statement 2 becomes false or p3.
        contradiction_search | So p3 is true.
        contradiction_search | Contradiction
        planning | Now the next variable.
        assignment | So p4 is true.
        unsat_proof | Both cases fail.
        finalization | contradiction
        """,
        """
        other | ```python
        other | print("The formula is SAT")
        other | x1 = True
        other | ```
        assignment | x1 = True
        """,
    ],
)
def test_a_role_depends_on_what_came_before(tagger, script):
    roles, sentences = zip(*(line.split(" | ", 1) for line in lines(script)), strict=True)
    assert tag(tagger, sentences) == list(roles)


@pytest.mark.parametrize("seed", range(5))
def test_a_stream_cut_anywhere_gets_the_roles_of_the_whole(tagger, seed):
    rng = random.Random(seed)
    examples = [line for text in EXAMPLES.values() for line in lines(text)]
    text = "".join(line + rng.choice(" \n") for line in rng.sample(examples, 80))
    problem = Sat().read_problem({"formula": "[[1, -2, 3], [-1, 2, 4]]"})
    cuts = [0, *sorted(rng.sample(range(len(text)), 600)), len(text)]
    splitter, role_of = SentenceStream(), tagger.stream(Sat().outliner(problem))
    pieces = [*(text[start:end] for start, end in pairwise(cuts)), "\n"]
    live = [role_of(sentence) for piece in pieces for sentence in splitter.feed(piece)]
    assert live == tagger.tag_and_check(split_sentences(text), Sat().outliner(problem)).roles


def test_the_six_role_view(tagger):
    six = ("planning", "assignment", "verification", "backtracking", "finalization", "other")
    assert tagger.coarse_roles == six
    assert tagger.coarse["contradiction_search"] == tagger.coarse["clause_check"] == "verification"
    assert tagger.coarse["unsat_proof"] == tagger.coarse["sat_commitment"] == "finalization"


@pytest.mark.parametrize("unit", ["(", "x1 ∨ ", "all cases ", "so the ", "1", "- "])
def test_an_endless_line_is_one_sentence_with_a_role(tagger, unit):
    [role] = tag(tagger, split_sentences(unit * (1_000_000 // len(unit))))
    assert role in tagger.roles


NOTATIONS = [
    ("x1", "x2", "(NOT x1 OR x2)"),
    ("p1", "p2", "(not(p1) or p2)"),
    ("$x_{1}$", "$x_2$", r"\((\neg x_1 \lor x_2)\)"),
    ("variable 1", "variable 2", "[-1, 2]"),
    ("A", "B", "(¬A ∨ B)"),
]


@pytest.mark.parametrize(("first", "second", "clause"), NOTATIONS)
def test_roles_do_not_depend_on_the_notation(tagger, first, second, clause):
    script = {
        f"Clause 1: {clause}": "other",
        f"Suppose {first} is true.": "assignment",
        f"Then {clause} is not settled yet.": "clause_check",
        f"So {second} must be true.": "contradiction_search",
    }
    problem = Sat().read_problem({"formula": "[[-1, 2], [1, 3]]"})
    assert tagger.tag(script, Sat().outliner(problem)) == list(script.values())


@pytest.mark.parametrize("source", ["responses", "deepseek-v3", "p-notation", "thinking"])
@pytest.mark.parametrize("with_formula", [True, False])
def test_agreement_with_the_reference_labels(tagger, data, tmp_path, source, with_formula):
    with (data / "sat" / f"{source}.jsonl").open("rb") as file:
        models = {row["model"] for row in map(json.loads, file)}
    with (data / "sat" / "roles.jsonl").open("rb") as file:
        rows = [row for row in map(json.loads, file) if row["model"] in models]
    path = tmp_path / "labels.jsonl"
    dropped = {} if with_formula else {"formula": None}
    path.write_text("".join(json.dumps(row | dropped) + "\n" for row in rows))
    labelled = compare(path, tagger, Sat())
    assert agreement(labelled) >= 0.88
    assert role_scores(labelled, tagger.roles)["finalization"].precision >= 0.9
