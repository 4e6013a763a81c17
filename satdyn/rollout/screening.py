"""Catch, in a run's first replies, a fault that would spoil them all.

A reply that may show such a fault is held back until others confirm the fault or rule it out. So a
rare oddity of the model is stored as it came, and a fault of the server is never graded.
"""

import logging
from collections import defaultdict
from dataclasses import replace

from satdyn.backends.contract import Finish
from satdyn.errors import UserError
from satdyn.rollout.drive import Job, Reply
from satdyn.settings import Model
from satdyn.study.records import Rollout
from satdyn.traces.thinking import default_markers, opens_thinking, split_thinking

log = logging.getLogger(__name__)

Held = list[tuple[Job, Reply]]

# So many suspect replies, with no sound one, confirm a fault.
_ENOUGH = 4
# After so many replies a host's limit no longer ends the run, since a new start would cost more.
_EARLY_REPLIES = 100
_USUAL_LIMITS = {256, 512, 1024, 2048, 4096, 8192, *range(1000, 16_000, 1000)}


class Screening:
    def __init__(
        self, model: Model, n_stored: int, stored: Rollout | None, needs_only_the_answer: bool
    ) -> None:
        """`stored` is one of the `n_stored` replies that earlier runs of this plan have made."""
        self._model = model
        self._resumed = n_stored > 0
        self._n_replies = n_stored
        self._needs_only_the_answer = needs_only_the_answer
        self._cut_by_host: dict[int, Held] = defaultdict(list)
        self._warned_of_cut = False
        self._reasoning_only: Held = []
        self._sends_answers = bool(stored and stored.reasoning and stored.response.strip())
        self._misfiles = False
        self._thinking: Held = []
        self._obeys_switch = model.thinking is None
        self._n_without_thinking = 0

    def screen(self, job: Job) -> Job:
        return job._replace(done=lambda reply: self._check_limit(job, reply))

    def flush(self) -> None:
        """Store what is still held, but not thinking that no reply has shown to be rare."""
        self._release_cut()
        self._release_reasoning_only(refile=True)
        if self._resumed:
            self._release_thinking()

    def conclude(self) -> None:
        if self._thinking:
            raise self._switch_does_nothing()

    def _check_limit(self, job: Job, reply: Reply) -> bool:
        self._n_replies += 1
        if self._n_replies > _EARLY_REPLIES:
            self._release_cut()
        if _is_cut_short(reply.finish):
            if (limit := _usual_limit(reply.finish)) and self._n_replies <= _EARLY_REPLIES:
                self._cut_by_host[limit].append((job, reply))
                if len(self._cut_by_host[limit]) > 1:
                    del self._cut_by_host[limit]
                    raise _host_has_a_limit(limit, reply.finish)
                return True
            self._warn_of_cut(reply.finish)
        return self._check_fields(job, reply)

    def _release_cut(self) -> None:
        while self._cut_by_host:
            for job, reply in self._cut_by_host.popitem()[1]:
                self._warn_of_cut(reply.finish)
                self._check_fields(job, reply)

    def _warn_of_cut(self, finish: Finish) -> None:
        if not self._warned_of_cut:
            self._warned_of_cut = True
            log.warning(
                f"The server cut a reply at {finish.n_tokens:,} tokens, a limit of its own. "
                "sampling.max_tokens states the one that you want."
            )

    def _check_fields(self, job: Job, reply: Reply) -> bool:
        """A reasoning parser that waits for a closing marker files a plain answer as reasoning."""
        if reply.response.strip():
            self._sends_answers = True
            self._release_reasoning_only(refile=False)
        elif reply.reasoning and reply.finish.reason == "stop" and not self._sends_answers:
            self._reasoning_only.append((job, reply))
            if self._misfiles or len(self._reasoning_only) == _ENOUGH:
                return self._release_reasoning_only(refile=True)
            return True
        return self._check_thinking(job, reply)

    def _release_reasoning_only(self, refile: bool) -> bool:
        held, self._reasoning_only = self._reasoning_only, []
        if held and refile and not self._misfiles:
            self._misfiles = True
            log.warning(
                "The server files whole replies under reasoning, so they are stored as answers. "
                "Its reasoning parser does not suit this model or this thinking switch."
            )
        readable = True
        for job, reply in held:
            as_answer = replace(reply, response=reply.reasoning or "", reasoning=None)
            readable = self._check_thinking(job, as_answer if refile else reply)
        return readable

    def _check_thinking(self, job: Job, reply: Reply) -> bool:
        if self._obeys_switch or job.request.prefix:
            return job.done(reply)
        thought = _has_thinking(reply)
        if self._model.thinking:
            self._obeys_switch = thought
            self._n_without_thinking += not thought and reply.finish.reason == "stop"
            if self._n_without_thinking == _ENOUGH:
                self._obeys_switch = True
                log.warning("model.thinking=true, but the first replies show no thinking.")
        elif thought and not (self._needs_only_the_answer and reply.finish.reason == "stop"):
            self._thinking.append((job, reply))
            if len(self._thinking) == _ENOUGH:
                self._thinking = []
                raise self._switch_does_nothing()
            return True
        else:
            self._release_thinking()
        return job.done(reply)

    def _release_thinking(self) -> None:
        held, self._thinking, self._obeys_switch = self._thinking, [], True
        for job, reply in held:
            job.done(reply)

    def _switch_does_nothing(self) -> UserError:
        otherwise = (
            "choose another model, or leave it room to think with sampling.max_tokens=8192"
            if self._needs_only_the_answer
            else "use model.thinking=null"
        )
        return UserError(
            f"{self._model.name} thinks although its thinking is switched off, so its replies "
            "were not stored. Behind a gateway, name the host with backend.dialect, or give its "
            f"own switch in backend.extra_body. If the model always thinks, {otherwise}."
        )


def _has_thinking(reply: Reply) -> bool:
    finish, markers = reply.finish, default_markers()
    if finish.n_reasoning_tokens and finish.n_reasoning_tokens > 8:  # more than an empty block
        return True
    opened = finish.prompt is not None and opens_thinking(finish.prompt, markers)
    return split_thinking(reply.response, reply.reasoning, opened, markers).thinking is not None


def _is_cut_short(finish: Finish) -> bool:
    """Whether a reply met a token limit that is not the one that we sent."""
    if finish.reason != "length" or not finish.n_tokens:
        return False
    return finish.max_tokens is None or finish.n_tokens < finish.max_tokens


def _usual_limit(finish: Finish) -> int | None:
    """The round number of tokens, of output or of context, at which the reply was cut."""
    output = finish.n_tokens or 0
    context = output + (finish.n_prompt_tokens or 0)
    return next((n for n in (output, context, context + 1) if n in _USUAL_LIMITS), None)


def _host_has_a_limit(limit: int, finish: Finish) -> UserError:
    accept = "sampling.max_tokens" if limit == finish.n_tokens else "model.context"
    return UserError(
        f"The server cuts replies at {limit:,} tokens, a limit of its own, which would be graded "
        "as the model's failure. Those replies were not stored. Ask for more with "
        f"sampling.max_tokens=TOKENS, or raise the server's limit. {accept}={limit} accepts it."
    )
