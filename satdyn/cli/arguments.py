"""The command line: its flags, its help, and its keys in Hydra's override grammar."""

import argparse
import os
import re
from importlib.resources import files
from pathlib import Path

from hydra.core.override_parser.types import Quote, QuotedString

from satdyn.credentials import refuse_secrets
from satdyn.tasks.registry import plugins

GROUPS = ("model", "backend", "task", "experiment")
_CONF = files("satdyn.conf")

# Hydra would refuse `run(1).csv` and `résultats`, and read the name `1.10` as a number.
_TEXT = re.compile(
    r"study|input|output|name|select|scorer|monitor|tagger|markers|problem_file|labels|shard"
    r"|task\.(path|templates|name|_target_)|model\.(id|name|revision|system_prompt)"
    r"|backend\.base_url|columns\..+|credit"
)
_TEXT_LISTS = re.compile(
    r"run|columns\.variant|conditions|arms|insert|features|trust"
    r"|viewer\.(task|model|level|condition|ids)|only\.\w+"
)
# No sweep splits these at their commas.
_SENTENCES = ("model.system_prompt", "credit")
# A comma inside brackets belongs to a label such as `m (top_k=5, top_p=0.9)`.
_COMMA = re.compile(r",(?![^()]*\))")


def parse_arguments(command: str) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog=f"python -m satdyn.{command}", add_help=False)
    parser.add_argument("overrides", nargs="*", metavar="key=value")
    parser.add_argument("-h", "--help", action="store_true")
    parser.add_argument("-m", "--multirun", action="store_true")
    parser.add_argument("-c", "--cfg", choices=["job"])
    parser.add_argument("-cd", "--config-dir", type=Path)
    return parser.parse_intermixed_args()


def show_help(command: str, summary: str | None) -> None:
    """The keys are documented once, by the comments in their config files."""
    print(f"usage: python -m satdyn.{command} [-m] [--cfg job] [--config-dir DIR] key=value ...\n")
    print(f"{summary}\n")
    for group, default in groups_of(command).items():
        options = options_of(group) + (sorted(plugins()) if group == "task" else [])
        print(f"{group}={default}\n    one of {', '.join(options)}")
    print(f"\n{_read_root(command)[1]}")
    print(
        "\n-m sweeps over values with commas between them. --cfg job shows every key, those under"
        "\nmodel, sampling, backend and task too. --config-dir adds your own options."
    )


def groups_of(command: str) -> dict[str, str]:
    """The config groups that a command has, each with its default option."""
    return dict(re.findall(r"- (\w+): (\S+)", _read_root(command)[0]))


def _read_root(name: str) -> tuple[str, str]:
    """A root config's defaults list and its keys, with those of the files that it includes."""
    defaults, _, keys = (_CONF / f"{name}.yaml").read_text(encoding="utf-8").partition("\n\n")
    for included in re.findall(r"^  - (\w+_keys)$", defaults, re.MULTILINE):
        more_defaults, more_keys = _read_root(included)
        defaults, keys = defaults + "\n" + more_defaults, f"{keys.strip()}\n\n{more_keys}"
    return defaults, keys.strip()


def options_of(group: str) -> list[str]:
    return sorted(path.name.removesuffix(".yaml") for path in (_CONF / group).iterdir())


def to_override(argument: str, sweep: bool) -> str:
    key, equals, value = argument.partition("=")
    name = key.lstrip("+")
    # Before Hydra sees it, since its errors quote what it cannot parse.
    refuse_secrets({name: value if equals and value != "null" else None})
    if not equals or key.startswith("~") or name.startswith("hydra"):
        return argument
    # Our own schema refuses unknown keys, with a better message, and knows which dicts are open.
    key = key if name in GROUPS or (key != name and "." not in name) else f"++{name}"
    if value == "null" or _quoted(value):
        return f"{key}={value}"
    if _TEXT_LISTS.fullmatch(name) and value.startswith("["):
        lists = re.findall(r"\[(.*?)\](?=,\[|$)", value) if value.endswith("]") else None
        if lists is not None:
            value = ",".join(f"[{_quote_each(items)}]" for items in lists)
    elif _TEXT.fullmatch(name) or _TEXT_LISTS.fullmatch(name) or not value.isascii():
        whole = not value or name in _SENTENCES or os.path.exists(os.path.expanduser(value))
        several = not whole and (sweep or _TEXT_LISTS.fullmatch(name))
        value = _quote_each(value) if several else quote(value)
    return f"{key}={value}"


def as_labels(value: str) -> list[str] | None:
    """A label or a list of them, for a key that Hydra would take for one of its groups."""
    if value == "null":
        return None
    items = _COMMA.split(value[1:-1]) if value[:1] + value[-1:] == "[]" else [value]
    return [item[1:-1] if _quoted(item) else item for item in map(str.strip, items)]


def _quoted(value: str) -> bool:
    return len(value) > 1 and value[0] in "'\"" and value[-1] == value[0]


def _quote_each(items: str) -> str:
    parts = filter(None, map(str.strip, _COMMA.split(items)))
    return ",".join(part if _quoted(part) else quote(part) for part in parts)


def quote(text: str) -> str:
    return QuotedString(text.replace("${", "\\${"), Quote.single).with_quotes()
