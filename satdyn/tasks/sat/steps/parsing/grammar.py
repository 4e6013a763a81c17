"""Turn a sentence into acts, word by word. Whatever is not understood becomes a doubt."""

from functools import lru_cache

from satdyn.tasks.sat.steps.parsing.acts import (
    Act,
    Evaluate,
    Give,
    GiveAll,
    How,
    Link,
    Mention,
    Negate,
    Occur,
    Parsed,
    Reduce,
    Refer,
    Resolve,
    Signal,
)
from satdyn.tasks.sat.steps.parsing.references import LABEL, read_references
from satdyn.tasks.sat.steps.parsing.words import Word, shape_of, words_of
from satdyn.tasks.sat.text.patterns import Lazy
from satdyn.tasks.sat.text.pieces import Piece, cut

_NOTHING = Parsed()
_ELSEWHERE = Refer(())
# The values in a sentence that are kept as reasons. A limit keeps the time linear.
_MAX_REASONS = 200

_QUESTION = Lazy(r"\?\W{0,4}\Z")
_OPENS_CASE = Lazy(r"\A[^AM]*(?:A(?:,? and |, | \()?)++\)?(?::|,? then:|,? we \w+:)\Z")
# What stands before the result of a clause, and before a mere restatement of what it asks for.
_REDUCES = Lazy(r"(?:becomes?:?|(?:simplif|reduc)\w+ to:?|leav(?:es|ing)|[CBEN]\)? [→=]) \Z")
_YIELDS = Lazy(r"(?:gives?(?: us)?|get|yields?|obtain|result|resolvent|resolvent is):? \Z")
_ENDS = Lazy(r"[.,;)]| \(|\Z")
# "x1 must be true (from C2)".
_IS_SOURCE = Lazy(
    r"[AM],? \(?(?:(?:from|by|via|due to|because of|forced by|derived from) (?:clause )?|(?<=\())\Z"
)
# The last value of "since x1 is true, x2 is false" is no reason.
_IS_LAST = Lazy(r"[.)]*\Z")
_IS_DEEPER = Lazy(
    r"lead|led |result|eventual|further|after|both|all |also|again|every|each|any|either|deriv|ultimate|cause|creat|encounter|reach"
)
_DENIES = Lazy(r"\b(?:no|not|none|cannot|never|neither)\b|n't")
_REQUIRES = Lazy(
    r"\b(?:one of|either|needs?|requires?|if|so|then|means|of|assigned|variables|literals|"
    r"is T:|have|set|both|and|to|as|not|nor|implies|get|gives|thus)[,:]? \Z"
)
_IS_RESULT = Lazy(
    r"(?:[→=:—-]|[CBES]\)?[,.]?|\b(?:is|evaluates to|becomes|simplifies to|always|also|now)) \(?\Z"
)
_GOES_ON = Lazy(r",? (?:[TFLA]|or|and [TF]|for|if|when|only|unless|literal)\b")
_IS_CONDITION = Lazy(r",? (?:only |as long as|provided|if|when|unless|by (?:either|\w+ing))")


@lru_cache(maxsize=1 << 15)
def parse(text: str) -> Parsed:
    """`text` is in the reader's spelling."""
    sentence = cut(text)
    shape = shape_of(sentence)
    return _Parser(shape, sentence.pieces).parse() if shape else _NOTHING


class _Parser:
    def __init__(self, shape: str, pieces: tuple[Piece, ...]) -> None:
        self.shape, self.pieces, self.words = shape, pieces, words_of(shape)
        self.names = {word.name for word in self.words}
        self.acts: list[Act] = []
        # Words before this offset have been read as part of an earlier one.
        self.read_to = 0
        self.how = How.STATED
        self.asks = bool(_QUESTION.search(shape[-5:]))
        # Whether what follows is only planned, asked or wondered about.
        self.hedged = self.asks
        self.supposes = self.asks
        self.understood = True
        self.is_long = len(shape) > 120
        self.given: list[int] = []
        self.link = Link.BESIDE
        self.chose = False
        self.recalls = False
        self.variable: int | None = None
        # Whether the sentence has spoken of a clause, and of several that it did not name.
        self.has_subject = False
        self.plural: bool | None = False
        # The last word on the clauses under discussion, which waits for its reasons.
        self.verdict: bool | None = None
        # The verb that still needs its clauses: "satisfies ...".
        self.verb: str | None = None
        self.is_purpose = False

    def parse(self) -> Parsed:
        if self.shape[0] == "#" or LABEL.match(self.shape):
            self.acts.append(_ELSEWHERE)
        for word in self.words:
            if word.start >= self.read_to:
                getattr(self, f"_{word.name}")(word)
        self._conclude()
        given = set(self.given)
        two_ways = any(-literal in given for literal in given) and self.how is not How.CHOSEN
        supposes = two_ways or (self.supposes and not _OPENS_CASE.match(self.shape))
        lists = bool(given) and not supposes and not self.has_subject
        quotes = (
            len(self.acts) <= 2
            and all(type(act) is Refer for act in self.acts)
            and self.has_subject
        )
        offers = self.shape[-1] == ":" and "either" in self.names
        concerns = self.has_subject or any(p.literals or p.numbers for p in self.pieces)
        followed = self.understood if concerns or self.acts[-1:] not in ([], [_ELSEWHERE]) else None
        return Parsed(tuple(self.acts), supposes, lists, quotes, offers, followed)

    def _lead(self, word: Word) -> str:
        return self.shape[max(0, word.start - 24) : word.start]

    # Evaluations

    def _conclude(self) -> None:
        """Give the verdict that waits, now that its reasons have been read."""
        verdict, self.verdict = self.verdict, None
        if verdict is None or self.verb or (self.is_purpose and not self.chose):
            return
        reasons = tuple(self.given[-_MAX_REASONS:])
        link = self.link if reasons or self.link is Link.IMPLIED else Link.BESIDE
        if link is Link.BESIDE and len(reasons) == 1 and "beside" not in self.names:
            link = Link.IMPLIED
        self.acts.append(Evaluate(verdict, reasons, link, self.plural))

    def _say(self, satisfied: bool, word: Word) -> None:
        if self.hedged or _IS_CONDITION.match(self.shape, word.end):
            self.verdict = None
            return
        self.verdict, self.is_purpose = satisfied, False
        if not self.has_subject and self.shape.startswith((": N", " N", " clauses: N"), word.end):
            self.verb = "lists"

    def _satisfied(self, word: Word) -> None:
        self._say(True, word)

    def _unsatisfied(self, word: Word) -> None:
        if not self.shape.startswith(" by", word.end):
            self._say(False, word)

    def _satisfies(self, word: Word) -> None:
        self._conclude()
        if not self.hedged:
            self.verdict, self.verb, self.is_purpose = True, "satisfies", False
            is_this = self._lead(word).endswith(("this ", "this also ")) or not self.given
            self.link = Link.IMPLIED if is_this else Link.REASON

    def _purpose(self, word: Word) -> None:
        self._satisfies(word)
        self.is_purpose, self.link = True, Link.REASON

    def _fails(self, word: Word) -> None:
        self._conclude()
        self.acts.append(Signal.TROUBLE)
        if not self.hedged and self.shape[word.start : word.end] in ("violates", "falsifies"):
            self.verdict, self.verb, self.is_purpose = False, "violates", False

    def _value(self, word: Word, value: bool) -> None:
        lead, is_mark = self._lead(word), self.pieces[word.piece].text in "✓✗"
        # "false ∨ x4 is true" may be said of x4 alone.
        of_last_term = lead.endswith("B is ") or (
            lead.endswith("E is ") and "x" in self.pieces[word.piece - 1].terms[-1]
        )
        if of_last_term:
            self.acts.append(Mention(self.pieces[word.piece - 1].literals, changes=False))
        elif is_mark:
            if self.has_subject and (value or not lead.endswith("A ")):
                self._say(value, word)
        elif self.has_subject and _IS_RESULT.search(lead):
            if not _GOES_ON.match(self.shape, word.end) and not lead.endswith(("L: ", "L = ")):
                self._say(value, word)
        elif (
            not self.has_subject
            and "either" not in self.names
            and len(self.shape) < 8 * len(self.pieces)
        ):
            # Values with hardly a word between them: a row of a table, or a list over many lines.
            self._doubt(Signal.RESET)

    # Clauses

    def _refer(self, refer: Refer, plural: bool | None = None) -> None:
        if self.verb is None:
            if self.verdict is not None:
                self._conclude()
                self.link = Link.BESIDE
        elif self.verb == "occurs":
            self.acts += [refer, Occur(self.variable)]
            self.verb, self.has_subject, self.plural = None, True, plural
            return
        self.verb, self.has_subject, self.plural = None, True, plural
        self.acts.append(refer)

    def _clause(self, word: Word, letter: str) -> None:
        piece, lead = self.pieces[word.piece], self._lead(word)
        if letter in "CBU" and "resolves" in self.names and _YIELDS.search(lead):
            self.acts.append(Resolve(piece.literals))
        elif letter == "E" or (letter in "CBU" and _REDUCES.search(lead)):
            self.has_subject, self.verdict = True, None
            if not self.hedged and self.plural is not True:
                self.acts.append(Reduce(piece.literals, piece.values))
            if letter != "E" or piece.literals:
                self.how = How.DERIVED
        elif letter == "B" and (
            _REQUIRES.search(lead) or self.shape.startswith((" must", " to be"), word.end)
        ):
            # It says what the clause asks for.
            self.names.add("either")
            self.hedged = True
        elif letter in "NC" and self.verb is None and _IS_SOURCE.search(lead):
            self._cite_source(word)
        else:
            references, self.read_to = read_references(self.shape, self.pieces, word, not self.asks)
            if letter == "I" and not (references and references[0].literals):
                self.acts.append(Refer(references))
            elif self.how is How.CITED and self.verdict is not None and self.verb is None:
                # "... is satisfied, as C3 showed" is still about the clause before.
                self._conclude()
                self._refer(_ELSEWHERE)
            else:
                self._refer(Refer(references))

    def _cite_source(self, word: Word) -> None:
        """The clause comes after the value that is drawn from it."""
        references, self.read_to = read_references(self.shape, self.pieces, word, False)
        last = self.acts[-1] if self.acts else None
        if isinstance(last, Give) and last.how in (How.FORCED, How.DERIVED):
            self.acts[-1:] = [Refer(references), last, _ELSEWHERE]

    def _this(self, word: Word) -> None:
        if self.verb and self.shape[word.end - 1] != "e":
            return
        if not self.has_subject:
            self.plural = False
        self.verb, self.has_subject = None, True

    def _these(self, word: Word) -> None:
        self.verb, self.has_subject, self.plural = None, True, True

    def _other(self, word: Word) -> None:
        if self.shape.startswith((" N", ": N", " like", " C"), word.end):
            return
        if self.has_subject and self.shape[word.start : word.end] in ("all", "both", "they"):
            return
        if self.verb:
            self.verb = self.verdict = None
        self._conclude()
        self.acts.append(_ELSEWHERE)

    def _occurs(self, word: Word) -> None:
        self._conclude()
        self.verb = None if self.hedged else "occurs"

    def _source(self, word: Word) -> None:
        if self.shape[word.end + 1 : word.end + 2].isdigit():
            self.acts.append(_ELSEWHERE)
        elif not _IS_SOURCE.search(self.shape[max(0, word.start - 4) : word.end + 1]):
            is_clause = self.shape.startswith((" N", " C", " B", " clause"), word.end)
            self.how = How.DERIVED if is_clause else How.STATED

    # Values

    def _piece(self, word: Word) -> None:
        letter, piece = self.shape[word.start], self.pieces[word.piece]
        if letter in "AM":
            is_after_reasons = self.how is How.CITED and self._lead(word).endswith(
                (", ", ", we have ")
            )
            if (
                is_after_reasons
                and self.verdict is None
                and (letter == "M" or _IS_LAST.match(self.shape, word.end))
            ):
                self.how = How.DERIVED
            self._give(piece.literals, word, must=letter == "M")
        elif letter in "NICBE" or (
            letter == "U" and not self._lead(word).endswith(("of ", "because ", "and "))
        ):
            self._clause(word, letter)
        elif letter in "TF":
            self._value(word, letter == "T")
        elif letter == "S":
            if not self.has_subject:
                self.acts.append(Signal.RESET if self.supposes else GiveAll(piece.values))
        elif letter == "L" and self.has_subject and _REDUCES.search(self._lead(word)):
            self.acts.append(Reduce(piece.literals, ()))
            self.how = How.DERIVED
        elif (
            letter == "L" and _YIELDS.search(self._lead(word)) and _ENDS.match(self.shape, word.end)
        ):
            self.acts.append(Resolve(piece.literals))
            self._mention(piece, letter)
        else:
            self._mention(piece, letter)

    def _mention(self, piece: Piece, letter: str) -> None:
        changes = letter == "P" or "change" in self.names or self.how is How.CHOSEN
        changes = changes or (letter == "R" and not self.has_subject)
        self.variable = abs(piece.literals[0])
        self.understood = self.understood and letter in "LU" and not changes
        self.acts.append(Mention(piece.literals, changes and "either" not in self.names))
        if self.how is How.CITED:
            # "Satisfied by x3" gives a reason that is not among the values.
            self.link = Link.BESIDE

    def _give(self, literals: tuple[int, ...], word: Word, must: bool = False) -> None:
        how = How.FORCED if must and self.how is not How.CITED else self.how
        is_option = self._lead(word).endswith(" or ") or self.shape.startswith(
            (" or ", ", or "), word.end
        )
        if is_option or ("either" in self.names and how not in (How.CITED, How.CHOSEN)):
            self.acts.append(Mention(literals, changes=False))
            self.verdict, self.supposes = None, True
            return
        if how in (How.FORCED, How.DERIVED):
            if how is How.FORCED or not self.verdict:
                self.verdict = None
            is_conditional = self.shape.startswith(
                (" if", " when", " unless", ", unless"), word.end
            )
            if (
                self.hedged
                or self.recalls
                or is_conditional
                or len(set(map(abs, literals))) < len(literals)
            ):
                # It is not being drawn from the clause under discussion, here and now.
                self.acts.append(_ELSEWHERE)
        elif how is How.CITED and self.verb is None:
            self.link = Link.REASON
        self.chose = self.chose or how in (How.CHOSEN, How.STATED)
        self.given += literals
        self.acts.append(Give(literals, how))

    def _assign(self, word: Word) -> None:
        first, second = self.pieces[word.piece : word.piece + 2]
        (literal,), (value,) = first.literals + second.literals, first.values + second.values
        if self.how is not How.CITED:
            self.how = How.CHOSEN
        self._give((literal if value else -literal,), word)

    def _negate(self, word: Word) -> None:
        first, second = self.pieces[word.piece : word.piece + 2]
        self._give(first.literals, word)
        if len(first.literals) != 1 or len(second.literals) != 1:
            return
        (given,), (concluded,) = first.literals, second.literals
        if abs(given) == abs(concluded) and (first.text[0] == "¬") != (second.text[0] == "¬"):
            if not self.asks and not self.names & {"conflict", "trouble", "either"}:
                self.acts.append(Negate(given, concluded))
                self.read_to = word.end + 1
        elif self.shape[word.start : word.end] != "A, ":
            self.how = How.STATED if "→" in self.shape[word.start : word.end] else How.DERIVED

    # Words that say how the next value is come by

    def _choose(self, word: Word) -> None:
        # "Since we set x1 = true" cites it.
        if self.how is not How.CITED or self._lead(word).endswith(
            (", ", "'s ", "by ", "can ", ", we ")
        ):
            self.how = How.CHOSEN

    def _change(self, word: Word) -> None:
        self.how = How.CHOSEN
        if not self.pieces:
            self.acts.append(Signal.RETREAT)

    def _suppose(self, word: Word) -> None:
        self.supposes, self.how = True, How.CHOSEN
        if not any(letter in self.shape[word.end : word.end + 30] for letter in "AM"):
            self.hedged = True

    def _recall(self, word: Word) -> None:
        self.recalls = True

    def _because(self, word: Word) -> None:
        self.how = How.CITED

    def _beside(self, word: Word) -> None:
        self.how = How.STATED
        if self.shape[word.start : word.end] in ("but", "however"):
            # What came before may be about to be taken back.
            self.verdict, self.link = None, Link.BESIDE

    def _force(self, word: Word) -> None:
        self.how = How.FORCED
        if self.verb is None and self.verdict is False:
            self.verdict = None

    def _derive(self, word: Word) -> None:
        self.how = How.DERIVED

    def _stop(self, word: Word) -> None:
        self.hedged = self.asks
        if self.how is not How.DERIVED and self.given:
            self.how = How.STATED

    def _plan(self, word: Word) -> None:
        self.hedged = True

    def _skip(self, word: Word) -> None:
        pass

    _either = _becomes = _skip

    # Signals

    def _doubt(self, signal: Signal) -> None:
        self.understood = False
        self.acts.append(signal)

    def _solved(self, word: Word) -> None:
        self._conclude()
        rest = self.shape[word.end : word.end + 80]
        # With its values still to come, it is no claim about those in force.
        is_plain = not (
            self.hedged or self.supposes or self.shape[-1] == ":" or "following" in rest
        )
        if (
            is_plain
            and not self.names & {"suppose", "force", "trouble", "conflict"}
            and not _DENIES.search(self.shape, max(0, word.start - 120), word.start)
        ):
            for later in self.words:
                if later.start >= word.end and later.name in ("piece", "negate"):
                    self._piece(later)
            self.read_to = len(self.shape)
            self.acts.append(Signal.SOLVED)
        self.acts.append(_ELSEWHERE)

    def _is_asserted(self, word: Word) -> bool:
        in_doubt = self.hedged or self.supposes or self.names & {"suppose", "either"}
        return not in_doubt and "not " not in self._lead(word)

    def _conflict(self, word: Word) -> None:
        self._conclude()
        if not self._is_asserted(word):
            self.acts.append(Signal.TROUBLE)
        else:
            self.acts.append(
                Signal.DEAD_END
                if self.is_long or _IS_DEEPER.search(self.shape)
                else Signal.CONFLICT
            )

    def _unsatisfiable(self, word: Word) -> None:
        self._conclude()
        is_verdict = (
            self._is_asserted(word) and not self.pieces and "satisfiable" not in self.shape.split()
        )
        self.acts.append(Signal.UNSATISFIABLE if is_verdict else Signal.TROUBLE)

    def _no_units(self, word: Word) -> None:
        if self._is_asserted(word) and not self.has_subject:
            self.acts.append(Signal.NO_UNITS)

    def _trouble(self, word: Word) -> None:
        self._conclude()
        self.acts.append(Signal.TROUBLE)

    def _retreat(self, word: Word) -> None:
        self._conclude()
        self.how = How.CHOSEN
        self.acts.append(Signal.RETREAT)

    def _reset(self, word: Word) -> None:
        if not self.has_subject:
            self._doubt(Signal.RESET)

    def _resolves(self, word: Word) -> None:
        self.acts.append(Signal.RESOLVES)
