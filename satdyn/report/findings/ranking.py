"""Which models can be called the worst and the best."""

import pandas as pd

SIZEABLE = 20


def by_accuracy(totals: pd.DataFrame) -> pd.DataFrame:
    """The worst first. Of many models, the extremes would else be those with a few rollouts."""
    sizeable = totals[totals["n"] >= SIZEABLE]
    return (sizeable if len(sizeable) > 2 else totals).sort_values("accuracy", kind="stable")
