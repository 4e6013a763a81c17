"""The `generate` command."""

import csv
import io
import json
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import quote

from satdyn.errors import UserError
from satdyn.files import replacing
from satdyn.tasks.contract import Family, Problem
from satdyn.tasks.registry import make_family
from satdyn.workflows.config import GenerateConfig


def generate(config: GenerateConfig) -> None:
    """Write problems with their labels, for other tools."""
    family = make_family(config.task)
    problems = family.problems(config.selection())
    _export(family, problems, config.output)
    print(f"{len(problems)} problems are in {config.output}.")


def _export(family: Family, problems: Sequence[Problem], output: Path) -> None:
    """One JSON Lines file where `output` ends in .jsonl; else a folder with a file for each."""
    rows = [
        {
            "problem_id": problem.problem_id,
            "group": problem.group or problem.problem_id,
            "level": problem.level,
            "label": problem.label,
        }
        for problem in problems
    ]
    if output.suffix.lower() == ".jsonl":
        pairs = zip(rows, problems, strict=True)
        _write(output, "".join(json.dumps(row | family.export(p)) + "\n" for row, p in pairs))
        return
    if output.is_file() or output.suffix.lower() in (".json", ".csv", ".parquet", ".cnf", ".txt"):
        raise UserError(f"output={output} must be a file that ends in .jsonl, or a folder.")
    files = [family.export_file(problem) for problem in problems]
    names = [
        quote(p.problem_id, safe="") + end for p, (end, _) in zip(problems, files, strict=True)
    ]
    listing = io.StringIO()
    writer = csv.DictWriter(listing, ["file", *rows[0]], lineterminator="\n")
    writer.writeheader()
    writer.writerows({"file": name} | row for name, row in zip(names, rows, strict=True))
    _write(output / "labels.csv", listing.getvalue())
    for name, (_, text) in zip(names, files, strict=True):
        _write(output / name, text)


def _write(path: Path, text: str) -> None:
    """A file may only grow: rollouts made elsewhere may have no other record of its problems."""
    if path.exists():
        kept = set(path.read_bytes().splitlines())
        if not kept <= set(text.encode().splitlines()):
            raise UserError(f"{path} holds other problems. Delete it, or give another output=.")
    with replacing(path) as partial:
        partial.write_bytes(text.encode())
