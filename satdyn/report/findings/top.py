"""Choose the few findings that open the report."""

from collections.abc import Sequence
from typing import NamedTuple

from satdyn.report.contract import Finding, Section, Weight

MOST = 6
# What a finding loses for each one chosen already on the same question, and on the same task.
_SAME_QUESTION, _SAME_TASK = 2, 0.4


class Candidate(NamedTuple):
    finding: Finding
    task: str
    # Its section's name, and its place among that section's findings.
    question: tuple[str, int]


def findings_of(section: Section) -> list[Finding]:
    """A section that gives no finding is spoken for by its first headline."""
    return section.findings or [Finding(text, Weight.CLEAR) for text in section.headlines[:1]]


def choose(chapters: Sequence[tuple[str, Sequence[Section]]]) -> list[Candidate]:
    """The weightiest, in the order of the page. Ties go to the earlier task and section."""
    candidates = [
        Candidate(finding, task, (section.name, place))
        for task, sections in chapters
        for section in sections
        for place, finding in enumerate(findings_of(section))
    ]
    chosen: list[Candidate] = []

    def rank(each: Candidate) -> float:
        return each.finding.weight + sum(
            _SAME_QUESTION * (other.question == each.question)
            + _SAME_TASK * (other.task == each.task)
            for other in chosen
        )

    for _ in candidates[:MOST]:
        chosen.append(min((each for each in candidates if each not in chosen), key=rank))
    return [each for each in candidates if each in chosen]
