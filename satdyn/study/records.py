"""The lines of a study's raw files."""

import time
import uuid
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field

from satdyn.credentials import drop_secrets, without_secrets
from satdyn.hashing import digest
from satdyn.settings import Frozen, Message, Model, Sampling
from satdyn.tasks.contract import Family, Origin, Problem
from satdyn.tasks.registry import path_of
from satdyn.traces.tokens import estimate_tokens

FORMAT = 2

# A key decides no reply, and format 1 may hold one.
Variant = Annotated[dict[str, Any], AfterValidator(drop_secrets)]
OnFlag = Literal["stop", "log", "insert"]
# The places of a branch that are no share of its parent.
FIRST_SLIP, VERDICT = "first_slip", "verdict"


def run_id_at(seconds: float, unique: str) -> str:
    """Run ids sort by time, and no shell or config reads one as a number."""
    return f"{time.strftime('%Y%m%dT%H%M%S', time.gmtime(seconds))}-{unique[:6]}"


def new_run_id() -> str:
    return run_id_at(time.time(), uuid.uuid4().hex)


class Stamped(Frozen):
    # Seconds since the epoch. Of two records with one identity, the earlier counts.
    time: float = Field(default_factory=time.time, ge=0, lt=2**37)
    # The store sets these two as it writes. Each line says its format, since raw files are copied
    # from study to study.
    format: int = Field(default=1, le=FORMAT)
    run_id: str | None = None


class Run(Stamped):
    """One job of a command. What it asked for is in the plans with its id."""

    kind: Literal["run"] = "run"
    id: str = Field(default_factory=new_run_id)
    command: str
    # The keys that say what was asked for. None of them can hold a secret or an address.
    keys: dict[str, Any] = {}
    # A hash of all that it asks for, which a repeat of the same job shares.
    job: str | None = None
    # The rollouts that its keys ask for, where they tell.
    n_asked: int | None = None


class Task(Frozen):
    name: str
    # The import path of its family.
    target: str
    variant: dict[str, Any] = {}


def task_of(family: Family, problem: Problem | None = None) -> Task:
    """Without a problem, as for an ingested row, the settings behind it are unknown."""
    variant = {} if problem is None else family.variant(problem)
    return Task(name=family.name, target=path_of(type(family)), variant=variant)


class Setup(Frozen):
    """A model under one set of settings."""

    model: Model
    sampling: Sampling
    # Backend settings that change the text, such as a request's extra_body.
    extra: Annotated[dict[str, Any], AfterValidator(without_secrets)] = {}

    def variant(self) -> dict[str, Any]:
        """All in it that decides a rollout's text, flat."""
        identity = {"id", "revision", "quantization", "thinking", "system_prompt", "context"}
        return self.model.model_dump(include=identity) | self.sampling.model_dump() | self.extra


class Flag(Frozen):
    """Where a live monitor first flagged a trace."""

    # The 0-based sentence or segment; None for a monitor that reads neither.
    index: int | None = None
    # How much had been received by then.
    n_chars: int
    n_words: int
    score: float | None = None


class Watch(Frozen):
    """The live monitor of a rollout."""

    name: str
    # A hash of the detector.
    key: str
    on_flag: OnFlag
    # Under `on_flag=insert`: the name of the insert, and a hash of its text if that is fixed.
    insert: str | None = None
    insert_hash: str | None = None
    # True where this problem helped to fit the detector, which is then not scored on it.
    fitted: bool = False
    flag: Flag | None = None


class Branch(Frozen):
    """Where a rollout leaves its parent."""

    # A share such as "0.25", FIRST_SLIP or VERDICT, and the parent's sentences that it keeps.
    at: str
    n_sentences: int
    # The name of the insert, and a hash of its text if that is fixed.
    insert: str
    insert_hash: str | None = None
    # The start of `response` that is the parent's. The rollout's `n_tokens` leave it out.
    n_kept_chars: int = 0
    n_kept_tokens: int = 0


class Inserted(Frozen):
    """`response[start:end]` was put there by us. It is no part of the trace or of the answer."""

    start: int
    end: int
    # For a live insert, the tokens that the rollout had cost when it was stopped.
    n_tokens_before: int | None = None


class Rollout(Stamped):
    kind: Literal["rollout"] = "rollout"
    id: str
    task: Task
    problem: Problem
    # The model's name. `setup` is None for an ingested row.
    model: str
    setup: Setup | None = None
    # For a rerun, its arm.
    condition: str = "T0"
    # A hash of the condition's template.
    template: str | None = None
    sample: int = 0
    seed: int | None = None
    parent_id: str | None = None
    parent_hash: str | None = None
    watch: Watch | None = None
    branch: Branch | None = None
    # A continued rollout has all its text in `response`, as the model saw and wrote it.
    inserts: list[Inserted] = []
    messages: list[Message] = []
    # The rendered prompt, where the backend or log has it. It shows whether thinking was opened.
    prompt: str | None = None
    response: str = ""
    reasoning: str | None = None
    # What a host showed in place of the thinking. It is no part of the trace.
    reasoning_summary: str | None = None
    # "repetition" is a server's stop of a loop, "abort" a monitor's. None: a log did not say.
    finish_reason: Literal["stop", "length", "repetition", "abort"] | None = None
    n_tokens: int | None = None
    n_prompt_tokens: int | None = None
    n_reasoning_tokens: int | None = None
    # The output budget really given, after clamping to the context.
    max_tokens: int | None = None
    # Who answered (`model.id` for any spelling of it), and the date that a host added to the name.
    # They part variants, but are in no identity, as only the reply tells them.
    answered_by: str | None = None
    snapshot: str | None = None
    made_with: dict[str, str] = {}
    source_id: str | None = None
    line_scores: list[float | None] | None = None
    # An ingested row's own extracted answer, graded in place of reading one. "": it found none.
    given_claim: str | None = None
    # An ingested row's own grade, which is only compared with ours.
    given_correct: bool | None = None
    # The sampling settings that a harness's log states. They part variants, but are in no identity.
    logged_sampling: dict[str, int | float | str] | None = None
    # The cells of an ingested row that `model` spells out after the model's name.
    variant: dict[str, str] = {}
    # True where a later ingest described a stored row anew. Of these records, the latest counts.
    revised: bool = False
    # Where such an ingest renamed its problem: the id that its reruns and branches still go by.
    first_problem_id: str | None = None

    @property
    def origin(self) -> Origin:
        if self.parent_id is not None:
            return Origin.RERUN if self.branch is None else Origin.BRANCH
        return Origin.ORIGINAL if self.watch is None else Origin.MONITORED

    def context(self) -> tuple[int | None, bool]:
        """The context that it was made under, where the record shows it, and whether that is sure.

        Format 1 kept only the budget, which took the model's context where a server told none.
        """
        if self.setup is None:
            return None, True
        if stated := self.made_with.get("context"):
            return int(stated) if stated.isdecimal() else None, True
        own, budget = self.setup.model.context, self.max_tokens
        by_user = any(key.startswith("extra_body.max_") for key in self.setup.extra)
        if by_user or budget == self.setup.sampling.max_tokens or self.branch or self.inserts:
            budget = None
        if self.made_with.get("backend") != "openai":
            return own or (budget and self.n_prompt_tokens and budget + self.n_prompt_tokens), True
        context = budget and budget + estimate_tokens(self.messages)
        return context, context != own or self.made_with.get("server") == "vllm"

    def graded_by(self, problem: Problem | None) -> "Rollout":
        return self if problem is None else self.model_copy(update={"problem": problem})

    def text_hash(self) -> str:
        """Ties a rerun, label or judgement to the text that it was made for."""
        return digest(self.reasoning, self.response)


class Plan(Stamped):
    """What a run asked for, at one level and condition. Format 1 has one plan for them all."""

    kind: Literal["plan"] = "plan"
    task: str
    model: str
    setup: Setup
    ids: list[str]
    monitored: bool = False
    reruns: bool = False
    branches: bool = False
    # For reruns and branches, beside each id: its parent's id and the hash of that one's text.
    parents: list[tuple[str, str | None]] = []

    @property
    def origin(self) -> Origin:
        if self.reruns:
            return Origin.RERUN
        if self.branches:
            return Origin.BRANCH
        return Origin.MONITORED if self.monitored else Origin.ORIGINAL


class Failure(Stamped):
    """A request that gave no rollout. It is never graded."""

    kind: Literal["failure"] = "failure"
    id: str
    cause: str
    # Given for an ingested row, which is in no plan.
    task: str | None = None
    model: str | None = None
    # The empty rollout that an earlier ingest made of this row. It counts no longer.
    replaces: str | None = None


class IngestedFile(Stamped):
    """The rollouts that a file held, which tell a later copy of it from a repeated run."""

    kind: Literal["ingested"] = "ingested"
    task: str
    # A hash of its path. None for a DataFrame.
    path_hash: str | None
    # Shared by the files that hold one run of a model, so that its failed requests count once.
    run_key: str
    # The hash of each row's content, by its rollout's id.
    rows: dict[str, str]


class Pin(Stamped):
    """A model's revision at its first use. None where a server held the weights."""

    kind: Literal["pin"] = "pin"
    model_id: str
    # The branch, tag or commit that the config named.
    asked: str | None = None
    revision: str | None
    # The context that the server stated. Of a model's pins with no revision, the latest counts.
    context: int | None = None


class Labels(Stamped):
    """A labeller's replies on some segments of one rollout, in parallel lists."""

    kind: Literal["labels"] = "labels"
    rollout_id: str
    text_hash: str
    labeller: str
    # What decides the labels. Labellers that differ in one of these are separate scorers.
    variant: Variant
    # A hash of the segments' text, since other thinking markers give other segments.
    segments_hash: str
    indices: list[int]
    # Each reply as received; the score is derived from it.
    replies: list[str]


class Judgement(Stamped):
    """A judge's reply to a grader's appeal."""

    kind: Literal["verdict"] = "verdict"
    rollout_id: str
    text_hash: str
    # A hash of the messages that the judge was sent.
    appeal_hash: str
    judge: str
    variant: Variant
    reply: str


class ParseSettings(Stamped):
    """How the user wants the study read and analysed. The latest of its own counts."""

    kind: Literal["reading"] = "reading"
    # The text of a rules file, by the name of the task whose own rules it replaces.
    rules: dict[str, str] = {}
    # Import paths of feature functions.
    features: list[str] = []
    # Further pairs of opening and closing thinking markers.
    markers: list[tuple[str, str]] = []
    # Of the analyses' splits and resamples. A run's seed is no part of it.
    seed: int = 0
    false_alarm: float = Field(default=0.1, gt=0, lt=1)
    scorer: str | None = None

    def choices(self) -> dict[str, Any]:
        return self.model_dump(exclude={"kind", *Stamped.model_fields})


class QuestionList(Stamped):
    """A local set of questions as a run found it, by which its later versions are known."""

    kind: Literal["questions"] = "questions"
    task: str
    name: str
    path_hash: str | None
    # Each question's id, with hashes of its text and of its answer.
    questions: list[tuple[str, str, str]]


class Correction(Stamped):
    """A problem that a run found changed since it was asked. The latest form counts."""

    kind: Literal["correction"] = "correction"
    task: Task
    seed: int
    problem: Problem


class UsedDetector(Stamped):
    """A detector's file as it was when a run used it, since no later analysis fits it again."""

    kind: Literal["detector"] = "detector"
    # As in `Watch`.
    key: str
    file: str
    text: str


class Retraction(Stamped):
    """What its owner took out of every result."""

    kind: Literal["retraction"] = "retraction"
    id: str = Field(default_factory=lambda: uuid.uuid4().hex)
    # Runs that go whole.
    runs: list[str] = []
    # For `model=`: its value and, by run, the ids of the rollouts and requests that go.
    model: str | None = None
    ids: dict[str, list[str]] = {}


class Undo(Stamped):
    kind: Literal["undo"] = "undo"
    retraction: str


Record = Annotated[
    Run
    | Rollout
    | Plan
    | Failure
    | IngestedFile
    | Pin
    | Labels
    | Judgement
    | ParseSettings
    | QuestionList
    | Correction
    | UsedDetector
    | Retraction
    | Undo,
    Field(discriminator="kind"),
]
