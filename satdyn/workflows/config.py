"""Each command's keys as a typed value. conf/ holds the defaults and says what each key means."""

import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import AfterValidator, BeforeValidator, Field, WrapValidator, model_validator

from satdyn.errors import UserError
from satdyn.hashing import digest
from satdyn.report.viewer.options import Names, ViewerOptions
from satdyn.rollout.plan import Shard
from satdyn.settings import Frozen, Model, Sampling
from satdyn.study.records import FIRST_SLIP, VERDICT, OnFlag, Run
from satdyn.tasks.contract import Selection
from satdyn.tasks.inserts import NONE

Item = TypeVar("Item")
FRONTIER = "frontier"


def _as_list(value: Any) -> Any:
    return value if isinstance(value, list) else [value]


def _not_empty(value: Any) -> Any:
    """An unset shell variable must not come to mean the working folder."""
    if value == "":
        raise ValueError("the path is empty. Give one, or leave the key out.")
    return value


def _or_frame(value: Any, validate: Callable[[Any], Any]) -> Any:
    return value if hasattr(value, "itertuples") else validate(value)


def _parse_shard(value: Any) -> Shard:
    match = re.fullmatch(r"([0-9]+)/([0-9]+)", str(value or "0/1"))
    if match is None or int(match[1]) >= int(match[2]):
        raise ValueError(f"{value} is not i/n with i from 0 to n-1, such as 0/4.")
    return Shard(int(match[1]), int(match[2]))


def _check_level(value: Any) -> Any:
    """Left to itself, pydantic would complain once for each type that `level` can have."""
    for item in () if value in (None, FRONTIER) else _as_list(value) or [value]:
        if not re.fullmatch(r"-?[0-9]+(\.0)?", str(item)):
            raise ValueError(f"{value} is not a whole number, a list of them, or {FRONTIER}.")
    return value


def _parse_place(value: Any) -> str:
    """A share has one spelling, since it is part of a branch's identity."""
    if value in (FIRST_SLIP, VERDICT):
        return str(value)
    with suppress(TypeError, ValueError):
        if not isinstance(value, bool) and 0 <= float(value) <= 1:
            return f"{abs(float(value)):.6f}".rstrip("0").rstrip(".")
    raise ValueError(f"{value} is neither a share from 0 to 1, {FIRST_SLIP} nor {VERDICT}.")


OneOrMore = Annotated[
    list[Item],
    BeforeValidator(_as_list),
    Field(min_length=1),
    AfterValidator(lambda items: list(dict.fromkeys(items))),
]
UserPath = Annotated[Path, BeforeValidator(_not_empty), AfterValidator(Path.expanduser)]
# The tables hold it in 64 bits.
Seed = Annotated[int, Field(gt=-(2**63), lt=2**63)]
_RECORDED: dict[str, Any] = {"model": {"name"}, "task": {"name"}} | dict.fromkeys(
    ["name", "level", "problems", "samples", "seed", "shard", "select", "trigger", "judge"], True
)


class StudyConfig(Frozen):
    """The keys of every command that analyses."""

    study: UserPath
    seed: Seed | None
    false_alarm: float | None = Field(gt=0, lt=1)
    scorer: str | None
    report: bool
    viewer: ViewerOptions
    tagger: str | None
    features: Annotated[list[str], BeforeValidator(_as_list)] | None
    markers: str | None
    trust: Annotated[list[str], BeforeValidator(_as_list)] | None

    def analysis_seed(self) -> int | None:
        return self.seed


class Only(Frozen):
    """Each of these that is not empty narrows the rollouts that are analysed."""

    task: Names = ()
    model: Names = ()
    level: Names = ()
    condition: Names = ()

    def given(self) -> dict[str, tuple[str, ...]]:
        return {key: values for key, values in self if values}


class AnalyzeConfig(StudyConfig):
    only: Only
    output: UserPath | None

    @model_validator(mode="after")
    def _subset_goes_elsewhere(self) -> Self:
        if self.only.given() and self.output is None:
            raise ValueError("only.* needs output=DIR, so that the study's own results stay whole.")
        return self


class AppendConfig(StudyConfig):
    """The keys of every command that adds to a study."""

    analyze: bool

    def ends_in_analysis(self) -> bool:
        return self.analyze

    def command(self) -> str:
        return next(name for name, config in CONFIGS.items() if config is type(self))

    def as_run(self) -> Run:
        keys, n_asked = self.recorded_keys(), self.n_asked()
        return Run(command=self.command(), keys=keys, job=self.job(), n_asked=n_asked)

    def job(self) -> str:
        """A hash of what it asks for, whichever server or engine is to answer."""
        keys = dict(self)
        left_out = {*StudyConfig.model_fields, "analyze", "backend", "input"} - {"seed"}
        source = str(keys["input"]) if isinstance(keys.get("input"), Path) else None
        extra = keys.get("backend", {}).get("extra_body")
        return digest(self.model_dump(mode="json", exclude=left_out), source, extra)

    def n_asked(self) -> int | None:
        return None

    def recorded_keys(self) -> dict[str, Any]:
        """What the study keeps of the command line."""
        keys = self.model_dump(mode="json", include=_RECORDED, exclude_none=True)
        return keys | {name: keys[name].get("name") for name in ("model", "task") if name in keys}


class RetractConfig(AppendConfig):
    run: Names
    model: Names
    undo: bool

    def recorded_keys(self) -> dict[str, Any]:
        return {}


class StatusConfig(Frozen):
    study: UserPath


class ProblemConfig(Frozen):
    task: dict[str, Any]
    level: Annotated[Literal["frontier"] | OneOrMore[int] | None, BeforeValidator(_check_level)]
    problems: int | None = Field(ge=1, le=1_000_000)
    seed: Seed

    def selection(self) -> Selection:
        if isinstance(self.level, str):
            raise UserError("level=frontier needs a model, so only `run` has it. Name the levels.")
        return Selection(tuple(self.level) if self.level else None, self.problems, self.seed)


class GenerateConfig(ProblemConfig):
    output: UserPath


class IngestConfig(AppendConfig):
    # From Python, a DataFrame too.
    input: Annotated[UserPath | None, WrapValidator(_or_frame)]
    task: dict[str, Any]
    name: str | None
    columns: dict[str, str | list[str] | None]
    problem_file: UserPath | None


class ModelConfig(AppendConfig):
    """The keys of every command that asks a model."""

    seed: Seed
    model: Model
    sampling: Sampling
    backend: dict[str, Any]
    shard: Annotated[Shard, BeforeValidator(_parse_shard)]
    dry_run: bool
    prefetch: bool

    def analysis_seed(self) -> None:
        """Here `seed` draws problems and samples, and leaves the study's splits alone."""

    def ends_in_analysis(self) -> bool:
        return self.analyze and not (self.dry_run or self.prefetch or self.shard.of > 1)


class RunConfig(ModelConfig, ProblemConfig):
    samples: int = Field(ge=1, le=100_000)
    conditions: OneOrMore[str]
    monitor: str | None
    on_flag: OnFlag
    insert: OneOrMore[str]

    def n_asked(self) -> int | None:
        levels: object = self.level or [None]
        if type(self) is not RunConfig or self.problems is None or not isinstance(levels, list):
            return None
        return len(levels) * self.problems * len(self.conditions) * self.samples * len(self.insert)

    @model_validator(mode="after")
    def _something_to_insert(self) -> Self:
        if self.on_flag == "insert" and (self.monitor is None or NONE in self.insert):
            raise ValueError(
                "on_flag=insert needs a monitor= and a text: insert=doubt, feedback or a file. "
                "The run without monitor= is its control."
            )
        if self.on_flag != "insert" and self.insert != [NONE]:
            raise ValueError(
                "insert= needs monitor= and on_flag=insert. To insert into stored rollouts, use "
                "`python -m satdyn.branch`."
            )
        return self

    @model_validator(mode="after")
    def _no_monitored_pilot(self) -> Self:
        if self.level == FRONTIER and self.monitor is not None:
            raise ValueError(
                "Monitored rollouts place no frontier. Run level=frontier without monitor=, and "
                "then give the levels that it chose."
            )
        return self

    @model_validator(mode="before")
    @classmethod
    def _default_on_flag(cls, values: dict[str, Any]) -> dict[str, Any]:
        """Many right traces hold a slip, so that monitor stops none unless it is told to."""
        if values.get("on_flag") is not None:
            return values
        return values | {"on_flag": "log" if values.get("monitor") == "slips" else "stop"}

    @model_validator(mode="before")
    @classmethod
    def _no_reruns(cls, values: dict[str, Any]) -> dict[str, Any]:
        if cls is RunConfig and values.keys() & {"trigger", "arms"}:
            raise ValueError("Triggers and arms belong to `python -m satdyn.intervene`.")
        return values


class InterveneConfig(RunConfig):
    select: str | None
    trigger: OneOrMore[str] | None
    arms: OneOrMore[str] | None
    run_first: bool


class BranchConfig(ModelConfig):
    task: dict[str, Any]
    select: str | None
    trigger: OneOrMore[str]
    parents: int | None = Field(ge=1)
    at: OneOrMore[Annotated[str, BeforeValidator(_parse_place)]]
    insert: OneOrMore[str]
    samples: int = Field(ge=1, le=100_000)


class AnnotateConfig(ModelConfig):
    select: str | None
    judge: bool
    context_words: int = Field(ge=1)


class ExportConfig(Frozen):
    study: UserPath
    output: UserPath
    only: Only
    credit: str | None
    trust: Annotated[list[str], BeforeValidator(_as_list)] | None


class ScoreTaggerConfig(Frozen):
    labels: UserPath | None
    tagger: UserPath | None
    task: dict[str, Any]
    misses: int = Field(ge=0)


CONFIGS: dict[str, type[Frozen]] = {
    "run": RunConfig,
    "generate": GenerateConfig,
    "intervene": InterveneConfig,
    "branch": BranchConfig,
    "ingest": IngestConfig,
    "annotate": AnnotateConfig,
    "analyze": AnalyzeConfig,
    "status": StatusConfig,
    "retract": RetractConfig,
    "export": ExportConfig,
    "score_tagger": ScoreTaggerConfig,
}
