"""The words that matter to the checker, found in a sentence's shape.

A shape has a capital for each piece. It tells them apart otherwise than an outline does:

    A  x1 = true      M  x1 must be true   P  x1 could be true, x1 was true
    C  (x1 ∨ ¬x2)     B  x1 ∨ ¬x2          E  false ∨ x2      U  (¬x1)       L  ¬x1
    T  true, ✓        F  false, ✗          S  (true, false)   R  (x1, ¬x2)
    N  c3             I  the number of a list's item
"""

from functools import cache
from typing import NamedTuple

from satdyn.tasks.sat.text.patterns import Lazy
from satdyn.tasks.sat.text.pieces import Kind, Template, piece_of
from satdyn.traces.memo import remembered

_MUST = Lazy(r"must|need|ha(?:s|ve) to|forced|cannot|can't")
_MAY = Lazy(r"can|could|may|would|should|was|were|had|not|n't")

_ADVERB = r"(?: (?:now|already|also|indeed|still|always|all|both|then|\w+ly))*+"
_BE = rf"(?:is|are|'s|remains?|becomes?|ha(?:s|ve) been|will be|evaluates? to){_ADVERB}"
_CLAUSES = (
    r"(?: of)?(?: the| \d+| original| given)*+ (?:clause|constraint)s?+"
    r"(?: (?:in|of) the(?: given)?(?: 3-sat)? (?:problem|formula))?"
)
_SOME = r"(?! (?:contain|involv|that|where|with [LC]|except|but|so far|up to|from|in which|[N(]))"
_HOLD = rf"{_CLAUSES} (?:(?:{_BE} )?(?:satisfied|T)|holds?|(?:has|contains) at least one T){_SOME}"
_FORMULA = r"the(?: entire| whole| given)?(?: 3-sat)? (?:formula|problem)"
_EVERYTHING = rf"(?:(?:all|every|each){_CLAUSES}|{_FORMULA}){_SOME}"
_A_CASE = (
    r"(?:approach|assignment|attempt|case|branch|option|possibilit|value|combination|path|tr[yi]|"
    r"solution)\w*"
)
# The number of a case that is not the first.
_LATER = r"(?:\w++\.){0,20}+(?:\d*[2-9]|1\d|\d*[b-d]|ii+)(?=[:.) ])"

# For each name, pairs of the words that can begin it and a pattern for what must follow them.
# Of those that begin with the same word, the first that fits is taken.
_WORDS: dict[str, list[tuple[str, str]]] = {
    "solved": [
        ("all every each", rf"(?<!make all)(?<!make every){_HOLD}"),
        ("satisfies", rf"(?<!that satisfies) {_EVERYTHING}"),
        ("does do they values", rf" satisfy {_EVERYTHING}"),
        ("satisfying", rf"(?:(?<=, satisfying)|(?<=thereby satisfying)) {_EVERYTHING}"),
        ("found", r" a (?:satisfying|valid) (?:assignment|solution)"),
        ("this", r" (?:is a (?:satisfying|valid) (?:assignment|solution)|assignment works)"),
    ],
    "all_hold": [("they", r" are all satisfied"), ("all", r"(?<=[-—:,.] all)(?: are)? satisfied")],
    "no_units": [("no", r"(?: new)? unit clauses?(?: are| were)?(?: created| found)?(?=\.?\Z)")],
    # These would otherwise be taken for something that they are not.
    "skip": [
        ("no not without any avoid avoiding for of", r"(?: \w+)? (?:conflict|contradiction)s?"),
        ("conflicts", r"(?= ?[:=])"),
        ("literal literals term terms part parts one L", rf" {_BE} (?:not )?(?:satisfied|[TF])"),
        ("be", r"(?<!will be) (?:satisfied|T(?! to))"),
        ("not isn't aren't never", r" (?:violated|falsified|[TF])"),
        ("being get", r" (?:satisfied|violated|falsified|[TF](?! to))"),
        ("make", r" \w+(?: clause)? (?:satisfied|[TF])"),
        ("regardless", r" of(?: the values? of)? L(?:(?:,| and| or) L)*"),
        ("satisfy satisfies satisfying", r" the \w+ literal"),
        ("T F", r" or [TF]"),
        ("as", r" (?:well|follows)"),
        ("this that which", r" case"),
        ("come coming", r" back"),
        ("such same", r" as"),
    ],
    "assign": [
        ("T F", r" (?:to|for) (?:variable )?L(?!,? (?:and )?L)"),
        ("L", r":? (?:assign(?:ed)?|set)(?: it)?(?: to)? [TF]"),
    ],
    "negate": [("A", r"(?:,| →|,? so| \(so|,? (?:which means|meaning|then)) (?=A)")],
    "unsatisfied": [
        ("not isn't aren't", r"(?: yet)?(?: \w+ly)? satisfied"),
        ("unsatisfied violated falsified", r"(?! clause(?!s?:))"),
        ("fails", r"(?:(?<=[NCB] fails)|(?<=clause fails))(?! to)"),
    ],
    "fails": [
        ("doesn't cannot can't not won't", r" satisfy"),
        ("fail fails", r" to satisfy"),
        ("violates falsifies", ""),
    ],
    "satisfied": [
        ("satisfied", ""),
        ("holds", r"(?:(?<=[NCB] holds)|(?<=clause holds))"),
        ("ok", r"(?:(?<=[-→:] ok)|(?<=\(ok)|(?<=[NCB] ok)|(?<=[AT], ok))"),
        ("fine good okay", r"(?:(?<=[AT][,;] ....)|(?<=[-→] ....))(?=\.?\Z)"),
        ("passes", r"(?<=[NCB] passes)"),
        ("so", r"(?: (?:it|that)(?:'s| is))? (?:ok|okay|fine|good)"),
        ("is", r"(?<=[NCB] is) (?:ok|okay|fine)"),
    ],
    "purpose": [("to", r" satisfy")],
    "satisfies": [("satisfies satisfy", ""), ("satisfying", r"(?= N| C| clause)")],
    "occurs": [("appears occurs", r" in(?= N)")],
    "unsatisfiable": [
        ("unsat unsatisfiable", ""),
        ("contradiction", r"(?<=\Acontradiction)(?=\.?\Z)"),
    ],
    "conflict": [("conflict contradiction", "")],
    "trouble": [
        ("conflicts conflicting contradicts contradictory contradictions contradicting", ""),
        ("impossible clash clashes invalid inconsistent inconsistency wrong mistake", ""),
        ("fail fails failed failure", ""),
        ("dead", r" end"),
        ("problem", r"(?=[.!:])"),
        ("not no doesn't don't didn't won't isn't", r" (?:work|possible|valid|good)"),
    ],
    "retreat": [
        ("backtrack backtracking backtracks undo undoing revert reverting restart reset", ""),
        ("instead alternatively alternative scratch reconsider revise revised", ""),
        ("go going step", r" back"),
        ("back", r" (?:to|up)"),
        ("start starting", r" (?:over|again|fresh)"),
        ("or", r"(?<=\Aor)"),
        ("otherwise", r"(?<=\Aotherwise)"),
        ("another different other new next second", rf" {_A_CASE}"),
        ("case subcase option attempt possibility assignment scenario try", rf" {_LATER}"),
    ],
    "change": [
        ("flip flipping flipped change changing changed switch switching toggle swap", ""),
        ("adjust adjusting unassign unset", ""),
    ],
    "reset": [
        ("all rest others everything remaining", r"(?: \w+){0,4} (?:to|as|are|=|be) [TF]"),
        ("all", r"[- ][TF]|(?: variables)? (?:except|but) [LA]"),
    ],
    "resolves": [
        ("resolve resolving resolved resolution resolvent learn learned combine combining", ""),
        ("derived new", r" clauses?"),
    ],
    "this": [
        ("this the that", r" clause"),
        ("result", r"(?=:)"),
        ("this it which", r"(?= (?:is|becomes|simplif|reduces|eval))"),
        ("it's", ""),
    ],
    "these": [("these both those", r"(?: two| three)? clauses")],
    "other": [
        ("clause clauses constraint constraints", r"(?! (?:like )?[CB]| satisfied| is)"),
        ("a an any each every next last other no one", r" clause"),
        ("from", r" (?:[a-z]\d*|\(\w+\))(?!')"),
        ("formula they all together", ""),
        ("both", r"(?! [ALM])"),
        (" ".join("bcdefghjklmn"), r"(?= is |:)"),
    ],
    "plan": [
        ("check checking verify verifying see ensure ensuring whether find finding goal want", ""),
        ("until determine test testing prove show should seem seems likely probably hope", ""),
        ("following earlier previous previously help thought believed", ""),
        ("neither nor none never nothing", ""),
        ("be", r"(?<!will be) (?:violated|falsified|F(?! to))"),
        ("to", r" (?:fail|violate|falsify)"),
        ("confirm", r"(?<!we confirm)"),
        ("make", r" sure"),
        ("so such", r" (?:that|far)"),
        ("appear appears", r" to"),
        ("can", r"(?= (?:\w+ )?(?:be )?satisf)"),
    ],
    "suppose": [
        ("if when whenever unless would could might maybe perhaps assuming once otherwise", ""),
        ("what", r" about"),
    ],
    "either": [("either or", ""), ("one", r" of"), ("at", r" least")],
    "choose": [
        ("set setting assign assigning try trying choose choosing pick picking take guess", ""),
        ("assume suppose case subcase decide decision branch branching consider make", ""),
        ("let", r"(?! me| us)"),
    ],
    "recall": [
        ("derived deduced established concluded recall", ""),
        ("found", r" that"),
        ("we", r" had"),
    ],
    "because": [("since because as by via", ""), ("due thanks", r" to")],
    "beside": [
        ("with given under using know but however", ""),
        ("have", r"(?! to)"),
        ("and", r"(?= [NC])"),
    ],
    "force": [
        ("force forces forced forcing require requires requiring need needs must implies", "")
    ],
    "derive": [("so then thus therefore hence means meaning give gives get deduce yields", "")],
    "source": [("from", "")],
    "stop": [(": → ; —", ""), ("-", r"(?<= -)(?= )")],
    **{letter: [(letter, "")] for letter in "AMPCBEULTFSRNI"},
}
_TOKEN = Lazy(r"[a-z][a-z']*+|[A-Z:→;—-]")
# A sentence with no piece is read only if it has one of these.
_ANY_WORD = Lazy(
    r"satisf|unsat|clause|conflict|contradict|back|case|fail|holds|violat|unit|resol|work|try|"
    r"assignment|attempt|instead|start|other|altern|option|possib|valid|wrong|mistake|flip|chang|#"
)


class Word(NamedTuple):
    name: str
    start: int
    end: int
    # The index of the first piece that lies in it or after it.
    piece: int


def shape_of(template: Template) -> str:
    """Empty where there is nothing to read."""
    if not template.pieces:
        (text,) = template.words
        return text if _ANY_WORD.search(text) else ""
    return template.marked(_letter)


@remembered
def words_of(shape: str) -> tuple[tuple[Word, ...], frozenset[str]]:
    """The words in order, and their names."""
    words, n_pieces, read_to, by_first = [], 0, 0, _by_first_word()
    for token in _TOKEN.finditer(shape):
        if (first := token[0]) not in by_first:
            continue
        start, end = token.span()
        if start >= read_to:
            for name, rest in by_first[first]:
                found = rest.match(shape, end) if rest else token
                if found:
                    read_to = found.end()
                    words.append(Word(name, start, read_to, n_pieces))
                    break
        n_pieces += first.isupper()
    return tuple(words), frozenset(word.name for word in words)


@cache
def _by_first_word() -> dict[str, list[tuple[str, Lazy | None]]]:
    """Looking a word up is many times faster than one pattern that tries them all."""
    by_first: dict[str, list[tuple[str, Lazy | None]]] = {}
    for name, forms in _WORDS.items():
        for firsts, rest in forms:
            pattern = Lazy(rf"(?:{rest})(?:(?<= )|(?!\w))") if rest else None
            for first in firsts.split():
                by_first.setdefault(first, []).append((name, pattern))
    return by_first


@remembered
def _letter(text: str) -> str:
    piece = piece_of(text)
    kind = piece.kind
    if kind is Kind.ASSIGNMENT:
        return _modality(piece.link)
    if kind is Kind.CLAUSE:
        if len(piece.terms) == 1:
            return "U"
        return "E" if piece.values else "C" if piece.text[0] == "(" else "B"
    if kind is Kind.VALUE:
        return "T" if piece.values[0] else "F"
    if kind is Kind.LIST:
        return "R" if piece.literals else "S"
    return kind


def _modality(link: str) -> str:
    return "M" if _MUST.search(link) else "P" if _MAY.search(link) else "A"
