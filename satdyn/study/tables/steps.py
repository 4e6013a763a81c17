"""What the step checker found: the steps table, and its columns of the rollouts table."""

from collections.abc import Sequence
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from satdyn.study.checking import failed_column
from satdyn.study.parsing import OpenTrace
from satdyn.study.tables.schema import ROLLOUTS_OF_STEPS, STEPS

# One trace's part of the steps table: its columns `index`, `kind`, `holds` and `why`.
Claims = tuple[Sequence[int], Sequence[str], Sequence[bool], Sequence[str | None]]


def step_columns(trace: OpenTrace) -> dict[str, Any]:
    """All are missing in a family without a checker."""
    row: dict[str, Any] = dict.fromkeys(ROLLOUTS_OF_STEPS)
    checked, checker = trace.checked, trace.family.checker
    if checked is None or checker is None:
        return row
    followed = [step.followed for step in checked.steps]
    row |= {
        "n_claims": len(checked.claims),
        "n_slips": len(checked.slips),
        "first_slip": checked.first_slip,
        "n_followed": followed.count(True),
        "n_not_followed": followed.count(False),
    }
    if cause := checked.cause:
        row |= {"cause": cause.name, "decisive": cause.decisive}
        row["cause_why"] = None if trace.family.confidential else cause.why or None
    # Where the grader has such a column, it decides which solutions are complete.
    failed, failures = failed_column(checker), checked.failures
    row[failed] = trace.grade.columns.get(failed, failures.n_failed if failures else None)
    if failures and row[failed] is not None:
        row["n_failed_at_random"] = float(failures.at_random)
    return row


def claims_of(trace: OpenTrace) -> Claims:
    if trace.checked is None or not trace.checked.claims:
        return (), (), (), ()
    indices, claims = zip(*trace.checked.claims, strict=True)
    kinds, holds, whys = zip(*claims, strict=True)
    # A reason quotes the problem, even where the trace does not.
    shown = [None] * len(claims) if trace.family.confidential else whys
    return indices, kinds, list(map(bool, holds)), shown


def steps_table(ids: Sequence[str], claims: Sequence[Claims]) -> pa.Table:
    columns: dict[str, list[Any]] = {name: [] for name in STEPS.names}
    for key, (indices, kinds, holds, whys) in zip(ids, claims, strict=True):
        columns["rollout_id"] += [key] * len(indices)
        columns["index"] += indices
        columns["kind"] += kinds
        columns["holds"] += holds
        columns["why"] += whys
    return pa.table(columns, schema=STEPS)


def compact(steps: pa.Table) -> pa.Table:
    """What stays in memory for the analyses and the viewer: only a slip keeps its reason."""
    ids, index, kinds, holds, why = steps.columns
    why = pc.if_else(holds, None, why)
    columns = [ids.dictionary_encode(), index, kinds.dictionary_encode(), holds, why]
    return pa.table(columns, names=steps.column_names)
