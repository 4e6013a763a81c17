"""The last verdict that an answer commits to. All text here has been through `plain`.

Each place that speaks of satisfiability is weighed within its sentence. It is no verdict if it
is a question, hypothesis, instruction or report, or is about a part of the formula or search.
"""

from collections.abc import Iterator
from enum import IntEnum
from re import Match
from typing import NamedTuple

from satdyn.tasks.sat.formula import SAT, UNSAT
from satdyn.tasks.sat.plain import BOX, Lazy


# How much of a sentence is read on either side of its key word, which keeps reading linear.
_REACH = 240


class Force(IntEnum):
    # It could be about a branch, or is hedged or only implied: "so there is no solution".
    LOOSE = 1
    # "The formula is unsatisfiable", or the word on its own.
    STATED = 2
    # "Final answer: UNSAT".
    LABELLED = 3


class Verdict(NamedTuple):
    claim: str
    force: Force
    start: int
    end: int


_KEY = Lazy(r"sat(?:isf[a-z]*+)?\b|solution|assignment (?:work|exist|can|make)|model\b|works\b")
_SENTENCE_START = Lazy(r"(?s:.*)(?:\n|[.!?][)\]]? )")
_SENTENCE_END = Lazy(r"\n|[.!?](?![^ \n)\]])|\Z")

_WHOLE = (
    r"(?:formula|cnf|instance|problem|expression|system|conjunction|[φϕf]|phi|"
    r"(?:the|these|given|of) (?:clauses|constraints))"
)
_ADVERBS = r"(?:(?:[a-z]+ly|indeed|therefore|thus|hence|also|still|now|in fact|then|[,:]) ?){0,4}"
_COPULA = (
    rf"(?:\b(?:is|are|was|be|being|remains?|proves?|proven|proved|becomes)|'s)[ ,:]*{_ADVERBS}"
    r"(?:(?:found|shown|proven|proved|determined|confirmed|deemed|declared) (?:to be |as )?)?"
    r"(?:an? )?"
)
_MARKS = rf"[^a-z0-9]*"
_BARE = Lazy(rf"{_MARKS}(?:(?:\d+|[a-z])[.)]{_MARKS}|s )?\Z")
_LABEL = Lazy(
    r"(?:\b(?:answers?|result|verdict|conclusion|status|output|satisfiability|decision|claim|"
    rf"response|correction|final|(?:un)?sat(?:isfiable)?\)?(?=[:?]))(?: is| should be| must be)?"
    rf"[ ,]*{_ADVERBS}|{BOX}){_MARKS}\Z"
)
_OF_WHOLE = Lazy(
    rf"\b{_WHOLE}(?: [^,;]{{0,40}}?)??(?: ?{_COPULA}| ?[:=] ?| as | ){_MARKS}\Z"
    rf"|\A{_MARKS}(?:so|therefore|thus|hence|actually|overall),? (?:it ?{_COPULA})?\Z"
)
_OF_SOMETHING = Lazy(
    rf"(?:{_COPULA}|\b(?:so|therefore|thus|hence|conclude|declare|answer|return|say|it|with|"
    rf"actually)\b|[→:,;(=—|-]){_MARKS}\Z"
)
_NOT = Lazy(r"(?:\b(?:not|never|non)|n't|(?<=can)not(?= be))(?: be)?[ -]?\Z")
_YES_OR_NO = Lazy(
    r"\)?(?: ?[:=|?—-]\s{0,4}|\? ?(?:\s{0,4}(?:final |the )?answer(?::| is) ))"
    r"(?:(yes|true)|no|false)(?= ?(?:[\n,.;!()|—-]|$))"
)
_EITHER_BEFORE = Lazy(r"sat(?:isfiable)?\)? ?(?:or|/|\||vs\.?|versus|and) ?(?:final answer: )?\Z")
_EITHER_AFTER = Lazy(
    r"\)? ?(?:,? ?or|/|\||vs\.?|versus|and) ?(?:not\b|(?:final answer: )?(?:un)?sat(?:isfiable)?\b)"
)
_AS_NOUN = Lazy(
    r"[ -](?:solv|problem|instance|check|test|search|case|branch|clause|core|proof|means|stands|"
    r"assignment|solution|claim|is\b|was\b|would|requires|so far|\w+ing\b(?<!using))"
)
_AS_LABEL = Lazy(r": ?(?!x\d|[¬(\[v]|assign|model|solution|$)[a-z]")

_INFERENCE = Lazy(r"(?s:.*)(?:\b(?:so|therefore|thus|hence|but|however|final answer)\b(?! far)|;)")
_UNREAL = Lazy(
    r"\b(?:if|whether|suppos\w+|assum\w+|unless|until|would(?! say)|might|may|could(?! ?n)|"
    r"perhaps|maybe|possibly|otherwise|in case|hypothes\w+|suspect|guess|hope|expect|wonder|"
    r"(?:to|will|must|'ll|let's|let me|let us) (?:\w+ )?(?:prove|show|check|verify|determine|"
    r"decide|see|test|find|confirm|conclude|claim|establish|look|search|try)|for (?:\w+ ){1,3}to be)\b"
)
# These reach past an inference: "If so, write Final answer: SAT".
_REPORTED = Lazy(
    r"\b(?:asks?|asked|instruct\w+|told|format|template|example:|(?:end|finish|respond|reply|"
    r"answer|start) (?:\w+ ){0,3}with|(?:write|print|state|say|output|report)s?(?<!i say)"
    r"(?<!would say) (?!is\b))|\A\W*if\b[^,;]*, (?:the |my )?final answer"
)
_DISOWNED = Lazy(
    r"\b(?:thought|said|claimed|believed|looked|seemed|appeared|at first|initially|"
    r"(?:earlier|previous|prior|initial|first|original) (?:answer|claim|attempt|conclusion|"
    r"response|verdict|guess))\b(?![^,]*\b(?:wrong|incorrect|mistake))|"
    r"(?:\b(?:not|cannot|unable|no|never|fail\w*|wrong|early)|n't)\b[^,:]{0,30}\b(?:conclude|say|"
    r"mean|imply|prove|proof|proven|show|shown|claim|think|believe|sure|certain|clear|determine|"
    r"tell|know|make it|make the formula|yet|evidence|guarantee|case that|true that)\b[^,:]*\Z|"
    r"\b(?:not|n't) \w+ly \Z|\b(?:a|an|any) (?:\S+ )?formula is \Z"
)
_HEDGED = Lazy(r"\b(?:likely|probably|seems?|appears?|looks?|still)\b")
_CONDITION = Lazy(r",? \(?(?:only )?(?:if|iff|unless|provided|assuming|when|whenever|as long as)\b")
_VALUE = Lazy(r"x\d+ ?(?:=|:|is|to|being|set to)? ?(?:true|false|[tf01])\b")
_PART = Lazy(
    r"\b(?:branch|case|path|sub-?\w*(?:formula|problem|tree|set|case)|choice|attempt|assumption|"
    r"clause|c\d+|clauses c?\d|(?:remaining|reduced|simplified|resulting|residual|other|first|"
    r"last) (?:\w+ )?(?:formula|clauses|problem|cnf)|rest|(?:this|that|current|partial) "
    r"(?:assignment|combination|setting|value)|without|remov\w+|dropp\w+|here)\b|∨"
)
_RESTRICTED = Lazy(
    r"[ ,(]*(?:(?:is |was |can be )?(?:found|exists?|possible) )?(?:here|there|yet|so far|"
    r"(?:with|under|for|in|on|along|given|from|using|that has|has) (?!any|all|every|both|either|"
    r"the (?:given )?formula|th\w+ (?:\S+ )?(?:formula|problem|instance|cnf|clauses))"
    r"[^,;]{0,30}?(?:x\d|\b(?:this|that|these|those|branch|case|current)\b))"
)
_EXHAUSTIVE = Lazy(
    r"\b(?:both|all|every|each|either|neither|any|regardless|no matter|exhaust\w+|no other)\b"
)

_SOLUTION = (
    r"(?:(?:such|valid|possible|satisfying|consistent|truth|boolean|single|variable|complete) )*"
    r"(?:assignments?|solutions?|models?|combinations?|valuations?|way)"
)
_NO_SOLUTION = Lazy(
    rf"(?:\b(?:no|none of the(?: \S+)?)|(?:not|n't) (?:exist|have|admit) an?y?) {_SOLUTION}"
    r"(?:(?<=solution)|(?<=solutions)|(?<=model)|(?<=satisfying assignment)s?|"
    r"[^,;:]{0,50}? (?:exists?|works?|satisf\w+|makes? (?:all|every|the formula)))\b"
    rf"|\b(?:{_WHOLE}|all clauses) (?:cannot|can't|can never|can not) (?:all )?be (?:\w+ly )?satisfied"
    r"|\b(?:impossible to|not possible to) (?:\w+ly )?satisfy (?:all|every|the formula)"
    r"|\ba satisfying assignment (?:does not|doesn't|cannot) exist"
)
_A_SOLUTION = Lazy(
    r"\b(?:(?:is|exists|found|have|has|here's) (?:a|one) satisfying (?:truth )?assignment|"
    r"satisfying assignment(?: exists| is\b| found|:)|"
    r"satisfies (?:all (?:\w+ ){0,3}clauses|every clause|the (?:\w+ )?formula)|"
    rf"{_WHOLE} (?:can be satisfied|is satisfied (?:by|with|when)))"
)
_DENIED = Lazy(r"(?:\b(?:no|not|none|neither|nor|never|nothing|cannot|need|goal|find)|n't)\b")

_SEARCH_GOES_ON = Lazy(
    r"\b(?:backtrack|try|trying|next|instead|continue|(?:case|branch|step) (?:\d|x\d)|other branch)\b"
)
_DOUBT = Lazy(
    r"\b(?:wait|actually|however|but|mistake|error|wrong|incorrect|correction|oops|sorry|"
    r"re-?check\w*|reconsider\w*|second thought|in fact|after all|fails?|violat\w+)\b"
)
_WITHDRAWN = Lazy(
    r"(?:that|this|answer|conclusion)(?: is|'s| was) (?:wrong|incorrect|not (?:right|correct))|"
    r"i was wrong|scratch that|retract|take that back|(?:not|n't) unsat|"
    r"(?:cannot|can't|unable to) (?:determine|decide|tell)"
)


def read_verdict(text: str) -> Verdict | None:
    verdicts = _verdicts_from_the_end(text)
    for last in verdicts:
        goes_on = last.force < Force.LABELLED and _SEARCH_GOES_ON.search(
            text, last.end, last.end + 2 * _REACH
        )
        if last.force is Force.LOOSE and goes_on:
            continue
        if last.force is Force.LOOSE or goes_on:
            # A remark in the working does not overturn a firm verdict, unless it corrects it.
            firm = next((verdict for verdict in verdicts if verdict.force > Force.LOOSE), None)
            if firm and (firm.claim == last.claim or not _DOUBT.search(text, firm.end, last.end)):
                last = last if _is_withdrawn(text, firm) else firm
        return None if _is_withdrawn(text, last) else last
    return None


def _is_withdrawn(text: str, verdict: Verdict) -> bool:
    """Values after "that is wrong" correct the assignment, and leave a SAT verdict standing."""
    withdrawal = _WITHDRAWN.search(text, verdict.end)
    if withdrawal is None:
        return False
    if verdict.claim == SAT:
        return not _VALUE.search(text, withdrawal.end())
    return not _VALUE.search(text, verdict.end, withdrawal.start())


def _verdicts_from_the_end(text: str) -> Iterator[Verdict]:
    for key in reversed(list(_KEY.finditer(text))):
        word = key[0] in ("sat", "satisfiable")
        if not word and key[0] == "satisfied" and text[key.start() - 3 : key.start()] == "re ":
            continue
        earliest = max(0, key.start() - _REACH)
        opening = _SENTENCE_START.match(text, earliest, key.start())
        start = opening.end() if opening else earliest
        end = _SENTENCE_END.search(text, key.end(), key.end() + _REACH).end()
        if verdict := (_weigh_word if word else _weigh_phrase)(text, start, key, end):
            yield verdict


def _weigh_word(text: str, start: int, key: Match[str], end: int) -> Verdict | None:
    """The verdict, if any, of SAT, UNSAT, "satisfiable" or "unsatisfiable" in text[start:end]."""
    before, after = text[start : key.start()], text[key.end() : end]
    satisfiable = not before.endswith(("un", "un-"))
    if not satisfiable:
        before = before[: before.rindex("un")]
    if before[-1:].isalnum() or (before[-1:] == "-" and before[-2:-1] in ("2", "3", "k", "x")):
        return None
    if _EITHER_AFTER.match(after) or _EITHER_BEFORE.search(before[-40:]):
        return None
    if reply := _YES_OR_NO.match(text, key.end()):
        claim = SAT if satisfiable == bool(reply[1]) else UNSAT
        local = _PART.search(before) or _VALUE.search(before)
        return None if local else Verdict(claim, Force.STATED, start, reply.end())
    if after.endswith("?") and not _VALUE.search(after) or _AS_NOUN.match(after):
        return None
    negation = _NOT.search(before[-12:])
    if negation:
        before = before[: -len(negation[0])] + ("be " if " be" in negation[0] else "")
        before = before.replace("isbe", "is").removesuffix("canbe ") + " " * before.endswith("is")
        satisfiable = not satisfiable
        # "Not unsatisfiable" denies a verdict. It gives one only along with values.
        if satisfiable and not _VALUE.search(text):
            return None
    if _BARE.match(before):
        force = Force.LOOSE if _AS_LABEL.match(after) else Force.STATED
    elif _LABEL.search(before[-60:]):
        force = Force.LABELLED
    elif _OF_WHOLE.search(before[-100:]):
        force = Force.STATED
    elif _OF_SOMETHING.search(before[-60:]):
        force = Force.LOOSE
    else:
        return None
    return _in_context(
        Verdict(SAT if satisfiable else UNSAT, force, start, key.end()), before, after
    )


def _weigh_phrase(text: str, start: int, key: Match[str], end: int) -> Verdict | None:
    """The verdict, if any, of a sentence that says whether a solution exists in other words."""
    if text[end - 1] == "?":
        return None
    claim, phrase = UNSAT, _NO_SOLUTION.search(text, start, end)
    if phrase is None:
        claim, phrase = SAT, _A_SOLUTION.search(text, start, end)
        if phrase is None or _DENIED.search(text, start, phrase.start()):
            return None
    if not phrase.start() <= key.start() < phrase.end():
        return None
    verdict = Verdict(claim, Force.LOOSE, start, phrase.end())
    return _in_context(verdict, text[start : phrase.start()] + phrase[0], text[phrase.end() : end])


def _in_context(verdict: Verdict, before: str, after: str) -> Verdict | None:
    """The verdict with the force that the rest of its sentence leaves it."""
    if _CONDITION.match(after) and not (verdict.claim == SAT and _VALUE.search(after)):
        return None
    if verdict.claim == UNSAT and _RESTRICTED.match(after) and not _EXHAUSTIVE.search(after):
        return None
    if not before.strip():
        return verdict
    inference = _INFERENCE.match(before)
    clause = before[inference.end() :] if inference else before
    if _REPORTED.search(before) or _DISOWNED.search(clause):
        return None
    # "If x1 = true and x2 = false, the formula is satisfiable" holds without its condition.
    if _UNREAL.search(clause) and not (verdict.claim == SAT and _is_witness(clause)):
        return None
    subject = clause[clause.rfind(",") + 1 :]
    if verdict.force is not Force.LABELLED and _PART.search(subject):
        whole = verdict.force is Force.STATED and _EXHAUSTIVE.search(subject)
        if not (whole or _NO_SOLUTION.search(subject) and _EXHAUSTIVE.search(before)):
            return None
    if verdict.claim == UNSAT and (_VALUE.search(before) or _PART.search(before)):
        if _EXHAUSTIVE.search(before) or (inference and verdict.force is Force.LABELLED):
            return verdict
        if _UNDER.search(clause) or (verdict.force is Force.LOOSE and _VALUE.search(before)):
            return None
        return verdict._replace(force=Force.LOOSE)
    return verdict._replace(force=Force.LOOSE) if _HEDGED.search(clause) else verdict


def _is_witness(clause: str) -> bool:
    return len(_VALUE.findall(clause)) > 1 and len(_UNREAL.findall(clause)) == 1 and "if " in clause


_UNDER = Lazy(
    r"\b(?:with|under|for|in|on|when|given|setting|choosing|taking|case|branch)\b[^,]{0,20}"
    r"(?:x\d|\b(?:branch|case|assumption|choice|assignment)\b)|x\d+ ?= ?\w+ (?:makes|leaves|renders)"
)
