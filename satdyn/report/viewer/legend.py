"""What a task's codes mean: its roles, its grader's details, its slips and its causes."""

from typing import Any

from satdyn.analysis.contract import Corpus
from satdyn.report import style
from satdyn.study.parsing import LOOP, TOKEN_LIMIT, UNCLOSED
from satdyn.tasks.steps import UNKNOWN

# The rules that hold for every family.
_DETAILS = {
    TOKEN_LIMIT: "The token limit cut it off, so it has no answer.",
    LOOP: "It repeats itself, and gives no answer.",
    UNCLOSED: "Its thinking never ends, so it has no answer.",
    "stopped_by_monitor": "A live monitor stopped it, so it has no answer.",
    "nothing_after_thinking": "It has no text outside any thinking, so it has no answer.",
    "broke_off": "It ends in mid-sentence, and its log does not say why.",
    "no_given_claim": "The column of answers that it was ingested with is empty for this row.",
}


def legend(corpus: Corpus) -> dict[str, Any]:
    family, tagger, checker = corpus.family, corpus.tagger, corpus.family.checker
    colours = style.role_colours(tagger.roles, tagger.coarse) if tagger else {}
    failures = {
        detail: f"Responses like this one cannot be graded. {meaning}"
        for detail, meaning in family.format_failures.items()
    }
    causes = {name: f"It {meaning}." for name, meaning in checker.causes.items()} if checker else {}
    return {
        "roles": [[role, colours[role]] for role in tagger.roles] if tagger else [],
        "details": _DETAILS | failures | dict(family.details),
        "kinds": dict(checker.kinds) if checker else {},
        "causes": causes | {UNKNOWN: "The checker could not tell."},
    }
