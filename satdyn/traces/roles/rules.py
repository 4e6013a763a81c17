"""The format of a tagger's rules file, and its checks. docs/roles.md describes it for users."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, ValidationError

from satdyn.errors import UserError
from satdyn.settings import Frozen

# A word is a run of letters, or one symbol. Digits are no part of any.
WORD = re.compile(r"[^\W\d_]+|[^\w\s]")
# The context of a trace's first sentence.
START = "start"
_REFERENCE = re.compile(r"(?<!\\)(?<!\\N)\{([a-z_]\w*)\}")

Texts = Annotated[tuple[str, ...], BeforeValidator(lambda v: [v] if isinstance(v, str) else v)]
Name = Annotated[str, Field(pattern=r"^\w+$")]


class Rule(Frozen):
    """Gives its role to a sentence that meets all its conditions."""

    role: str
    # Lists of words, separated by spaces. The sentence needs a word from each list.
    words: Texts = ()
    # Regular expressions: one of `match` must be found, and none of `unless`.
    match: Texts = ()
    unless: Texts = ()
    # The contexts in which the rule applies (all, if empty), and one that it begins.
    within: Texts = ()
    then: str | None = None
    # The roles that the sentence before may have (any, if empty).
    after: Texts = ()


class Expected(Frozen):
    """What at least `share` of a trace's sentences have, if the rules can read the trace."""

    # Ends the phrase "too few sentences have ...".
    what: str
    match: Texts
    # A sentence with no match is counted only if one of these is found (always, if empty).
    due: Texts = ()
    share: float = Field(gt=0, le=1)


class RulesFile(Frozen):
    task: str | None = None
    # Whether rules read the sentence itself, or the outline of it that the task's family gives.
    reads: Literal["text", "outline"] = "text"
    roles: tuple[Name, ...]
    view: dict[str, Name] = Field(default_factory=dict)
    final: str = "finalization"
    default: str = "other"
    # The context that a role begins, where its rule names none.
    begins: dict[str, str] = Field(default_factory=dict)
    # For a context, the roles that do not end it, whatever `begins` says.
    outlasts: dict[str, Texts] = Field(default_factory=dict)
    replace: dict[str, str] = Field(default_factory=dict)
    skip: str = ""
    patterns: dict[str, Texts] = Field(default_factory=dict)
    expects: tuple[Expected, ...] = ()
    rules: tuple[Rule, ...]

    def regex(self, alternatives: Iterable[str]) -> re.Pattern[str]:
        """One regex that finds any of the alternatives, with each `{name}` filled in."""
        return re.compile(self._expand(alternatives, ()))

    def _expand(self, alternatives: Iterable[str], inside: tuple[str, ...]) -> str:
        def fill(reference: re.Match[str]) -> str:
            name = reference[1]
            if name in inside:
                raise re.error(f"the pattern {name} contains itself")
            if name not in self.patterns:
                raise re.error(f"{{{name}}} is not under patterns; a literal brace is \\{{")
            return f"(?:{self._expand(self.patterns[name], (*inside, name))})"

        return "|".join(_REFERENCE.sub(fill, text) for text in alternatives)


def read_rules(text: str, source: str) -> RulesFile:
    """Parse and check a rules file. Every fault is a UserError that says where it is."""
    import yaml

    # The base loader keeps `true`, `no` and `1` as text, which is what a rule means by them.
    class Loader(yaml.BaseLoader):
        def construct_mapping(self, node: Any, deep: bool = False) -> Any:
            mapping = super().construct_mapping(node, deep)
            # YAML would silently keep the last, and drop the user's other rules.
            for key, count in Counter(key.value for key, _ in node.value).items():
                if count > 1:
                    raise yaml.YAMLError(f"{key} is given twice in one mapping")
            return mapping

    try:
        rules = RulesFile.model_validate(yaml.load(text, Loader))
    except RecursionError:
        faults = ["it is nested too deeply"]
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        faults = [f"it is not valid YAML ({error.problem}{line}). Regexes need single quotes"]
    except yaml.YAMLError as error:
        faults = [str(error).splitlines()[0]]
    except ValidationError as error:
        faults = [_describe(fault) for fault in error.errors()]
    else:
        faults = [*_name_faults(rules), *_regex_faults(rules)]
    if faults:
        raise UserError(f"Cannot use the tagger rules in {source}: {faults[0]}.")
    return rules


def _describe(fault: Any) -> str:
    place = fault["loc"]
    if not place:
        return "it must be a YAML mapping with the keys roles and rules"
    items: dict[str, tuple[str, type[Frozen]]] = {
        "rules": ("rule", Rule),
        "expects": ("expects", Expected),
    }
    in_item = place[0] in items and len(place) > 1
    name, model = items[place[0]] if in_item else ("", RulesFile)
    where = f"{name} {place[1] + 1}: " if in_item else ""
    key = ".".join(part for part in place[2 * in_item :] if isinstance(part, str))
    if fault["type"] == "extra_forbidden":
        keys = ", ".join(model.model_fields)
        return f"{where}{key} is not a key (the keys are {keys})"
    if fault["type"] == "missing":
        return f"{where}{key} is missing"
    expected = {
        "tuple_type": "a list",
        "dict_type": "a mapping",
        **dict.fromkeys(
            ["float_parsing", "float_type", "greater_than", "less_than_equal"],
            "a number above 0 and at most 1",
        ),
        "literal_error": "text or outline",
        "model_type": "a mapping with a role" if model is Rule else "a mapping",
        "string_type": "text (put it in single quotes)",
        "string_pattern_mismatch": "a name of letters, digits and underscores",
    }.get(fault["type"], fault["msg"])
    return f"{where}{key or 'it'} must be {expected}, not {fault['input']!r:.60}"


def _name_faults(file: RulesFile) -> Iterable[str]:
    if len(set(file.roles)) < len(file.roles):
        yield "roles lists a role twice"
    used = [("final", file.final), ("default", file.default)]
    used += [("view", role) for role in file.view] + [("begins", role) for role in file.begins]
    used += [("outlasts", role) for roles in file.outlasts.values() for role in roles]
    for number, rule in enumerate(file.rules, 1):
        used += [(f"rule {number}", role) for role in (rule.role, *rule.after)]
    for where, role in used:
        if role not in file.roles:
            yield f"{where} names {role}, which is not among the roles ({', '.join(file.roles)})"
    for text in file.replace:
        if text.split() != [text.lower()]:
            yield f"replace has {text!r}, but needs lower-case text without spaces"
    contexts = {START, *file.begins.values(), *(rule.then for rule in file.rules)}
    for context in set(file.outlasts) - contexts:
        yield f"outlasts names {context}, a context that no role or rule begins"
    for number, rule in enumerate(file.rules, 1):
        for context in set(rule.within) - contexts:
            yield f"rule {number} is within {context}, a context that no role or rule begins"
        for word in " ".join(rule.words).split():
            is_lower = word == word.lower() or (file.reads == "outline" and len(word) == 1)
            if not WORD.fullmatch(word.removesuffix("*") or word) or not is_lower:
                yield f"rule {number}: {word} is not a lower-case word or one symbol; use match"


def _regex_faults(file: RulesFile) -> Iterable[str]:
    places: dict[str, tuple[str, ...]] = {"skip": (file.skip,)}
    for number, rule in enumerate(file.rules, 1):
        places |= {f"rule {number}, match": rule.match, f"rule {number}, unless": rule.unless}
    for number, expected in enumerate(file.expects, 1):
        places |= {f"expects {number}, match": expected.match}
        places |= {f"expects {number}, due": expected.due}
    for where, alternatives in places.items():
        try:
            file.regex(alternatives)
        except (re.error, OverflowError) as error:
            yield f"{where} is not a valid regular expression ({getattr(error, 'msg', error)})"
