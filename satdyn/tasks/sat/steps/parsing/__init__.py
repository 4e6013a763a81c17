"""Turn a sentence into `acts`, with no knowledge of the trace. `grammar.parse` is the way in."""
