"""Read the clauses that a sentence names together: "C1 (x1 ∨ x2), C4 and C7-C9"."""

from satdyn.tasks.sat.steps.parsing.acts import Reference
from satdyn.tasks.sat.steps.parsing.words import Word
from satdyn.tasks.sat.text.patterns import Lazy
from satdyn.tasks.sat.text.pieces import Piece

# A clause under a name of the trace's own, as in "b: ..." or "d is false".
LABEL = Lazy(r"(?:- )?(?:\(?[a-z]\d*[.:)]|[b-hj-z] is |\d+[a-z]?:)")

_ONE = Lazy(
    r"(?P<number>[NI])(?:(?::| is|,? which is| again:| =| -)? \(?(?P<clause>[CBU]|L(?=[.:)]| \(|\Z))"
    r"(?! must| to be| is [TF] or)\)?)?|(?P<alone>[CBU])(?: \((?:from )?N\))?"
)
_AND = Lazy(r"(?:,? and |, | with | ?[∧&/] ?)(?:clause )?(?=[NCBU])")
# What comes after a clause that begins a statement of its own.
_PREDICATE = Lazy(r" (?:is|becomes|requires|forces|gives|needs|implies|simplifies|reduces)\b|:")
_QUOTES = Lazy(r"(?:\A(?:- )?|\b(?:clauses?(?: like)?:?|from|satisf\w+) |∧ )\Z")
# A longer range of numbers is passed over, which keeps the time linear.
_MAX_RANGE = 200


def read_references(
    shape: str, pieces: tuple[Piece, ...], first: Word, may_quote: bool
) -> tuple[tuple[Reference, ...], int]:
    """The references from this word on, and the offset at which they end."""
    references: list[Reference] = []
    at, index, end = first.start, first.piece, first.end
    quoted = may_quote and bool(_QUOTES.search(shape[max(0, at - 16) : at]))
    while found := _ONE.match(shape, at):
        piece, is_item = pieces[index], found["number"] == "I"
        if references and shape[end : end + 5] == ", and" and _PREDICATE.match(shape, found.end()):
            break
        if found["alone"]:
            is_whole = not found[0].endswith("N)") and (
                found["alone"] == "C" or "N" not in shape[end : end + 16]
            )
            references.append(Reference(None, piece.literals, quoted and is_whole))
        elif len(piece.numbers) > _MAX_RANGE:
            return (), found.end()
        elif (
            found["clause"] and len(piece.numbers) == 1 and all(r.literals for r in references[-1:])
        ):
            is_quoted = (
                may_quote
                and found["clause"] not in "LU"
                and not shape.startswith(" (from", found.end())
            )
            references.append(
                Reference(piece.numbers[0], pieces[index + 1].literals, is_quoted, is_item)
            )
        else:
            references += [Reference(number, is_item=is_item) for number in piece.numbers]
        index += sum(map(str.isupper, found[0]))
        end = found.end()
        if not (joint := _AND.match(shape, end)):
            break
        at = joint.end()
    return tuple(references), end
