"""The manual's links lead somewhere, its commands and values are right, and it names every key."""

import ast
import re
import shlex
import sys
from functools import cache
from pathlib import Path

import pytest

from satdyn.backends.choose import backend_settings
from satdyn.cli.arguments import parse_arguments
from satdyn.cli.composer import Composer, parse_config
from satdyn.tasks.registry import make_family, plugins
from satdyn.workflows.config import CONFIGS

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
FENCED = re.compile(r"^```.*?^```", re.DOTALL | re.MULTILINE)
# docs/backends.md gives this once, and then only the rest of each server's command.
RECIPE_START = "run level=3 backend=openai"


@cache
def read(page):
    return page.read_text(encoding="utf-8")


def links(page):
    """The file and the anchor of each link that stays in the repository."""
    prose = re.sub(r"`[^`]*`", "", FENCED.sub("", read(page)))
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        yield (page.parent / path).resolve() if path else page, anchor


def anchors(page):
    """As GitHub makes them."""
    headings = re.findall(r"^#+ (.*)", FENCED.sub("", read(page)), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def commands():
    """Each command with arguments, in a block or within a sentence."""
    for page in PAGES:
        blocks = "\n".join(FENCED.findall(read(page))).replace("\\\n", "")
        lines = re.findall(r"python -m satdyn\.([a-z_]+ .*)", blocks)
        lines += re.findall(r"`python -m satdyn\.([a-z_]+ [^`]*)`", FENCED.sub("", read(page)))
        recipes = re.findall(r"^model=.*", blocks, re.MULTILINE)
        lines = [line for line in lines if line != RECIPE_START]
        lines += [f"{RECIPE_START} {recipe}" for recipe in recipes]
        for line in lines:
            words = shlex.split(line, comments=True)
            yield pytest.param(words, id=f"{page.stem}: {' '.join(words)}")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_paths_lead_somewhere(page):
    broken = [
        f"{target.name}#{anchor}"
        for target, anchor in links(page)
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]
    paths = re.findall(r"(?<![\w/])(?:satdyn|scripts|tests|conf|examples)/[\w/.-]*\w", read(page))
    broken += [path for path in paths if "NAME" not in path and not (ROOT / path).exists()]
    assert broken == []


def test_every_page_is_linked_from_another():
    linked = {target for page in PAGES for target, _ in links(page) if target != page}
    assert [page.name for page in PAGES[2:] if page not in linked] == []


@pytest.mark.parametrize("words", list(commands()))
def test_a_command_shown_is_valid(words, monkeypatch):
    """It is composed and never run, so no server is contacted."""
    command, *keys = words
    if "colouring" not in plugins():
        keys = [key for key in keys if key != "task=colouring"]
    monkeypatch.setattr(sys, "argv", [command, *keys])
    arguments = parse_arguments(command)
    composer = Composer(command, arguments.overrides, arguments.multirun, None)
    jobs = composer.sweep_configs() if composer.is_sweep else [composer.job_config()]
    config = parse_config(command, next(iter(jobs)))
    assert isinstance(config, CONFIGS[command])
    # The keys below these two are checked only by their owners.
    if hasattr(config, "backend"):
        backend_settings(config.backend)
    if getattr(config, "task", {}).get("_target_", "").startswith("satdyn."):
        make_family(config.task)


@pytest.mark.parametrize("command", CONFIGS)
def test_the_page_of_commands_names_every_key(command):
    named = set(re.findall(r"`(\w+)", read(ROOT / "docs" / "commands.md")))
    assert {command, *CONFIGS[command].model_fields} - named == set()


@pytest.mark.parametrize("page", ["grading.md", "roles.md", "steps.md"])
def test_a_snippet_gives_the_values_in_its_comments(page):
    (block,) = re.findall(r"```python\n(from satdyn.*?)```", read(ROOT / "docs" / page), re.DOTALL)
    names, values = {}, []
    for node in ast.parse(block).body:
        if isinstance(node, ast.Expr):
            values.append(repr(eval(ast.unparse(node), names)))
        else:
            exec(ast.unparse(node), names)
    shown = re.findall(r"# ('.*?'|\(.*\))", block)
    assert shown and set(shown) <= set(values)
