"""Score the sentence tagger against labels of your own."""

from pathlib import Path
from typing import Any

from pydantic import Field

from satdyn.cli.main import Command, main
from satdyn.errors import UserError
from satdyn.settings import Frozen
from satdyn.tasks.agreement import compare, describe
from satdyn.tasks.registry import make_family
from satdyn.traces.roles.tagger import Tagger
from satdyn.workflows.config import UserPath


class ScoreConfig(Frozen):
    labels: UserPath | None
    tagger: UserPath | None
    task: dict[str, Any]
    misses: int = Field(ge=0)


def score(config: ScoreConfig) -> None:
    if config.labels is None:
        raise UserError("Name the file of labelled sentences: labels=FILE.")
    own = config.tagger not in (None, Path("default"))
    rules = config.tagger if own else make_family(config.task).rules
    if rules is None:
        raise UserError("This task has no roles. Name a rules file: tagger=FILE.")
    tagger = Tagger.read(rules)
    print(describe(compare(config.labels, tagger), tagger.roles, config.misses))


if __name__ == "__main__":
    main(Command("score_tagger", __doc__, ScoreConfig, score))
