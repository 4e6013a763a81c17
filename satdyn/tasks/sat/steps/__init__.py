"""Check each step of a trace against its formula. `checker.SatChecker` is the way in.

`words` and `grammar` turn a sentence into `acts`, with no knowledge of the trace. The checker
applies them to the `state`: the `values` in force and the clauses under discussion. `quotes`,
`evaluation`, `forcing` and `verdicts` each judge one kind of claim, and `causes` looks back.
"""
