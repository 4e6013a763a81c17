"""Corpora with planted claims and causes, for the analyses of checked steps."""

from dataclasses import replace

import numpy as np
import pandas as pd

from satdyn.tasks.sat.steps.checker import SatChecker
from tests.synthetic import WRONG, Deciding, from_traces

_COUNTS = ["n_claims", "n_slips", "n_followed", "n_not_followed"]


class Checked(Deciding):
    checker = SatChecker


def with_claims(rows):
    """`from_traces`, where a row's `claims` has a letter a sentence: + holds, - slips, . none."""
    filled, steps = [], []
    for number, row in enumerate(rows):
        row = {"rollout_id": f"r{number:07}", "claims": "++++"} | row
        claims = row.pop("claims")
        steps += [
            (row["rollout_id"], i, "miseval", c == "+") for i, c in enumerate(claims) if c != "."
        ]
        counts = (len(claims) - claims.count("."), claims.count("-"), len(claims), 0)
        cause = "unchecked" if row.get("outcome") == WRONG else None
        failed = dict.fromkeys(["n_failed_clauses", "n_failed_at_random"], np.nan)
        filled.append(dict(zip(_COUNTS, counts, strict=True)) | {"cause": cause} | failed | row)
    corpus = from_traces(filled, Checked(name="sat"))
    types = {"rollout_id": "category", "index": "int32", "kind": "category", "holds": bool}
    return replace(
        corpus,
        rollouts=corpus.rollouts.astype(dict.fromkeys(_COUNTS, "Int64") | {"cause": "str"}),
        steps=pd.DataFrame(steps, columns=list(types)).astype(types),
    )
