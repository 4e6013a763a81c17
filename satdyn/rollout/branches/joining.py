"""Cut a reply after a sentence, and join what was kept, an insert and the continuation."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from satdyn.backends.contract import Prefix
from satdyn.rollout.drive import Reply
from satdyn.study.records import Inserted

_LINE_BREAKS = re.compile(r"\s*\n")


def cut_after(whole: Prefix, field: str, end: int, insert: str) -> Prefix:
    """Keep `whole` up to the sentence that ends at `end` of `field`, and add the insert.

    The insert starts where the next sentence would have: on a new line, or after a space.
    """
    name: Literal["reasoning", "response"] = "reasoning" if field == "reasoning" else "response"
    text = getattr(whole, name)
    if insert and (breaks := _LINE_BREAKS.match(text, end)):
        end = breaks.end()
    elif insert and end and text[end - 1] != "\n":
        insert = (" " if text.startswith(" ", end) else "\n") + insert
    return whole._replace(field=name, cut=end, insert=insert)


def join(
    prefix: Prefix, earlier: Sequence[Inserted], reply: Reply, n_tokens: int | None = None
) -> tuple[Reply, list[Inserted]]:
    """The whole text as the model saw and wrote it, and the stretches of it that are ours.

    `earlier` are the inserts in `prefix.response`, and `n_tokens` were made before the new one.
    """
    kept = reply.finish.kept
    inserts = []
    for old in earlier:
        if old.start < prefix.cut:
            # A backend may have put an opening marker before the kept text.
            shift = max(kept.find(prefix.response[: old.end]), 0)
            moved = {"start": old.start + shift, "end": min(old.end + shift, len(kept))}
            inserts.append(old.model_copy(update=moved))
    if prefix.insert:
        end = len(kept) + len(prefix.insert)
        inserts.append(Inserted(start=len(kept), end=end, n_tokens_before=n_tokens))
    text = kept + prefix.insert + (reply.reasoning or "") + reply.response
    # A count of reasoning tokens would leave out the kept ones.
    prompt = reply.finish.prompt or prefix.prompt
    finish = replace(reply.finish, prompt=prompt, n_reasoning_tokens=None, summarised=False)
    return Reply(text, None, finish), inserts
