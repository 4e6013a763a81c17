"""The `score_tagger` command."""

from pathlib import Path

from satdyn.errors import UserError
from satdyn.tasks.agreement import compare, describe
from satdyn.tasks.registry import make_family
from satdyn.traces.roles.tagger import Tagger
from satdyn.workflows.config import ScoreTaggerConfig


def score_tagger(config: ScoreTaggerConfig) -> str:
    """Returns an account of how well the sentence tagger agrees with the labels."""
    if config.labels is None:
        raise UserError("Name the file of labelled sentences: labels=FILE.")
    own = config.tagger not in (None, Path("default"))
    family = make_family(config.task)
    rules = config.tagger if own else family.rules
    if rules is None:
        raise UserError("This task has no roles. Name a rules file: tagger=FILE.")
    tagger = Tagger.read(rules)
    return describe(compare(config.labels, tagger, family), tagger.roles, config.misses)
