"""The words that matter to the checker, found in a sentence's shape."""

from functools import lru_cache
from typing import NamedTuple

from satdyn.tasks.sat.text.patterns import Lazy
from satdyn.tasks.sat.text.pieces import Kind, Piece, Sentence

# These shapes tell more pieces apart than `Sentence.shape` does:
#   A  x1 = true        M  x1 must be true    P  x1 could be true, x1 was true
#   C  (x1 ∨ ¬x2)       B  x1 ∨ ¬x2           E  false ∨ x2         L  ¬x1
#   T  true, ✓          F  false, ✗           S  (true, false)      R  (x1, ¬x2)
#   N  c3               U  (¬x1)              I  the number of a list's item
_MUST = Lazy(r"must|need|ha(?:s|ve) to|forced|cannot|can't")
_MAY = Lazy(r"can|could|may|would|should|was|were|had|not|n't")

_ADVERB = r"(?: (?:now|already|also|indeed|still|always|all|both|then|\w+ly))*+"
_BE = rf"(?:is|are|'s|remains?|becomes?|ha(?:s|ve) been|will be|evaluates? to){_ADVERB}"
_ALL = (
    r"(?:all|every|each)(?: of)?(?: the| \d+| original| given)*+ (?:clause|constraint)s?+"
    r"(?: (?:in|of) the(?: given)?(?: 3-sat)? (?:problem|formula))?"
)
_SOME = r"(?! (?:contain|involv|that|where|with [LC]|except|but|so far|up to|from|in which|[N(]))"
_TRUE = r"(?:satisfied|T)"

# Tried in this order at the start of each word.
_WORDS = {
    "solved": (
        rf"(?<!make ){_ALL} (?:(?:{_BE} )?{_TRUE}|holds?|(?:has|contains) at least one T){_SOME}|"
        r"(?:(?<!that )satisfies|(?:do(?:es)?|they|values) satisfy|(?<=[,y] )satisfying) "
        rf"(?:{_ALL}|the(?: entire| whole| given)?(?: 3-sat)? (?:formula|problem)){_SOME}|"
        r"(?:found|this is) a (?:satisfying|valid) (?:assignment|solution)|this assignment works"
    ),
    "no_units": r"no (?:new )?unit clauses?(?: are| were)?(?: created| found| yet)?(?=\.?\Z)",
    "skip": (
        r"(?:no|not an?|without|any|avoid\w*|for|of|no (?:new|immediate|obvious|direct)) "
        r"(?:conflict|contradiction)s?|conflicts(?= ?[:=])|\d+ conflicts?|"
        rf"(?:literals?|terms?|parts?|ones?|[Ll]) {_BE} (?:not )?(?:satisfied|[TF])|"
        r"(?:(?<!will )be|being|get|make \w+(?: clause)?) (?:satisfied|violated|falsified|[TF](?! to))|"
        r"regardless of(?: the values? of)? L(?:(?:,| and| or) L)*|"
        r"satisf(?:y|ies|ying) the \w+ literal|[TF] or [TF]|as well|as follows|such as"
    ),
    "assign": (
        r"[TF] (?:to|for) (?:variable )?L(?!,? (?:and )?L)|"
        r"L:? (?:assign(?:ed)?|set)(?: it)?(?: to)? [TF]"
    ),
    "negate": r"A(?:,| →|,? so| \(so|,? (?:which means|meaning|then)) (?=A)",
    "unsatisfied": (
        r"(?:not|isn't|aren't)(?: yet)?(?: \w+ly)? satisfied|(?:unsatisfied|violated|falsified)(?! clause(?!s?:))|"
        r"(?<=[NCB] )fails"
    ),
    "fails": r"(?:does not|doesn't|fails? to|cannot|can't|not|won't) satisfy|violates|falsifies",
    "satisfied": r"satisfied|(?:(?<=[NCB] )|(?<=clause ))holds|(?:(?<=[-→:] )|(?<=\())ok(?:ay)?",
    "purpose": r"to satisfy",
    "satisfies": r"satisfies|satisfying(?= N| C| clause)|satisfy",
    "occurs": r"(?:appears|occurs) in(?= N)",
    "unsatisfiable": r"unsat(?:isfiable)?|\Acontradiction(?=\.?\Z)",
    "conflict": r"conflict|contradiction",
    "trouble": (
        r"conflict\w+|contradict\w+|impossible|clash\w*|dead end|invalid|fail\w*|problem(?=[.!:])|"
        r"(?:not|n't) (?:work|possible|valid|good)|inconsisten\w+|wrong|mistake"
    ),
    "retreat": (
        r"backtrack\w*|(?:go|going|step) back|undo\w*|revert\w*|start(?:ing)? (?:over|again|fresh)|"
        r"restart\w*|reset\w*|instead|alternativ\w+|\A(?:otherwise|or)|scratch|reconsider\w*|revis\w+|"
        r"(?:another|different|other|new|next|second) (?:approach|assignment|attempt|case|branch|"
        r"option|possibilit|value|combination|path|tr[yi]|solution)\w*|"
        r"(?:(?:sub-?)?case|option|attempt|possibility|assignment|scenario|try) "
        r"(?:\w+\.)*+(?:\d*[2-9]|1\d|\d*[b-d]|ii+)(?=[:.) ])"
    ),
    "change": r"flip\w*|chang\w+|switch\w*|toggl\w+|swap\w*|adjust\w*|unassign\w*|unset",
    "reset": (
        r"(?:all|rest|others|everything|remaining)(?: \w+){0,4} (?:to|as|are|=|be) [TF]|all[- ][TF]"
    ),
    "resolves": r"resol(?:v|ution)\w*|learn\w*|combin(?:e|ing)|derived clauses?|new clauses?",
    "this": (
        r"(?:this|the|that) clause|result(?=:)|"
        r"(?:this|it|which)(?= (?:is|becomes|simplif|reduces|eval))"
    ),
    "these": r"(?:these|both|those)(?: two| three)? clauses",
    "other": (
        r"(?:clauses?|constraints?)(?! (?:like )?[CB]| satisfied| is)|"
        r"(?:an?|any|each|every|next|last|other|no|one) clause|"
        r"from (?:[a-z]\d*|\(\w+\))(?!')|formula|they|all|both(?! [ALM])|together|"
        r"[b-hj-z](?= is |:)"
    ),
    "plan": (
        r"check(?:ing)?|verify(?:ing)?|see|ensur(?:e|ing)|confirm(?<!we confirm)|whether|make sure|"
        r"find(?:ing)?|goal|want|(?:so|such) that|until|determine|test(?:ing)?|prove|show|"
        r"should|seems?|appears? to|likely|probably|hope\w*|following|so far|earlier|previous\w*|"
        r"can(?= (?:\w+ )?(?:be )?satisf)|help"
    ),
    "suppose": r"if|when(?:ever)?|unless|would|could|might|maybe|perhaps|what about|assuming|once|otherwise",
    "either": r"either|or|one of|at least",
    "choose": (
        r"set(?:ting)?|assign(?:ing)?|try(?:ing)?|let(?!'s| me| us)|choos(?:e|ing)|pick(?:ing)?|"
        r"assume|suppose|(?:sub-?)?case|deci(?:de|sion)|branch(?:ing)?|take|guess|consider|make"
    ),
    "recall": r"derived|deduced|established|concluded|found that|recall|we had",
    "because": r"since|because|(?<!same )as|by|due to|via|thanks to",
    "beside": r"with|given|under|using|know|have(?! to)|but|however|and(?= [NC])",
    "force": r"forc(?:es?|ed|ing)|requir(?:es?|ing)|needs?|must|implies",
    "derive": r"so|then|thus|therefore|hence|means|meaning|gives?|get|deduce|yields?",
    "becomes": r"becomes?|(?:simplif|reduc)\w+ to|leav(?:es|ing)",
    "source": r"from",
}
_WORD = Lazy(
    r"(?<![\w'])(?:"
    + "|".join(f"(?P<{name}>{pattern})" for name, pattern in _WORDS.items())
    + r"|(?P<piece>[A-Z]))(?:(?<= )|(?!\w))|(?P<stop>[:→;]|(?<= )[-—] )"
)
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


def shape_of(sentence: Sentence) -> str:
    if not sentence.pieces:
        return sentence.text if _ANY_WORD.search(sentence.text) else ""
    letters = (*map(_letter, sentence.pieces), "")
    return "".join(map(str.__add__, sentence.words, letters))


@lru_cache(maxsize=1 << 14)
def words_of(shape: str) -> tuple[Word, ...]:
    words, n_pieces, at = [], 0, 0
    for found in _WORD.finditer(shape):
        n_pieces += sum(map(_is_piece, shape[at : found.start()]))
        at = found.start()
        words.append(Word(found.lastgroup, at, found.end(), n_pieces))
    return tuple(words)


_is_piece = frozenset("AMPCBEULTFSRNI").__contains__


def _letter(piece: Piece) -> str:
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
    return kind.value


@lru_cache(maxsize=1 << 10)
def _modality(link: str) -> str:
    return "M" if _MUST.search(link) else "P" if _MAY.search(link) else "A"
