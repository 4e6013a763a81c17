"""The sample files of lm-evaluation-harness: a line for each document and filter."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from satdyn.study.ingest.fields import logged_sampling, prompt_fields
from satdyn.tasks.rows import Row, Table, parse_json, read_rows


def recognises(columns: Collection[str]) -> bool:
    return {"resps", "doc_id", "arguments"} <= {*columns}


def read(table: Table) -> Iterator[Row]:
    model = _model(table) if isinstance(table, Path) else None
    filters: dict[tuple[Any, Any], Any] = {}
    for where, row in read_rows(table, ["resps"]):
        # Each filter repeats the document's responses.
        document = (row["doc_id"], row.get("doc_hash"))
        if filters.setdefault(document, row.get("filter")) != row.get("filter"):
            continue
        prompt, settings = _request(row["arguments"])
        shared = {
            "model": model,
            "line": row,
            "doc": row.get("doc") or {},
            "answer": row.get("target"),
            "logged_sampling": logged_sampling(settings, "max_gen_toks"),
            **prompt_fields(_prompt(prompt)),
        }
        texts = row["resps"][0]
        for position, text in enumerate(texts):
            own = (
                {"response": text} if isinstance(text, str) else {"error": "no text was generated"}
            )
            yield Row(where, shared | own | {"position": (position, len(texts))})


def _request(arguments: Any) -> tuple[Any, Any]:
    """The prompt and the generation settings."""
    if isinstance(arguments, dict):
        return arguments["gen_args_0"]["arg_0"], arguments["gen_args_0"].get("arg_1")
    return arguments[0][0], arguments[0][-1]


def _prompt(prompt: Any) -> Any:
    # A chat that went to an API is JSON text in a list.
    if isinstance(prompt, list) and len(prompt) == 1 and isinstance(prompt[0], str):
        with suppress(ValueError):
            return parse_json(prompt[0])
        return prompt[0]
    return prompt


def _model(path: Path) -> str | None:
    """From the results file of the same run, else from a folder named ORGANISATION__MODEL."""
    stem = Path(path.name.removesuffix(".gz")).stem
    results = path.with_name(f"results_{stem.rpartition('_')[2]}.json")
    with suppress(OSError, ValueError, KeyError, TypeError):
        if named := parse_json(results.read_text(encoding="utf-8-sig"))["model_name"]:
            return str(named)
    folder = path.absolute().parent.name
    return folder.replace("__", "/") if "__" in folder.strip("_") else None
