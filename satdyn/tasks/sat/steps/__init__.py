"""Check each step of a trace against its formula. `checker.SatChecker` is the way in.

`parsing` turns a sentence into acts. `search` applies them to the `state`: the `values` in force
and the clauses under discussion. `quotes`, `evaluation`, `forcing` and `verdicts` judge the claims,
one kind each, and `causes` looks back from a wrong answer.
"""
