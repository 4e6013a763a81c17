"""Prompt templates: plain text in which `{field}` is filled and every other brace stays."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from satdyn.errors import UserError
from satdyn.files import read_text
from satdyn.tasks.contract import Family, Problem

_FIELD = re.compile(r"\{(\w+)\}")


@dataclass(frozen=True)
class Template:
    name: str
    text: str

    def fill(self, fields: Mapping[str, str]) -> str:
        """The prompt. The first of `fields` is the problem itself, so it must have a place."""
        essential = next(iter(fields))
        if f"{{{essential}}}" not in self.text:
            raise UserError(
                f"The template {self.name} has no {{{essential}}}, so the model would not see "
                "the problem. Put it where the problem belongs."
            )
        return _substitute(self.text, fields).strip()


def read_templates(folder: Path) -> dict[str, str]:
    """The NAME.txt files of a folder. `_NAME.txt` is a part that the others include as {NAME}."""
    if not folder.is_dir():
        raise UserError(f"There is no folder of templates at {folder}.")
    return {path.stem: _read(path) for path in sorted(folder.glob("*.txt"))}


def find_templates(family: Family, names: list[str]) -> list[Template]:
    templates = [find_template(family, name) for name in names]
    if len({template.name for template in templates}) < len(templates):
        raise UserError(f"Two of {', '.join(names)} have the same name. Rename one file.")
    return templates


def find_template(family: Family, name: str) -> Template:
    """A condition or arm, by its name or by the path of its file."""
    known = dict(family.prompts)
    if family.templates is not None:
        known |= read_templates(family.templates.expanduser())
    parts = {key[1:]: text for key, text in known.items() if key.startswith("_")}
    if name in known:
        return Template(name, _substitute(known[name], parts))
    path = Path(name).expanduser()
    if path.is_file():
        return Template(path.stem, _substitute(_read(path), parts))
    names = ", ".join(key for key in known if not key.startswith("_"))
    raise UserError(
        f"{name} is neither a template of the task {family.name} ({names}) nor a template file."
    )


def problem_text(family: Family, problem: Problem) -> str | None:
    """The problem as a prompt would hold it. An ingested row may have had only its answer."""
    with suppress(UserError):
        return next(iter(family.fields(problem, None).values()), None)
    return None


def _read(path: Path) -> str:
    return read_text(path, "the template").strip()


def _substitute(text: str, fields: Mapping[str, str]) -> str:
    return _FIELD.sub(lambda match: fields.get(match[1], match[0]), text)
