"""lighteval's detail files: a row for each problem, laid out anew in 0.11."""

import ast
import re
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

from satdyn.study.ingest.fields import prompt_fields
from satdyn.tasks.rows import Row, Table, read_rows

_DATE = re.compile(r"\d{4}-\d\d-\d\dT")


def recognises(columns: Collection[str]) -> bool:
    return {"doc", "model_response"} <= {*columns} or {"predictions", "full_prompt"} <= {*columns}


def read(table: Table) -> Iterator[Row]:
    model = _model(table) if isinstance(table, Path) else None
    for where, row in read_rows(table):
        for values in _since_0_11(row) if "model_response" in row else _before_0_11(row):
            yield Row(where, values | {"model": model, "line": row})


def _model(path: Path) -> str | None:
    """The MODEL of details/MODEL/DATE/FILE, which is two folders for a hub id."""
    date = path.absolute().parent
    if not _DATE.match(date.name):
        return None
    model = date.parent
    details = next((folder for folder in model.parents if folder.name == "details"), model.parent)
    return "/".join(model.relative_to(details).parts)


def _since_0_11(row: dict[str, Any]) -> Iterator[dict[str, Any]]:
    doc, output = row["doc"], row["model_response"]
    shared = {
        "doc": doc.get("specific") or {},
        "doc_id": doc.get("id"),
        "question": doc["query"],
        "answer": _gold(doc.get("choices"), doc.get("gold_index")),
        "n_prompt_tokens": len(output.get("input_tokens") or ()) or None,
        **prompt_fields(output.get("input")),
    }
    n_tokens = _lengths(output.get("output_tokens"))
    return _samples(shared, output["text"], n_tokens=n_tokens, reasoning=output.get("reasonings"))


def _before_0_11(row: dict[str, Any]) -> Iterator[dict[str, Any]]:
    if isinstance(row["predictions"], str):
        # Up to 0.7, every cell that is not text was saved as its repr.
        lists = ("predictions", "gold", "choices", "gold_index", "cont_tokens", "input_tokens")
        row = row | {key: ast.literal_eval(row[key]) for key in lists if row.get(key)}
    specifics = row.get("specifics")
    golds = _flat(row.get("gold"))
    shared = {
        "doc": specifics if isinstance(specifics, dict) else {},
        "question": row.get("example"),
        "answer": golds[0] if golds else _gold(row.get("choices"), row.get("gold_index")),
        "n_prompt_tokens": next(iter(_lengths(row.get("input_tokens"))), None),
        **prompt_fields(row["full_prompt"]),
    }
    predictions = _flat(row["predictions"])
    texts = predictions if all(isinstance(text, str) for text in predictions) else []
    return _samples(shared, texts, n_tokens=_lengths(row.get("cont_tokens")))


def _samples(shared: dict[str, Any], texts: Any, **lists: Any) -> Iterator[dict[str, Any]]:
    """A row for each text. Another list is used only if it has one value for each."""
    if not texts:
        yield shared | {"error": "no text was generated"}
        return
    usable = {field: values for field, values in lists.items() if len(values or ()) == len(texts)}
    for i, text in enumerate(texts):
        own = {field: values[i] for field, values in usable.items()}
        yield shared | own | {"response": text or "", "position": (i, len(texts))}


def _gold(choices: Any, index: Any) -> Any:
    indices = _flat(index)
    return next(iter(_flat(choices[indices[0]])), None) if choices and indices else None


def _flat(value: Any) -> list[Any]:
    if isinstance(value, list):
        return [item for part in value for item in _flat(part)]
    return [] if value is None else [value]


def _lengths(tokens: Any) -> list[int | None]:
    """The length of each innermost list. An API's logs hold empty ones, which say nothing."""
    if isinstance(tokens, list) and tokens and isinstance(tokens[0], list | range):
        return [length for part in tokens for length in _lengths(part)]
    return [len(tokens) or None] if isinstance(tokens, list | range) else []
