"""Which branches of a rollout a command asks for."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from satdyn.backends.contract import Prefix
from satdyn.rollout.branches.joining import cut_after
from satdyn.rollout.branches.places import sentences_kept
from satdyn.rollout.plan import BranchSpec, RolloutSpec, chat
from satdyn.settings import Message
from satdyn.study.parsing import OpenTrace
from satdyn.study.records import Branch, Rollout
from satdyn.tasks.contract import Family
from satdyn.tasks.inserts import Insert, Inserter
from satdyn.tasks.templates import find_template
from satdyn.traces.roles.tagger import Tagger

# What a chat template leaves in a prompt. Logs also use the name for the user's bare question,
# which may well ask for <think> tags.
_TEMPLATE_TOKEN = re.compile(
    r"<[|｜][\w▁]|\[INST\]|<(?:bos|start_of_turn|seed:bos)>|\[\|\w+\|\]|\[gMASK\]"
    r"|\A<s>|<think>\s*\Z"
)


@dataclass
class BranchPlanner:
    family: Family
    tagger: Tagger | None
    places: Sequence[str]
    inserts: Sequence[Insert]
    samples: int
    seed: int
    # The configured model's, which continues ingested parents.
    system_prompt: str | None
    # How many parents lacked something, by the end of a sentence that says so.
    notes: Counter[str] = field(default_factory=Counter)

    def plan(self, trace: OpenTrace) -> list[RolloutSpec]:
        """The branches of one place are neighbours, so that an engine can share their prefix."""
        parent = trace.rollout
        messages, prompt = self._prompt(parent)
        whole = Prefix(parent.response, 0, reasoning=parent.reasoning, prompt=prompt)
        parent_hash, specs = parent.text_hash(), []
        for at in self.places:
            n_kept = sentences_kept(at, self.family, self.tagger, trace)
            if n_kept is None:
                self.notes[f"have no {at}, and get no branch there"] += 1
                continue
            for insert in self.inserts:
                inserter = Inserter(insert, self.family, parent.problem)
                inserter.feed(trace.sentences[:n_kept])
                if (text := inserter.text()) is None:
                    self.notes[f"give {insert.name} nothing to name at {at}"] += 1
                    continue
                place = Branch(
                    at=at, n_sentences=n_kept, insert=insert.name, insert_hash=insert.text_hash
                )
                prefix = _prefix(whole, trace, n_kept, text)
                specs += [
                    RolloutSpec(
                        parent.task,
                        parent.problem,
                        parent.condition,
                        parent.template,
                        "",
                        sample,
                        self.seed,
                        parent.id,
                        parent_hash,
                        BranchSpec(place, messages, prefix, parent.inserts),
                        parent.first_problem_id,
                    )
                    for sample in range(self.samples)
                ]
        return specs

    def _prompt(self, parent: Rollout) -> tuple[list[Message], str | None]:
        """The parent's messages, and its rendered prompt if that is known."""
        if parent.setup is not None or _TEMPLATE_TOKEN.search(parent.prompt or ""):
            return parent.messages, parent.prompt
        if parent.messages:
            return parent.messages, None
        asked = parent.prompt
        if not asked:
            self.notes["were ingested without their prompt, and get our T0 prompt"] += 1
            asked = find_template(self.family, "T0").fill(self.family.fields(parent.problem, None))
        return chat(self.system_prompt, asked), None


def _prefix(whole: Prefix, trace: OpenTrace, n_kept: int, insert: str) -> Prefix:
    fields, starts, ends = trace.offsets
    if n_kept:
        return cut_after(whole, fields[n_kept - 1], ends[n_kept - 1], insert)
    if not (insert and fields):
        # In the reasoning, if there is one, since a cut in the response would keep all of that.
        return cut_after(whole, "reasoning" if whole.reasoning else "response", 0, insert)
    # The insert takes the place of the first sentence, so it follows any opening marker.
    before = getattr(whole, fields[0])[: starts[0]]
    return cut_after(whole, fields[0], len(before.rstrip(" \t")), insert)
