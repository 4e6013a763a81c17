"""Turn a sentence into `acts`, with no knowledge of the trace. `grammar.parse` is the way in.

`words` finds the words that matter. Each goes in turn to a function of `references`, `givens`,
`judgements` or `signals`, which adds to a `draft` of the sentence's acts.
"""
