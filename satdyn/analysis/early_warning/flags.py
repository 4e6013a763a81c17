"""Every flag that a rollout has, for the trigger `monitor`."""

import pandas as pd


def with_flags(rollouts: pd.DataFrame, warnings: pd.DataFrame | None) -> pd.DataFrame:
    """Add to the live monitors' flags the causal detector's, on its held-out problems alone."""
    if warnings is None or warnings.empty:
        return rollouts
    replayed = warnings.loc[warnings["held_out"] & warnings["flagged"], "rollout_id"]
    return rollouts.assign(flagged=rollouts["flagged"] | rollouts["rollout_id"].isin(replayed))
