"""The wording that makes a statement a verdict, or keeps it from being one.

`before` is a sentence up to its key word, and `after` the rest of it.
"""

from satdyn.tasks.sat.text.patterns import Lazy
from satdyn.tasks.sat.text.symbols import BOX

# Every verdict holds one of these: the word itself, or the heart of another way to say it.
KEY = Lazy(
    r"sat(?:isfiable|isfiability|isfy|isfies|isfying)?\b|solution|assignment|models?\b|way to|"
    r"be (?:true|(?:\w+ly )?satisfied)|satisfied (?:by|with|when)|"
    r"contradict(?:ion|ory)\b|consistent\b|solvable|feasible|impossible|none\b"
)

_WORD = r"(?:un)?sat(?:isfiable)?"
_WHOLE = (
    r"(?:formula|cnf|instance|problem|expression|system|conjunction|[φϕf]|phi|"
    r"(?:the|these|given|of) (?:clauses|constraints|statements)|(?:the|this|entire|clause) set\b)"
)
_ADVERBS = r"(?:(?:[a-z]+ly|indeed|therefore|thus|hence|also|still|now|in fact|then|[,:]) ?){0,4}"
_COPULA = (
    rf"(?:\b(?:is|are|was|be|being|remains?|proves?|proven|proved|becomes)|'s)[ ,:]*{_ADVERBS}"
    r"(?:(?:found|shown|proven|proved|determined|confirmed|deemed|declared) (?:to be |as )?)?"
    r"(?:an? )?"
)
_MARKS = r"[^a-z0-9]*+\Z"

# How `before` ends, from the firmest form to the loosest.
LABEL = Lazy(
    r"(?:\b(?:answers?|result|verdict|conclusion|status|output|satisfiability|decision|claim|"
    rf"response|correction|final|{_WORD}\)?(?=[:?]))(?: is| should be| must be)?[ ,]*{_ADVERBS}|"
    rf"\b(?:i meant|make that|my answer to|edit:|update:)|{BOX}){_MARKS}"
)
BARE = Lazy(rf"[^a-z0-9]*+(?:(?:\d+|[a-z])[.)]|s )?{_MARKS}")
OF_THE_FORMULA = Lazy(
    rf"\b{_WHOLE}(?: [^,;]{{0,40}}?)??(?: ?{_COPULA}| ?[:=] ?| as | ){_MARKS}"
    rf"|\A[^a-z]*+(?:so|therefore|thus|hence|actually|overall),? (?:it ?{_COPULA})?\Z"
)
OF_SOMETHING = Lazy(
    rf"(?:{_COPULA}|\b(?:so|therefore|thus|hence|conclude|declare|answer|we return|returns|say|it|"
    rf"with|actually|which means)\b|[→:,;(=—|-]|= ?(?:true|false|[tf01]) ){_MARKS}"
)
NOT = Lazy(r"(?:(?:can)?not|never|non|n't)( be)?[ -]?\Z")

# Around the word itself.
YES_OR_NO = Lazy(
    r"\)?(?: ?[:=|?—-]\s{0,4}|\? ?(?:\s{0,4}(?:final |the )?answer(?::| is) ))"
    r"(?:(yes|true)|no|false)(?= ?(?:[\n,.;!()|—-]|$))"
)
_OR = r"\)?,? ?(?:or|/|\||vs\.?|versus|and) ?(?:final answer: )?"
_EITHER_WORD = rf"(?:{_WORD}|(?:an? )?contradict(?:ion|ory))"
ONE_OF_TWO_BEFORE = Lazy(rf"{_EITHER_WORD}{_OR}\Z")
ONE_OF_TWO_AFTER = Lazy(rf"{_OR}{_EITHER_WORD}\b|,? or not\b")
_ITEM = r"^ ?(?:[-•]|\(?[a-d\d][.)]) "
MENU = Lazy(rf"{_ITEM}(?:sat(?:isfiable)? ?\n{_ITEM}un|unsat(?:isfiable)? ?\n{_ITEM})sat\w* ?$")
AS_NAME = Lazy(
    r"(?:satisfiability (?:problem )?\(|known as |called |[23k]-|max-|check-|sat = |[a-z0-9])\Z"
)
# "A SAT instance" names the kind of problem, but "an UNSAT instance" is a verdict.
AS_NOUN = Lazy(
    r"\)?[ -](?:(?<!unsat )(?<!able )(?:problem|instance)|solv|check|test|search|case|branch|"
    r"clause|core|proof|means|stands|example|assignment|solution|claim|answer|verdict|is\b|was\b|"
    r"would|requires|so far|= (?:un)?sat|(?:problem|instance)s)"
)
PROVES = Lazy(
    r"(?:(?:\A\W*that|\bthis|\bwhich) (?:proves|establishes|confirms|shows)|, proving|, confirming)"
    r" (?:the |its )?\Z"
)
AS_HEADING = Lazy(r": ?(?!x[\d ]|[¬(\[v]|assign|model|solution|$)[a-z]")

# Words that are a verdict as the answer, and are otherwise said of a branch all the time.
OTHER_WORD = Lazy(
    r"\b(?P<denied>no |not (?:an? )?|non-?)?(?:(?P<sat>consistent|solvable|feasible)|"
    r"contradiction|contradictory|inconsistent|unsolvable|infeasible|impossible|(?P<none>none))\Z"
)
THE_ANSWER = Lazy(
    rf"(?:\b(?:answer|verdict|final (?:result|conclusion))"
    rf"(?: is)?[ ,]*{_ADVERBS}(?:an? )?|{BOX}){_MARKS}"
)
IS_THE_WHOLE = Lazy(
    rf"\b(?:{_WHOLE}|set of \w+ (?:clauses|statements))"
    rf"(?: itself| as a whole)? ?"
    rf"(?:{_COPULA}|(?:forms?|contains?|represents?|constitutes?) an? ){_MARKS}"
)
ASKS_OF_THE_WHOLE = Lazy(rf"\W*+(?:is (?:the|this) (?:{_WHOLE}|set) (?:an? )?)?")
DENIAL = Lazy(r"(?:\b(?:no|not|never|without|avoid\w*|any|for|by|of)|n't)\b")
WORD_OR_NUMBER = Lazy(r"[a-z\d]")
# {"solution": null}
NULL_SOLUTION = Lazy(r"solution: (?:null|none)(?=\)|$)")

# The other ways to say it.
_SOLUTION = (
    r"(?:(?:such|valid|possible|satisfying|consistent|truth|boolean|single|variable|complete) )*"
    r"(?:assignments?|solutions?|models?|combinations?|valuations?|way)"
)
NO_SOLUTION = Lazy(
    rf"(?:\b(?:no|none of the(?: \S+)?)|(?:not|n't) (?:exist|have|admit) an?y?) {_SOLUTION}"
    r"(?:(?<=solution)|(?<=solutions)|(?<=model)|(?<=models)|(?<=satisfying assignment)s?|"
    r"(?:[^,;:]|, (?=x\d|\.|and x)){0,60}? "
    r"(?:exists?|works?|satisf\w+|makes? (?:all|every|the formula)))\b"
    rf"|\b(?:{_WHOLE}|all clauses|so it|no, it) (?:cannot|can't|can never|can not) (?:all )?be "
    r"(?:true|(?:\w+ly )?satisfied)"
    r"|\b(?:impossible to|not possible to) (?:\w+ly )?satisfy (?:all|every|the formula)"
    r"|\ba (?:satisfying assignment|solution) (?:does not|doesn't|cannot) exist"
    r"|\bevery (?:\w+ )?assignment (?:falsifies|violates|fails|leads to (?:a con|at least one))"
)
A_SOLUTION = Lazy(
    r"\b(?:(?:is|exists|found|have|has|here's) (?:a|one) satisfying (?:truth )?assignment|"
    rf"(?:is|exists) an? {_SOLUTION} (?:that|which) makes "
    r"(?:the formula|every clause|all clauses) true|"
    r"satisfying assignment(?: exists| is\b| found|:)(?!:?\s*(?:no|n/a|impossible))|"
    r"satisfies (?:all (?!these|those|such|other)(?:\w+ ){0,3}clauses|every clause|"
    r"the (?:\w+ )?formula)(?! (?:containing|involving|where|with [x¬]|that|in which|except|but))|"
    rf"(?:{_WHOLE}|all clauses(?= can)) (?:can be satisfied|is satisfied (?:by|with|when)))"
)
IS_THERE_ONE = Lazy(rf"(?:is there|does there exist) an? {_SOLUTION}[^?\n]{{0,60}}(?=\?)")
NOT_FOUND_YET = Lazy(
    r"(?:\b(?:no|not|none|neither|nor|never|nothing|cannot|need|goal|task|"
    r"(?<!i )(?<!we )find(?:ing)?|(?:look|search)\w* for)|n't)\b"
)

# What a sentence does with a verdict, other than assert it.
LAST_INFERENCE = Lazy(
    r"(?s:.*)(?:\b(?:(?<!if )so|therefore|thus|hence|but|however|(?=final answer))\b(?! far)|;|"
    rf"sat(?:isfiable)?{_OR}{_WORD}\)?[:?]|"
    r"\bwhether [^,]{1,60} or [^,]{1,30},|\b(?:contrary to|unlike|despite|as you)\b[^,]*,)"
)
# A reason or concession that comes first leaves the main clause asserted.
PREAMBLE = Lazy(r"\A\W*+(?:although|though|after|having|since|because)\b[^,]*+, (?=the |it|we )")
UNREAL = Lazy(
    r"\A\W*+(?:were|should)\b|"
    r"\b(?:(?<!even )if|whether|suppos\w+|assum\w+|unless|until|once(?= all| every| we| an?\b)|"
    r"might|may|could(?! ?n)|(?<!no )(?<!without )(?<!without a )doubt|want to know|"
    r"unclear|(?<!answer )would(?! say| appear| seem)|(?<![a-z] )had|when(?= \Z)|perhaps|maybe|"
    r"possibly|otherwise|in case|hypothes\w+|suspect|guess|hope|expect|wonder|"
    r"(?:(?<!enough )(?<!suffices )to|will|'ll|let's|let me|let us) (?:\w+ )?(?:prove|show|check|"
    r"verify|determine|decide|see|test|find|confirm|conclude|claim|establish|look|search|try)(?!,)|"
    r"must (?:prove|show|check|verify|determine|decide)|for (?:\w+ ){1,6}to be)\b"
)
INSTRUCTED = Lazy(
    r"\b(?:(?<!as you )asked|asks?|instruct\w+|told|format|template|example:|says|"
    r"said:? final answer|(?:user|prompt|question) (?:said|claims|wrote)|"
    r"(?:end|finish|respond|reply|answer|start) (?:\w+ ){0,3}with)\b|"
    r"(?:\A\W*|, |\b(?:please|then|(?<!have )to|should|and|or) )"
    r"(?:write|print|state|say|output|report) (?!is\b|.*\bbut\b)|"
    r"\A\W*(?:if|otherwise)\b[^,;]*, (?:then )?(?:the|my) final answer"
)
DISOWNED = Lazy(
    r"\b(?:thought|said|claimed|believed|looked|seemed|appeared|at first|initially|"
    r"(?:earlier|previous|prior|initial|first|original) (?:answer|claim|attempt|conclusion|"
    r"response|verdict|guess))\b(?![^,]*\b(?:wrong|incorrect|mistake))|"
    r"(?:\b(?:not|cannot|unable|no|never|nothing|fail\w*|wrong|early)|n't)\b[^,:]{0,30}\b(?:conclude|"
    r"say|call|means?|imply|implies|prove[dns]?|proof|show[ns]?|claim|think|believe|sure|certain|"
    r"clear|determine|tell|know|make it|make the formula|yet|evidence|guarantee|"
    r"case that|true that)\b[^,:]*\Z|"
    r"(?:\b(?:not|neither|nor)|n't) \w+ly \Z|\b(?:a|an|any) (?:\S+ )?formula is \Z"
)
HEDGED = Lazy(r"\b(?:likely|probably|seems?|appears?|looks?|still)\b")
CONDITION = Lazy(r",? \(?(only )?(?:if|iff|unless|provided|assuming|when|whenever|as long as)\b")

# Whether it is about the whole formula.
VALUE = Lazy(r"x\d+ ?(?:=|:|is|to|being|set to)? ?(?:true|false|[tf01])\b")
PART = Lazy(
    r"\b(?:branch|case|path|sub-?\w*(?:formula|problem|tree|set|case)|choice|attempt|assumption|"
    r"clause(?! set)|c\d+|clauses c?\d|(?:remaining|reduced|simplified|resulting|residual|other|"
    r"first|last) (?:\w+ )?(?:formula|clauses|problem|cnf)|rest|(?:this|that|current|partial) "
    r"(?:assignment|combination|setting|value)|here)\b|∨|x\d or "
)
ALTERED = Lazy(
    r"\b(?:without (?:c\d|clause|the \w+ clause)|remov\w+|dropp\w+|ignor\w+|adding|"
    r"(?:any|every|each) (?:\w+ )?subset)"
)
LAST_SUBJECT = Lazy(r"(?s:.*)(?:,| and (?=the |it )| (?=the formula ))|")
UNDER_BEFORE = Lazy(
    r"\b(?:with|under|for|in|on|when|given|setting|choosing|taking|assuming|case|branch)\b[^,]{0,20}"
    r"(?:x\d|\b(?:branch|case|assumption|choice|assignment)\b)|"
    r"x\d+ ?= ?\w+ (?:makes|leaves|renders)"
)
UNDER_AFTER = Lazy(
    r"[ ,(]*(?:(?:is |was |can be )?(?:found|exists?|possible) )?(?:here|there|yet|so far|"
    r"(?:with|under|for|in|on|along|given|from|using|that has|has) (?!any|all|every|both|either|"
    r"the (?:given )?formula|th\w+ (?:\S+ )?(?:formula|problem|instance|cnf|clauses))"
    r"[^,;]{0,30}?(?:x\d|\b(?:this|that|these|those|branch|case|current)\b))"
)
EXHAUSTIVE = Lazy(
    r"\b(?:both|all|every|either|neither|any|regardless|no matter|exhaust\w+|no other|"
    r"each (?:branch|case|path)|whether|empty clause)\b|"
    r"\b(x\d+) = true\b.{1,60} and \1 = false"
)

# What the following sentences do with it.
SEARCH_GOES_ON = Lazy(
    r"\b(?:backtrack|try|trying|next|instead|continue|(?:case|branch|step) x?\d|other branch)\b"
)
BACKTRACKS = Lazy(r"\W{0,6}(?:[a-z']{1,5} ){0,3}backtrack\b")
DOUBT = Lazy(
    r"\b(?:wait|actually|however|but|mistake|error|wrong|incorrect|correction|oops|sorry|"
    r"re-?check\w*|reconsider\w*|second thought|in fact|after all|fails?|violat\w+|hmm|"
    r"update|reflection|closer|redo)\b"
)
RESTATED = Lazy(
    r"\b(?<!that )(?:it is|it's|so|thus|hence|therefore),? (?:un|not )?sat(?:isfiable)?\Z"
)
CORRECTS = Lazy(r"\b(?:wait|actually|mistake|correction|oops|sorry|i was wrong|after all)\b")
ENDS_IN_YES_OR_NO = Lazy(rf"(?:^|answer(?: is)?|{BOX})\W*(?:yes|no|true|false|[01])\W*\Z")
# In the answer as written. Prompts that ask for a dictionary take an empty one for UNSAT.
ENDS_EMPTY = Lazy(r"(?:^|[:=]) ?\{ ?\}[\s`*.]*+\Z")
WITHDRAWN = Lazy(
    r"(?:wait|no|hmm|actually|oops|sorry|but)\W{1,3}(?:i was wrong[.,!]|"
    r"(?:that|this)(?: is|'s| was) (?:wrong|incorrect|not (?:right|correct)))|"
    r"scratch that|i retract|take that back|(?:is not|isn't|'s not) unsat|"
    r"(?:cannot|can't|unable to) (?:determine|decide|tell)(?:\.| (?:if|whether) (?:it|the formula))"
)
