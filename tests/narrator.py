"""A solver that narrates its search in several styles, and can make one slip on purpose.

`narrate` gives a trace for a formula. `reasoner` makes a scripted model of it for `Server`.
"""

from random import Random
from typing import NamedTuple

from tests.scripted import clauses_of, prompt_of

KINDS = ("misread", "miseval", "unforced", "false_conflict", "false_solution")

# Each event is one line. {n} is a clause's number, {clause} its literals, {value} the value that
# the line is about, {reasons} those that falsify the clause's other literals, and {case} the
# branch's number. `notation` holds a literal, a negated one, the disjunction and a value.
STYLES = {
    "log": {
        "notation": ("x{}", "¬x{}", " ∨ ", "x{} = {}"),
        "start": ["I will use DPLL with unit propagation."],
        "decide": ["Decision: set {value}", "Branch on {value}:"],
        "other": ["Backtrack and try {value}", "Backtracking: set {value} instead"],
        "force": ["- C{n}: ({clause}) forces {value}", "- From ({clause}), we need {value}"],
        "holds": ["- C{n}: ({clause}) is satisfied by {value}", "- {value} satisfies C{n}"],
        "conflict": ["- C{n}: ({clause}) → conflict!", "Conflict in C{n}."],
        "solved": ["All clauses are satisfied."],
    },
    "prose": {
        "notation": ("x{}", "NOT x{}", " OR ", "x{} is {}"),
        "start": ["We look for an assignment that satisfies all clauses."],
        "decide": ["**Case {case}:** Assume {value}."],
        "other": ["**Case {case}:** Assume {value}."],
        "force": [
            "Consider clause {n}: ({clause}). Since {reasons}, {must}.",
            "Because {reasons}, C{n} ({clause}) means that {must}.",
        ],
        "holds": ["Clause {n} is ({clause}). Since {value}, this clause is satisfied."],
        "conflict": ["Look at C{n}: ({clause}). This is a contradiction."],
        "solved": ["This assignment satisfies every clause."],
    },
    "thinking": {
        "notation": ("x{}", "¬x{}", " ∨ ", "x{}={}"),
        "start": ["Okay, so I need to figure out if this is satisfiable or not. Let me see."],
        "decide": ["Hmm, let me try {value}.", "Suppose {value}. Let's see where that goes."],
        "other": [
            "So that doesn't work. Let me go back and try {value}.",
            "Wait, that failed, so I have to backtrack. Now suppose {value}.",
        ],
        "force": [
            "Okay, C{n} is {clause}. We have {reasons}. So {must}.",
            "Then from C{n}, {clause}, {must}, because {reasons}.",
        ],
        "holds": ["C{n}: {clause}. {value}, so satisfied. Good.", "C{n} holds because {value}."],
        "conflict": ["But wait, C{n} is {clause}. That's a conflict."],
        "solved": ["So all clauses are satisfied."],
        "aside": [
            "What if {opposite}? I'll come back to that.",
            "If {opposite}, things would be different.",
            "Wait, did I copy C{n} correctly? It is {clause}. Yes.",
            "Is C{n} satisfied? Not sure yet.",
            "I need to make sure that all clauses are satisfied.",
            "Maybe there is a contradiction somewhere.",
        ],
    },
    "latex": {
        "notation": ("x_{{{}}}", "\\neg x_{{{}}}", " \\lor ", "\\(x_{{{}}} = \\text{{{}}}\\)"),
        "start": ["### Solution"],
        "decide": ["#### Try {value}"],
        "other": ["#### Backtrack: try {value}"],
        "force": ["- Clause {n}, \\(({clause})\\), requires {value}."],
        "holds": ["- \\(C_{{{n}}}\\): \\(({clause})\\) is true, since {value}."],
        "conflict": ["- Clause {n}: \\(({clause})\\) gives a conflict."],
        "solved": ["Hence every clause holds."],
    },
    "numbers": {
        "notation": ("{}", "-{}", ", ", "{} = {}"),
        "start": ["Let's solve this step by step."],
        "decide": ["Let's set {value}."],
        "other": ["We backtrack and set {value}."],
        "force": ["Clause {n}: ({clause}). Since {reasons}, we need {value}."],
        "holds": ["Clause {n}: ({clause}) is already satisfied because {value}."],
        "conflict": ["Clause {n}: ({clause}) is a conflict."],
        "solved": ["All clauses are satisfied with this assignment."],
    },
}


class Narration(NamedTuple):
    # The last line is the answer.
    lines: list[str]
    # The line of the planted slip. None if none was asked for, or the search gave no chance.
    slip: int | None
    # What it answers: an assignment, or None for UNSAT.
    assignment: list[int] | None


def narrate(clauses, style="thinking", slip=None, seed=0):
    """`slip` is one of KINDS. The search goes on as if what it then said were true."""
    return _Narrator(clauses, STYLES[style], slip, Random(seed)).run()


def reasoner(style="thinking", slip_rate=0.5, think=False):
    """A scripted model that answers our SAT prompts, with a slip in that share of its traces."""

    def answer(body):
        random = Random(f"{body.get('seed')} {prompt_of(body)}")
        slip = random.choice(KINDS) if random.random() < slip_rate else None
        *work, last = narrate(clauses_of(prompt_of(body)), style, slip, random.random()).lines
        return "\n".join(["<think>", *work, "</think>", last] if think else [*work, last])

    return answer


class _Narrator:
    def __init__(self, clauses, style, slip, random):
        self.clauses = dict(enumerate(map(list, clauses), 1))
        self.variables = sorted({abs(literal) for clause in clauses for literal in clause})
        self.style, self.slip, self.random = style, slip, random
        self.lines, self.planted = [], None

    def run(self):
        self.say("start")
        values = self.search([], "")
        if values is None:
            return Narration([*self.lines, "Final answer: UNSAT"], self.planted, None)
        values = sorted(values, key=abs)
        listed = ", ".join(f"x{abs(value)} = {value > 0}" for value in values)
        return Narration([*self.lines, f"Final answer: SAT, with {listed}"], self.planted, values)

    def search(self, values, case):
        while found := self.shortest(values):
            number, left = found
            if not left:
                return self.fail(values, number)
            is_shortened = len(left) < len(self.clauses[number])
            if len(left) > 1 and not (is_shortened and self.slips("unforced")):
                break
            if self.slip == "misread" and self.misread(number, left[0], values):
                left = [-left[0]]
            self.say("force", number, left[0], values)
            values = [*values, left[0]]
        if values and not self.review(values):
            return None
        if not (free := self.free(values)):
            self.say("solved")
            return values
        first = self.random.choice(free) * self.random.choice((1, -1))
        for branch, (event, value) in enumerate([("decide", first), ("other", -first)], 1):
            self.say(event, value=value, case=f"{case}{branch}")
            if solution := self.search([*values, value], f"{case}{branch}."):
                return solution
        return None

    def free(self, values):
        return [v for v in self.variables if v not in values and -v not in values]

    def shortest(self, values):
        """The unsatisfied clause with the fewest literals left, and those literals."""
        unsatisfied = [
            (number, [literal for literal in clause if -literal not in values])
            for number, clause in self.clauses.items()
            if not set(clause) & set(values)
        ]
        return min(unsatisfied, key=lambda one: len(one[1]), default=None)

    def fail(self, values, number):
        if self.slips("false_solution"):
            self.say("solved")
            return values + self.free(values)
        if self.slips("miseval"):
            self.say("holds", number, -self.clauses[number][0])
            del self.clauses[number]
            return self.search(values, "9.")
        self.say("conflict", number)
        return None

    def review(self, values):
        """Remark on a clause that the last value satisfies. False if it is called a conflict."""
        holding = [number for number, clause in self.clauses.items() if values[-1] in clause]
        if not holding:
            return True
        number = self.random.choice(holding)
        if self.slips("false_conflict"):
            self.say("conflict", number)
            return False
        self.say("holds", number, values[-1])
        if "aside" in self.style and (free := self.free(values)):
            self.say("aside", number, self.random.choice(free))
        return True

    def misread(self, number, literal, values):
        """Turn the sign of a unit clause's last literal, unless the formula has that clause too."""
        copy = [-literal if one == literal else one for one in self.clauses[number]]
        if any(set(copy) <= set(clause) for clause in self.clauses.values()) or len(copy) < 3:
            return False
        if self.slips("misread"):
            self.clauses[number] = copy
        return self.clauses[number] is copy

    def slips(self, kind):
        if kind != self.slip or self.planted is not None or self.random.random() < 0.3:
            return False
        self.planted = len(self.lines)
        return True

    def say(self, event, number=None, value=1, values=(), case=""):
        plain, negated, disjunction, given = self.style["notation"]
        clause = self.clauses.get(number, ())
        word = {True: "true", False: "false"}

        def stated(value):
            return given.format(abs(value), word[value > 0])

        reasons = [stated(-literal) for literal in clause if -literal in values]
        line = self.random.choice(self.style[event]).format(
            n=number,
            clause=disjunction.join((plain if x > 0 else negated).format(abs(x)) for x in clause),
            value=stated(value),
            opposite=stated(-value),
            must=f"x{abs(value)} must be {word[value > 0]}",
            reasons=" and ".join(reasons) or "it has just one literal",
            case=case,
        )
        self.lines.append(line)
