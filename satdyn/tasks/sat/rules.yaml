# Sentence roles for SAT traces. The first rule that fits a sentence gives its role.
# docs/roles.md defines the roles and explains this format. To change the rules, copy this file
# and name the copy with tagger=FILE.
task: sat

# The rules read a sentence in lower case, with a capital for each piece, whatever its notation:
#   L  ¬x3             A  x3 = true            C  (x1 ∨ ¬x2)        N  clause 3
#   T  true, ✓         W  ¬x3 is false         U  (¬x2)             I  3. (of a list)
#   F  false, ✗        M  x3 must be true      E  (false ∨ ¬x2)     S  (true, false)
#                      O  x3 can be true       Z  (false ∨ false)
reads: outline

roles: [planning, assignment, clause_check, contradiction_search, verification, backtracking,
        sat_commitment, unsat_proof, finalization, other]
final: finalization
default: other

# The six roles of The Tell-Tale Trace.
view:
  clause_check: verification
  contradiction_search: verification
  sat_commitment: finalization
  unsat_proof: finalization

# Contexts: start (before any work), listing (of the clauses), work, refuted (a contradiction was
# just named), drawing (a value is about to be drawn from a clause), answer, code.
begins:
  planning: start
  clause_check: work
  verification: work
  assignment: work
  contradiction_search: work
  backtracking: work
  sat_commitment: work
  finalization: answer
# An answer lasts through a check of it, until the search is taken up again.
outlasts:
  work: planning
  refuted: planning
  answer: [planning, clause_check, verification]

# Bullets, heading marks, and the numbers or letters of items and steps.
skip: '(?:[-—#>•·+|¶→ \U0001f300-\U0001faff]|T (?=[a-z]))*(?:(?:I|step \d[\d.]*[a-z]? ?[:.)—-]?|\d[\d.]*[.):]|\(?[a-z]\d*[.):]) (?:- )?)?'

patterns:
  piece: '[LAWMOCUEZSN]'
  clause: '[CUEZN]'
  so: '\b(?:so|therefore|thus|hence|consequently)\b,?'
  # Words that open a sentence and say nothing of its role.
  opening: '^(?:(?:so|now|next|then|first|finally|but|and|also|thus|therefore|hence|okay|ok|alright|well|yes|again|similarly|however|anyway|hmm|actually|wait),? )*'
  intends: "\\b(?:let(?:'s| me| us)|(?:i|we)(?:'ll| will| need to| should| can| could| must| have to| want| might| am going|'m going| also need))\\b"
  values: '\W*(?:[ASO]|L ?[=:→|]|L(?:,? L)+\W*$|L(?:, L)* (?:is|are|can)\b|(?:v )?-?\d+(?:,? -?\d+){2}|[TF](?:[ ,|]+[TF])*\W*$|[01]{3})'
  verdict: '(?:un|not )?sat(?:isfiable)?\b'
  whole: '\b(?:formula|problem|instance|cnf|expression|system|(?:clause|given|entire|original) set|set(?: of (?:\w+ )?\w+)?|(?:the|these|given|original) (?:clauses|statements|constraints|conditions)|φ)'
  is: "(?: as a whole| itself| given| provided| above| in cnf| together)?(?:'s| is| are| must be| has to be| is found to be| turns out to be| is proven(?: to be)?| forms?):? (?:(?:indeed|therefore|thus|actually|really|definitely|clearly|in fact|also|hence|jointly|logically) )*▣? ?"
  states_verdict:
    - '(?:{whole}|\b(?:it|answer|verdict|result|conclusion)){is}{verdict}'
    - '(?:{whole}|\b(?:answer|verdict|conclusion)){is}(?:(?:not )?(?:a )?contradict|inconsistent)'
    - "\\b(?:formula|instance) (?:can(?:not|'t| never)? be satisfied|has no (?:satisfying assignment|solution|model)|has a (?:satisfying assignment|solution))"
    - '\b(?:conclude:?|(?:i|ll|will) (?:answer|go with)|(?:this|that|which) makes the formula|(?:making|rendering) the (?:\w+ ){0,2}(?:formula|set|system)) {verdict}'
  condition:
    - '\b(?:if|whether|unless|until|otherwise|suppos\w+|assum\w+|in case|either (?:un)?sat\w*)\b'
    - '\b(?:to|or|must|should|will|ll|me|us|s) (?:prove|show|determine|decide|check|verify|see)\b'
  hedge:
    - '\b(?:maybe|perhaps|might|may|could|possibly|probably|likely|seems?|appears?|looks? like)\b'
    - '\b(?:think|thought|suspect|believe|guess|suggest\w*|hope\w*|(?<!am )(?<!m )(?:sure|confident)|doubt)\b'
  # The claim is about one branch.
  local:
    - '\b(?:in|under|on|for|along|with|given) (?:this|that|these|those|the current) (?:\w+ )?(?:branch|case|subcase|path|choice|assumption|decision)'
    - '\b(?:remaining|reduced|simplified|resulting|residual|current|sub-?) ?(?:formula|problem|instance|clauses|set)'
    - '\b(?:(?:un|not )sat\w*|contradictory|inconsistent|no solution|cannot be satisfied) (?:with|under|when|for|given|here|in case|if)\b(?! (?:all|any|every|both|\d|no ))'
    - '{opening}(?:with|under|when|for|given|if|case \w+:?) (?:A|this|these)[^.;]*\b(?:(?:un|not )sat|contradictory|inconsistent)'
  # A question, a choice between the verdicts, or somebody else's words.
  not_asserted:
    - '\?|\bor$|{verdict},? (?:only|iff?|when|unless|provided|as long as|assuming|i think|maybe)\b|\bso far\b'
    - '\b(?:claim|hypothesis|possibility|idea|assumption|chance) that\b'
    - '(?:{verdict}|contradiction)\)?(?: \(\w+\))? ?(?:or|/) ?(?:it is |a |final answer: )?(?:{verdict}|not\b|contradiction)(?!:? (?:un)?sat)'
    - "(?:\\bnot|n't|\\bcannot)(?: yet| necessarily)? (?:mean|imply|prove|show|say|conclude|follow)"
    - '\b(?:earlier|previous\w*|prior) (?:\w+ )?(?:claim|said|answer|attempt|response)'
    - '\b(?:user|question|task|prompt|problem|instructions?) (?:\w+ )?(?:says|asks|wants|states|mentions)|\bformat\b'
  report: '(?:answer|result|output|conclusion|verdict|status)s?'
  solution: '(?:(?:satisfying|satisfiable|valid|final) (?:\w+ )?assignments?|solutions?)'
  every: '\b(?:all|every|each|both|either|any)'
  option: '(?:branch|case|subcase|value|assignment|possibilit|option|path|choice|combination|attempt|assumption|scenario|way|setting|row)\w*'
  fails: '(?:conflict|contradict|fail|dead.end|stuck|unsat|violat|impossible|falsif|exhaust|ruled out|empty clause|closed|excluded|eliminated)'
  no_proof:
    - '^(?:if|check|to |let)|\?|branches and conflicts|\bno other'
    - '\b(?:no|without(?: a| any)?) (?:conflict|contradiction|violat)'
    - '\bno (?:\w+ )?(?:solution|assignment)[\w ]{0,10} (?:with|where|when) A'
  holds: '(?<!not )(?<!t be )\b(?:satisfied|holds?|T|met|ok|okay|fine|good|pass|checks? out|works?)\b'
  chooses: '\b(?:set|setting|assign|assigning|assigned|choose|choosing|chose|pick|try|trying|take|assume|assuming|suppose|decide|decision|branch|branching|(?:sub-?)?case|let|consider|start|starting|propagate|propagating|apply|applying|substitute|substituting|attempt|option|guess)\b'
  leads_to:
    - '→ ?'
    - '\b(?:so|thus|hence|therefore|gives?|giving|gets?|becomes?|yields?|leaves(?: only)?|means|meaning|impl\w+|then|deriv\w+|deduce|infer|conclude|to),? (?:us |that |we have |we get |variable )?'

# What a trace has where these rules can read it. One that lacks it is counted as untagged.
expects:
  - what: English words
    match: '\b(?:the|is|are|be|to|of|with|we|it|this|that|let|from|for|by|if|then|since|must|now|set|try|satisf(?:ied|ies|y)|becomes|conflicts|branch(?:es|ing)?|step|check(?:ing)?)\b'
    # Three words, or a script without spaces.
    due: '^(?>.*?[^\W\dA-Z]{2,}+){3}|[^\W\x00-\x7f]{2}'
    share: 0.35
  - what: variables or clauses in a known notation
    match: '[AWMOCUEZ]'
    # It speaks of a value or a clause, and not of all of them in general.
    due: '^(?=.*(?:[∨¬]|(?:=| is| to) [TF]\b(?! or)|satisfied|contradicts|violated|forces|must be))(?!.*\b(?:each|every|all|any|a clause|a variable|least one)\b)'
    share: 0.25

rules:
  # ---- code, counts, and lines with no content
  - {role: other, within: code, match: '^```', then: start}
  - {role: other, within: code}
  - {role: other, words: '`', match: '^```(?:py|c\b|cpp|java|js\b|bash|sh\b|rust|pseudo)', then: code}
  - {role: finalization, within: answer, after: finalization, words: '`', match: '^```\w*$'}
  - {role: other, match: '^\W*+\d{0,4}+\W*+$', unless: '▣'}
  - role: other
    words: branches conflicts decisions backtracks count* points
    match:
      - '^(?:the |total |estimated |approximate )*(?:number|no\.|count|#) (?:of )?(?:branch|conflict|decision|backtrack)'
      - '^(?:total )?(?:branches|conflicts|decisions|backtracks|decision points|(?:branch|conflict) count)(?: \w+ed| made| found)?(?: \([^)]*\))? ?(?:[:=]|$)'
      - '^\d+ (?:branches|conflicts|decisions)|^count(?:ing)? (?:the )?(?:branches|conflicts)'
    unless: '{verdict}'

  # ---- a copy of the clauses, with no work on them
  - role: other
    within: listing
    match: '^\(?(?:N:? |(?:clause|fact|variable):? |equivalent to:? )?(?:[LAWU]|if L,? then L|L → L)(?: \([^)]*\))?(?:,? or)?\W*$'
  - {role: other, within: start, match: '^(?:N:? )?[CU](?:\W+[CU])*\W*$', then: listing}
  - role: other
    words: C U
    match: '^\W*(?:(?:(?:from )?N|clause|original|equivalent to)(?: is)?\W* )?[CU](?:(?:\W|and|N)+[CU])*(?: \((?:N|from [^AW)]*)\))?\W*(?:and)?$'
    unless: '→|='

  - {role: other, words: [C, →], match: '^C → \(L → L\)'}
  - {role: planning, words: [next first, N], match: '^(?:next|first),? N:? C\W*$'}
  - {role: other, words: following, match: '\bone of the following\b', then: listing}
  - {role: other, words: variable, match: '^variable L(?: U)?:$'}

  # ---- finalization: the overall result, asserted outright, and the block that reports it
  - role: finalization
    within: answer
    after: [finalization, other, planning]
    match: '^(?:{so} |like )?(?:(?:i|we) (?:should|will|can) (?:write|output):? )?{values}'
    unless: '{clause}|\b(?:conflict|contradict|forc|branch|decision|but)'
  - role: finalization
    words: sat unsat satisfiable unsatisfiable
    match:
      - '^\W*+(?:{so} |s )?(?:(?:the |my )?(?:final |overall |formula )?(?:{report}|satisfiability|formula) ?[:=—-] ?)?\W*+{verdict}(?![ -](?:solv|problem|instance|formula|clause|means|branch|case|core|assignment))'
      - '^{verdict} ?(?:or|/) ?{verdict}: {verdict}\W*$'
    unless: ['{not_asserted}', '{local}', '\bif\b']
  - {role: finalization, words: contradiction, match: '^(?:(?:the )?(?:final )?answer\W+|▣ ?)contradiction\W*$'}
  # Straight after a false clause the bare word is about that clause, unless it was just said.
  - {role: finalization, after: [other, unsat_proof], words: contradiction, match: '^contradiction$'}
  - {role: finalization, within: [start, refuted], words: contradiction, match: '^contradiction$'}
  - {role: finalization, within: answer, words: contradiction, match: '^contradiction\W*$'}
  - role: finalization
    words: [sat unsat satisfiable unsatisfiable formula instance contradict* inconsistent, so therefore thus hence consequently]
    match: '{so} (?:the |this |our |that |given |whole |entire |original |\d-|final |we |i |can |conclude )*{states_verdict}'
    unless: ['{not_asserted}', '{local}', '(?:clause\b|{clause})[^,]* it{is}{verdict}']
  - role: finalization
    words: sat unsat satisfiable unsatisfiable formula instance contradict* inconsistent
    match: '{states_verdict}'
    unless:
      - '{not_asserted}|{local}|^(?:an?|when|once) '
      - '(?:{condition}|{hedge}|\b(?:would|or|need to|then say)\b).*{states_verdict}'
      - '(?:satisfied|solution|assignment) (?:if|when|unless)\b.{0,20}$|(?:clause\b|{clause}|branch\b|case\b).* it{is}{verdict}'
  - role: finalization
    words: answer* result* output* conclusion* verdict* final present ▣
    match:
      - '^(?:the )?(?:final |overall |output (?:the )?)?{report}(?: summary| and \w+| \([^)]*\))?\W*$'
      - '{opening}(?:the |my |our )?final {report}(?: is)? ?[:▣]|\banswer(?: is| should be|:)\W+(?:[AS▣]|[01]{3})|^▣'
      - '{opening}(?:the |our )?final (?:\w+ )?(?:assignment|solution|value)s?(?: of (?:the )?variables)?(?: found| is| are| \([^)]*\))*(?::|$| [AS])'
      - '^present(?:ing)? the (?:final )?(?:solution|answer)'
    unless: ['{not_asserted}', '{condition}', '\b(?:conflict|forc)']
  - role: finalization
    words: solution* assignment*
    match:
      - "{opening}(?:here(?:'s| is) )?(?:the|our) (?:only |unique |final )?{solution}(?: (?:to|for) the [^:]{0,30}?)?(?: found)? (?:is|are)(?::|:? \\W*[AS]| as follows)"
      - '^\W*(?:satisfying assignment|solution): \W*[AS]|\b(?:to answer|in the (?:answer|response)),? it should be'
      - '\b(?:arrived? at|get|obtain) the following (?:final )?solution:'
    unless: ['{not_asserted}', '{condition}']
  - {role: finalization, after: [sat_commitment, unsat_proof, verification], words: solution satisfying, match: '^(?:solution|satisfying assignment)\W*$'}
  - role: finalization
    within: answer
    words: assignment* solution* value* literal* model witness variable*
    match: "{opening}(?:(?:here is|here's|with|using|the|an?|one|this|final|possible|such|valid|satisf\\w+|complete|full|example|following|truth|variables?|literals?) )*(?:assignment|solution|value|literal|model|witness|variable)s?\\b[^:]{0,70}(?::|$| is | are | = )"
    unless: '\b(?:check|verif|step|process|conflict|format)|{clause}'
  - role: finalization
    within: answer
    words: all every no
    match: ['\bno (?:\w+ ){0,3}(?:assignment|solution)', '{every} .*{fails}', 'satisf\w+ (?:all|every)', '\b(?:all|every) (?:\w+ ){0,2}clauses? .{0,20}{holds}']
    unless: ['{condition}', '\b(?:wait|but|check|verify)|\?']

  # ---- the task restated, and a method described: they name conflicts and checks, but hold none
  - role: other
    words: task goal determine see
    match:
      - '^(?:the|our|my) (?:task|goal) (?:\w+ ){0,3}(?:is|be) to (?:determine|decide|find|assign)'
      - '\bneed to determine (?:if|whether) .*(?:satisfiable|simultaneously satisfied)|\bsee\b.*\b(?:cnf|conjunctive)'
    unless: '[AM]'
  - role: other
    within: [start, listing]
    words: task goal problem question user given asked need have want
    match:
      - "\\b(?:task|goal|problem|question|user) (?:\\w+ ){0,4}(?:is|asks|wants|presents|requires|consists|involves|says)\\b|\\bwe(?: are|'re) (?:given|asked)"
      - '\b(?:need|have|asked|want) to (?:determine|decide|figure out|check (?:if|whether)|find (?:an?|out)|assign (?:boolean|truth))'
    unless: "[AM]|:$|\\b(?:will|ll|let)\\b"
  - role: planning
    words: process iterativ* ensuring if might algorithm each continu* handling
    match:
      - '\b(?:continu\w+|repeat\w*) (?:this|the) (?:process|way)|\bprocess involves|\biterative|^for each\b|^handling\b'
      - "{intends}.*\\bensuring\\b|\\bif (?:we (?:encounter|hit|reach|get|run into|find) )?an? (?:conflict|contradiction)|^backtracking algorithm"
    unless: '[AWMCUEZSN]|^after\b|\b(?:i|we) (?:find|found|arrive)\b(?! an? con)|\bverif'
  - role: planning
    words: dpll cdcl algorithm approach strategy procedure method technique* heuristic* propagation resolution track* solver
    match: "{intends}|\\b(?:use|apply|to solve|try|start|begin|involves|is to)\\b"
    unless: '{piece}|^after\b|\b(?:i|we) found\b|\b(?:different|another)\b|^here'
  - role: planning
    words: if when whenever once until repeat otherwise whether on upon
    match:
      - '^(?:[a-z ]{1,25}: )?(?:if|when|whenever|once|repeat|continue|otherwise)\b'
      - '\b(?:when|if|where|as) (?:necessary|needed|possible|applicable|(?:a )?conflicts?)|^backtrack\w* (?:up)?on conflict'
      - '\b(?:determine|decide|find out|figure out|check|see|know) (?:if|whether) .*{verdict}'
    unless: '{piece}|\b[TF]\b'
  - {role: planning, words: [backtrack, if when], match: '(?:\band|ll|will) backtrack (?:if|when)\b'}
  - role: planning
    words: [to, find show prove determine derive minimize avoid]
    match: '^to (?:find|show|prove|determine)\b|\b(?:needs?|have|want|try|is|attempt) to (?:find|show|prove|derive)\b|\bto (?:minimize|avoid) conflicts'
    unless: '[AM]|\b(?:different|another)\b'

  # ---- backtracking
  - role: backtracking
    words: backtrack* backjump* undo* revert* retract* reconsider* rethink* flip* unassign revis* oops adjust* reassign*
    match:
      - '\bback(?:track|jump)(?:s|ed)?\b(?! on conflict)'
      - '(?:^|[:,;→(—-] ?|\b(?:am|m|re|by|requires|needs|so) )backtracking\b(?! (?:on|when|as|if|search|steps))'
      - '\b(?:undo|revert|retract|reconsider|rethink|flip|unassign\b|revis(?:e|it|ing)|oops|reassign|adjust(?:ing)?\b)'
    unless:
      - "^(?:i'll|i will|we will|we'll|let me start|after|through)\\b.*(?:,|and|with) backtrack(?:ing\\b|.*conflicts)"
      - '\b(?:may|might|can) (?:need to |have to )?(?:adjust|backtrack)|^(?:verify|check|iterat)\w* and'
  - role: backtracking
    words: back instead again different another other opposite alternative* change* changing switch* over scratch abandon* discard* restart* return*
    match:
      - '\b(?:go|going|goes|step) back\b(?! (?:through|over))|^back to\b|\bback up\b'
      - '\b(?:try|set|take|use|choose|pick|make|assign)\w* .*\binstead\b|{opening}instead\b(?! of)'
      - '\b(?:try|start)(?:ing)? (?:again|over)\b|\brestart|scratch that|from scratch'
      - '\b(?:try|trying|take|explore|consider|need|pick|choose|to) (?:an? |the |some )?(?:different|another|other|opposite|alternative) (?:\w+ )?(?:assignment|branch|value|case|option|choice|approach|path|combination|possibilit|route|way)'
      - '{opening}(?:for |on to )?the (?:other|opposite) (?:branch|value)(?::|,| A|\W*$)'
      - '\b(?:chang|switch)\w* (?:the value of |variable )?(?:[LA]|to A|(?:it|that|our|my|some\w*|one)\b)|\b(?:abandon|discard) (?:th|it)'
      - '^alternatively\b(?!,? (?:suppose|if|assume)).*[AOM]|^return(?:ing)? to\b'
    unless: '^after\b|\bif we try\b'
  - role: backtracking
    words: wait hold hang actually no mistake* error* wrong incorrect* mis* correction right messed mixed flaw*
    match:
      - '\b(?:wait|hold on|hang on|actually)\W+no\b(?! \w)|^no\W+(?:wait|actually|that)'
      - "\\b(?:made|is|was|there's|found|my) (?:an? )?(?:mistake|error)|\\b(?:messed|mixed) up|\\bwait\\b.*\\bearlier i (?:said|thought|assumed)|^correction\\b"
      - "\\bi (?:mis(?!s)\\w+|was wrong)|(?:'s|\\bis|\\bwas|\\bwent|\\bbe) (?:wrong|incorrect|flawed)\\b"
      - "(?:n't|\\bnot|\\bcannot) (?:be |seem |look |quite )?right\\b"
    unless: '\b(?:if|sure|whether)\b|^(?:maybe|perhaps) i mis'
  - role: backtracking
    words: back mind bad sorry apolog* incorrectly wrongly correct fix thought give forget reset reverse redo opposite should
    match:
      - '\btake (?:that|it|this) back|\bnever mind|\bmy bad|^sorry|\bapolog|\b(?:incorrect|wrong)ly'
      - "\\b(?:me|let's|i|need to) (?:correct|fix|redo)\\b(?! [LA])|(?:n't|\\bnot) correct\\b|\\bon second thought|^to fix (?:this|that|it|N)\\b"
      - '\bgive up\b|{opening}(?:forget|reset|reverse)\b|\btry the opposite'
      - '\b(?:i|we) should have\b(?! [LA])'
  - {role: backtracking, after: contradiction_search, words: [try, A], match: '^{so} (?:{intends} )?try (?:setting )?A|\btry (?:setting )?A then\W*$'}
  - role: backtracking
    words: [try, fail* work* conflict* contradict*]
    match: "(?:\\bfail(?:s|ed)|(?:n't|\\bnot) work|conflict|contradiction)\\W+(?:so |then )?(?:let me |let's |we |i'll |i )?try\\b"
    unless: '\bif\b'

  # ---- unsat_proof: the cases are exhausted
  - role: unsat_proof
    words: [all every each both either any matter regardless whichever whatever whether exhaust*,
            conflict* contradict* fail* dead stuck unsat* violat* impossible falsif* exhaust* ruled tried empty closed excluded eliminated F]
    match:
      - '{every} (?:of )?(?:the |these |our |\d+ |two |four |eight |possible |other |remaining |such |truth )*{option}\b.*{fails}'
      - '\b{option} .*\band (?:each|both|all) (?:is|are|of them) .*{fails}'
      - '{fails}.* (?:in|for|on|under|across) {every} (?:the |possible |\d+ )*{option}'
      - '{fails}.* either way|\bboth (?:(?:assuming )?[AL] and (?:assuming )?[AL] )?(?:lead|led|give|end|result|fail|yield|produce)'
      - '\b(?:no matter|regardless|whichever|whatever|whether (?:L is T or F|A or F))\b.*(?:{fails}|(?:N|clauses?) (?:\w+ ){1,2}F)'
      - '^(?:so )?in (?:both|either|all|every) {option},? .*{fails}'
      - '\b(?:exhausted|tried|ruled out) (?:all|both|every)\b|\b(?:is|are|been) exhausted'
    unless: '{no_proof}'
  - role: unsat_proof
    words: no none neither nothing
    match:
      - '\bno (?:value|choice|branch|case)s?(?: (?:of|for) L)? (?:works|survives)|^(?:so )?nothing works'
      - '\bno (?:more |other )?{option} (?:(?:are |is )?left|to try|remains?)|\bno way to (?:assign|set|choose|satisfy all)'
      - '\bneither (?:{option}|[ATF] nor)|\bnone of (?:(?:the|these) (?:\w+ )?{option}|them works?)'
      - '\bno (?:possible |valid |satisfying |such |truth |consistent |single )*(?:assignment|solution|combination|configuration|interpretation|model)s? (?:of \w+ (?:\w+ ){0,4})?(?:allows|can|could|exist|satisf|work|will|that|makes?|is possible|(?:was |is )?found)'
      - '\bthere(?: is|.s| are| can be) no (?!other)(?:\w+ )?(?:assignment|solution)'
    unless: '{no_proof}'
  - role: unsat_proof
    words: [A, fail* conflict* contradict*, too also does both]
    match: 'A.*{fails}.*\band (?:so does A|A.*\b(?:too|also)\b)|A (?:and|or) A (?:both |each )(?:lead|led|give|fail|end)'
  - {role: unsat_proof, words: either, match: "(?:M|be [TF]),? and (?:(?:it|L) can(?:not|'t) be [TF]|M) either"}
  - role: unsat_proof
    words: cover* keep* always same
    match:
      - '\bcover\w* (?:all|every|both) (?:the |possible |\d+ )*{option}|\b(?:keeps? \w+ing|always) .*{fails}'
      - 'L.*\bin the same (?:scc|strongly connected)'
    unless: ['{no_proof}', '{condition}', '\bno\b']
  - role: unsat_proof
    words: empty impossib* prevent* unsatisfiability
    match:
      - '\bresol\w* .*empty clause|impossib\w+ (?:to|of) satisfy\w* (?:them )?(?:all|every|the formula)'
      - '{whole} impossible to satisfy|\bprov(?:es|ing) .{0,20}unsatisfiability'
      - '\bprevent\w* (?:finding )?(?:a|any) (?:\w+ ){1,2}(?:assignment|solution)'
    unless: ['{condition}', '\b(?:might|may|could)\b']
  - role: unsat_proof
    words: [unsat unsatisfiable unsatisfiability, seem* appear* likely probably maybe perhaps might suggest* think suspect believe look* prove* would confirm* show*]
    unless: ['{condition}', '{not_asserted}', '{local}', '{clause}']

  # ---- sat_commitment
  - role: sat_commitment
    words: [all every everything each, satisf* hold* T met ok okay meets fine pass* check* work* good]
    match:
      - '\b(?:all|every|each) (?:of )?(?:the )?(?:\d+ |\w+ )?(?:original |remaining |other |given )?(?:clause|constraint|statement|condition)s? (?:(?:are|is|now|been|have|has|be|to|seems?|appears?|can|indeed|still|already|evaluates?|should|will|would) )*{holds}'
      - '\b(?:satisf(?:y|ies|ied|ying)|works for|meets) (?:all|every|each)(?: of)?(?: the| \d+| \w+)?(?: \d+| original| remaining| given)?(?: clauses?| constraints?| statements?| conditions?| of them|\W*$)'
      - '(?:{opening}|[,:.] |\bthey )(?:all|everything) (?:are |is |seems? |of them (?:are )?)?{holds}|\bsatisfies everything'
    unless:
      - '\bclauses? (?:containing|with|that|where|involving) (?:L|it\b)|\bnot (?:\w+ )?(?:all|every)|{clause}|^(?:does|do|is|are)\b'
      - "(?:n't|\\bnot|\\bcannot|\\bto) satisfy|\\b(?:if|whether|only when|until|except|find|need|must|such that|so that|ensur(?:e|ing))\\b|satisfied,? but|\\bfor (?:each|all|every) \\w+ to\\b"
      - '^(?!.*\.\.\. ){opening}(?:after [^,]*, )?(?:(?!(?:i|we) can (?:verify|confirm|see) that (?:this|the) ){intends}|(?:we )?(?:check|verify)(?:ing)? |make sure|for example)'
  - role: sat_commitment
    words: [no none, clause*]
    match: '\b(?:no clause|none of the clauses) (?:is |are )?(?:violated|falsified|F|fails?)\b'
    unless: ['{condition}', '{not_asserted}', '\b(?:yet|check|ensure)\b']
  - role: sat_commitment
    words: work* solution* satisfying satisfiable sat satisfiability valid candidate model formula found think sure fine assignment
    match:
      - '(?:\b(?:this|that|it|these values|solution|{option}|A,? (?:and )?A|S)|^seems) (?:\w+ ){0,2}works?\b|^works\W*$'
      - '\b(?:assignment|values|this|that|A|S)\)? (?:satisf(?:y|ies) the (?:\w+ )?formula|makes? the (?:\w+ )?formula T)'
      - '\ba (?:solution|satisfying assignment) exists|^found (?:one|it)\b|\bformula is satisfied|\bas a solution|\bonly (?:one )?(?:solution|assignment)'
      - '\b(?:found|have|is|get|gives|got|be|like|yields|reach|find|s) (?:us )?(?:an?|the|our|one) (?:\w+ )?(?:{solution}|model|candidate)\b|\b(?:we|ve) (?:have|found|got) (?:it|the assignment)\W*$'
      - '{opening}(?:the |an? |our |one )?(?:possible |complete )*(?:{solution}|candidate(?: solution| assignment)?)(?: found| is| would be| could be| \([^)]*\))*(?::|\W*$| [AS]| [01]{3})'
      - '\b(?:assignment|solution) (?:is|seems|looks) (?:to be )?(?:valid|satisfying|correct|good|fine|the only)'
      - '{so} the assignment (?:is |would be )?A.* (?:is the only|A\W*$)'
      - '{hedge}.*(?<!not )(?<!\d-)\bsat(?:isfiable)?\b(?! (?:solver|problem))|\bconfirms? (?:its )?satisfiability'
      - "\\b(?:i think|sure) (?:it|that|this)(?:'s| is) (?:correct|right|it|the answer)|\\bshould be fine"
    unless: ["n't|\\b(?:not|no|to find|here is|here's|step)\\b|^(?:check|verif|let|find|solution:?$)", '{condition}', '{not_asserted}']
  - {role: sat_commitment, after: sat_commitment, words: A S, match: '^\(?[AS](?:,? (?:and )?A)*\W*$'}

  # ---- contradiction_search: a conflict, a false clause or a forced value
  - role: planning
    words: [unit pure, no look* check*]
    match: ['\bno (?:\w+ )?(?:unit|pure).*\b(?:so|make|proceed|choose|pick|branch|continue)', '^look\w* for|^check\w* for pure']
    unless: '[AM]'
  - role: other
    words: [unit pure, no]
    match: '^(?:there are |there is |initially,? |still |again,? )*no (?:\w+ ){0,2}(?:unit|pure)'
    unless: '[AM]|conflict'
  - {role: contradiction_search, words: contradiction, match: '\b(?:is|have|found|reached|creates|derived) an? (?:\w+ )?contradiction', unless: '^if\b', then: refuted}
  # A clause of false values that is called true is a slip, and finds no conflict.
  - {role: clause_check, words: Z, match: 'Z = T\W*$'}
  - {role: contradiction_search, words: Z}
  - role: contradiction_search
    words: conflict* contradict* violat* falsif* inconsisten* clash* forc* unsatisfied fail* impossible invalid dead break breaks empty stuck nowhere
    unless:
      - "^(?:we|i)(?: will|'ll) |^after (?:running|applying)|backtracking (?:on|and)|\\bempty (?!clause)"
      - '(?:remaining|the|any) unsatisfied clauses|(?:assum|suppos)\w*,? for (?:the sake of )?contradiction|by contradiction|brute.force|contradiction task'
      - '(?:{clause}|satisfied).*\bno (?:conflict|contradiction)|forced (?:assignments|values).*:'
      - '\bwithout (?:\w+ )?(?:violat|conflict|contradict|falsif|break)|\bbreak (?:\w+ ){0,2}(?:down|into)\b'
  - role: contradiction_search
    words: unsat unsatisfiable
    match: ['{local}', '{piece}|\b(?:branch|case|this|still|clause)\b']
    unless: '\?|{verdict} (?:or|/)|\b(?:whether|prove|show)\b'
  - role: contradiction_search
    words: [not t cannot no problem issue* uh, satisf* hold work good possible valid allowed T F problem solution issue* way oh happen option]
    match:
      - "(?:\\bnot|n't|\\bcannot|no longer) (?:both |all )?(?:be )?(?:satisf(?:ied|y|iable)|hold|work|good|possible|valid|allowed|happen|an option)\\b(?! yet)"
      - "(?:n't|\\bcannot) (?:both )?be (?:both )?[TF]|(?:'s| is|have) a problem|\\bno (?:solution|good)|\\bissues? with|\\bno way to|\\bsame (?:problem|issue)|^(?:uh.oh|oh no)\\b"
    unless: '\b(?:if|whether)\b(?! A)'
  - {role: contradiction_search, after: contradiction_search, words: 'no', match: '{opening}no\W*$'}
  # The other side of a clash: "but earlier we set x4 = false".
  - {role: contradiction_search, after: contradiction_search, words: [but however, A], match: '^(?:wait,? )?(?:but|however),? (?:(?:earlier|already|we|i|just|have|had|set|know|said|assumed|chose|that),? )*A(?: \w+| \([^)]*\))?\W*$'}
  - role: contradiction_search
    words: necessary only rule* pins determined none both has have
    match:
      - '\bA is (?:necessary|ruled out)|\b(?:rules out|pins(?: down)?) A|\bL is determined|\bneed\w* both L and L'
      - '\bonly (?:\w+ )?(?:option|possibility|choice) (?:\w+ ){1,4}A|\bnone of (?:the|its) literals|\b(?:third|last|other|remaining)(?: one| literal)? has to be T'
    unless: '\?'
  # A value that belongs to no variable is a clause's.
  - role: contradiction_search
    words: F
    match: '(?:^|[=→:,|)N-] ?|\b(?:is|are|evaluates? to|comes out|becomes?|gives|so|both|all|clause|[b-h]) (?:now |also |still )?)\(?F\b(?! (?:or|and|for|to)\b)'
    unless: '\bT\W*$|satisfied\W*$|[TF], [TF], |\bat least one of\b|{chooses}[^:]*F|\b(?:variables?|literals?|others|rest|negation) (?:is|are) F\b(?<!literals are F)|T (?:or|/) ?F|\bso .*\b(?:depends|down to|left with|comes down)'
  - role: contradiction_search
    words: M
    unless: '^since M\W*$|\b(?:one|two) of M'
  - role: contradiction_search
    words: need* require* must only
    match: '\b(?:needs?|requires?|must (?:have|set|make|assign)|need to (?:have|set|make)|only (?:if|when)|only way\b.*):? (?:that |variable )?(?:[AW]|L\b(?! or|,| and))'
    unless: 'satisfied\W*$'
  - role: contradiction_search
    words: unit
    match: '[LAU].*\bunit\b|\bunit (?:clauses?|literals?)\b.*[LAUN]|N.*\bunit clauses?:|N (?:is|becomes) (?:now )?(?:a )?unit|propagation(?:[:,]| from| on| gives).* A|^unit propagate A|\b(?:check|find|identify)\w* (?:for )?(?:\w+ )?unit clauses'
    unless: '\bno (?:\w+ )?unit|^let.s start'

  # ---- a choice, though it may name the clauses that it is for
  - role: assignment
    words: [A W, set* assign* choos* chose pick try* take assum* suppose decide decision branch* case subcase let consider start* propagat* apply* substitut* attempt option guess]
    match: "{opening}(?:to satisfy [^,]*, |[a-z ]{1,20}[:,] |maybe |perhaps )?(?:{intends} |we |i )?(?:\\w+ly |now |also )?{chooses}[^CEUN]{0,30}?[AW]"
    unless: '[CE].*(?:→|becomes)|check|verif|\((?:implied|unit)|^unit |^(?:if|since|setting|assigning)\b.*satisfie|^since\b|(?:from|by) [NU]|\b(?:gives?|we get|then)\b.*A|E'
  - {role: assignment, words: [A, based to], match: '^(?:variable )?A,? \(?(?:based on|to satisfy)\b'}
  - {role: assignment, words: assign choose, match: '^(?:N: )?assign [TF] to (?:variable|L)|^choose (?:the )?literal L'}
  - role: assignment
    words: [set make assign leave keep, it them rest else others]
    match: '(?:{intends}|^|,|\band) ?(?:just )?(?:set|make|assign|leave|keep) (?:it|them|the rest|everything else|(?:all|the) others)(?: to| as| a value of)? (?:[TF01]|arbitrarily)\b'
    unless: '{clause}|\bclause|\bif\b'
  - role: clause_check
    words: satisfied T
    match: '(?:satisfied|T)\W*$'
    unless: '{opening}(?:{intends}|check|verify|ensure|make sure|set|assign|choose|try)|\bif\b.*\ball\b|\b(?:be|to|are|or) T\W*$|^[^AWCUEN]*\beach\b'
  - role: contradiction_search
    words: [A, → so thus hence therefore give* giving get* become* yield* leaves mean* impl* then deriv* deduc* infer* conclude to from by]
    match:
      - '^(?>.*?(?:[CUENW]|\b(?:if|since|because|from) [AL])).*{leads_to}\(?(?:we (?:can )?(?:set|assign|know) )?A'
      - '{opening}(?:from|by) (?:the \w+ )?(?:clause )?[NCU\d].*(?:[:,] |\b(?:know|set|have|given|that) )A(?: and A)?(?: \([^)]*\))?\W*$'
      - 'A,? \(?(?:from|due to|by) (?:clause )?[NUC]|^(?:this|which|that) (?:\w+ )?{leads_to}A|\b(?:deriv|deduc|infer)\w* (?:that )?A'
    unless: 'satisfie[ds]|no constraint|\b[TW]\W*$'
  - role: contradiction_search
    after: [clause_check, contradiction_search]
    words: A
    match: '^(?:{so}|then|meaning)[ :]+(?:we have |we get )?A(?:,? (?:and )?A)?(?: \([^)]*\))?\W*$'
  - role: contradiction_search
    words: [L W, deriv* deduc* infer* impl* get conclude]
    match: '\b(?:deriv\w+|deduce|infer|this implies|we get|conclude) (?:that )?[LW]\b(?! [→↔])'
  - {role: contradiction_search, words: [from, C N, L A], match: '^from (?:[LA] and [CN]|[CN] (?:with|and) [LA](?:,? (?:and )?[LA])*)\W*$', then: drawing}
  - {role: contradiction_search, within: drawing, words: A, match: '^A\W*$'}
  - {role: contradiction_search, after: [clause_check, contradiction_search], words: [→, A], match: '^A\W*$'}
  - {role: contradiction_search, words: A ↔, match: 'A \((?:implied|unit)|A,? which (?:implies|means|gives) A|\bif A, A\W*$|\b(?:implies|we have|so) L ↔ L'}
  - {role: contradiction_search, words: [L, must], match: 'L,? must (?:\w+ ){1,3}(?:same|opposite|different|equal)'}
  - {role: contradiction_search, after: clause_check, words: L, match: '^{so} (?:we have )?L\W*$'}
  - {role: contradiction_search, words: [however but, given], match: '^(?:however|but),? we (?:are|were) given (?:that )?[AL]'}

  # ---- clause_check, as against talk of the clauses
  - {role: clause_check, words: E}
  - {role: clause_check, words: unchanged unaffected remains stays affect, match: '[CN].*\b(?:unchanged|unaffected|(?:remains|stays) the same)|L does(?: not|n.t) affect'}
  - {role: clause_check, after: clause_check, words: 'yes', match: '^yes\W*$'}
  - {role: verification, words: [N, again recheck double], match: '{intends} (?:re-?|double.)?check (?:N|clause N)(?: again)?\W*$'}
  - {role: clause_check, words: since substituting, match: '^since A(?:,? (?:and )?A)*\W*$|^substituting[^AL]*:$'}
  - role: other
    words: clause* formula cnf statements constraints facts given following
    match:
      - '{opening}(?:the |given |original |initial |our |list (?:of |the |all )?|here are |we have |following |remaining |updated |new |reduced |simplified |unique |current )*(?:clauses?|formula|cnf|statements|constraints|given|facts)(?: are| is| given| as follows| provided| to satisfy| now| become| after [^:]*)*(?::[\d, ]*|:? [CN](?:\W+[CN])*\W*)?$'
      - '^(?:\w+ ){0,4}(?:clauses|statements|constraints)(?: \w+){0,2} (?:are|is|as follows):$'
      - '\b(?:formula|we|there|problem) (?:has|have|are|is|contains|consists of)\b.*\b(?:\d+|five|six|seven|eight|nine|ten|following) (?:variables|clauses|statements)'
    unless: 'satisfied|\b[TF]\b|\bunit\b'
    then: listing
  - role: planning
    words: list* write rewrite convert* translate represent* parse number restate
    match: '{intends} (?:first |now |also )?(?:list|write|rewrite|convert|translate|represent|parse|number|restate)\b(?! (?:them again|it)).*(?:clause|statement|notation|formula|cnf)'
    unless: 'A'
    then: listing
  - role: other
    words: same duplicate* equivalent listed least
    match: '\b(?:same|duplicate\w*|equivalent to|listed)\b|\bat least one\b'
    unless: '[AW]|satisfied|(?<!be )(?<!is )\bT\b|{intends}|^C → [CUL]|(?:=|,) (?:same|t)\b'
  - role: planning
    words: [N C L, consider look* take examin* check* focus start* mov* satisfy]
    match:
      - '{opening}(?:{intends} )?(?:consider|look(?:ing)? at|take|examin(?:e|ing)|check(?:ing)?|focus on|start(?:ing)? with|mov(?:e|ing) (?:on )?to|satisfy) (?:the )?(?:clause |variable )?[NCL](?:\W+(?:and )?[NCL])*\W*$'
  - {role: other, words: appear* occur*, within: [start, listing], match: '{piece}', unless: '[AW]|\bso\b'}
  - role: other
    within: [start, listing]
    words: C N U
    unless: '[AW]|^C → [CU]|^from|satisfie|holds|[CNU]:? (?:is )?T\b|becomes|simplif|reduc|resol|{intends}'
  - {role: other, words: [C, →], match: '\bis L → [LC]', unless: '[AWTF]'}
  - role: other
    words: C N
    match: '{opening}(?:(?:in the \w+, )?(?:we (?:also )?have|there is|N is|[a-z]\d* is|[a-z]:|N:)) (?:clauses? |also )?C'
    unless: '[AWTF]|satisf|become|simplif|reduc|→'
  - role: clause_check
    words: C N U W
    unless: '\b(?:appears?|occurs?)\b(?!.*satisf)|{intends}(?! (?:check|verify|need|have|satisfy))(?!.*satisfie)'
  - role: clause_check
    words: satisf* T becomes simplif* reduces remov* fine left consistent holds ok okay good issue constraint care
    match:
      - "\\bso (?:the|this) clause\\b|^\\((?:satisfied|T\\))|A satisfies\\b|\\bit satisfies"
      - "{opening}(?:also |already |still |always )*(?:satisfie[sd]|T|ok|okay|good|fine)\\b(?<!^ok)(?<!^okay)|(?:\\b(?:is|are|so|already|clauses)|'s) (?:\\w+ )?(?:satisfied|consistent|fine|taken care of)"
      - "\\b(?:this|which|that|it|clause|one)(?: \\w+)?(?: satisfies| becomes| simplifies| reduces| holds|(?: is|'s) (?:always )?T)|\\bleft with L|\\bno (?:issue|constraint)"
      - '\bclauses? (?:with|containing|that contain) L.* (?:satisf|simplif|remov|reduc|become)|\b(?:satisf|simplif|remov|reduc)\w* .*\bclauses? (?:with|containing) L|^remove L|\bclauses? containing A'
    unless: '\b(?:check\w*|verify\w*|whether|ensur\w+|sure|each clause)\b|\bif\b(?! [AW])|{intends}'

  # ---- verification
  - {role: planning, words: [there, another other alternative], match: "\\bthere(?:'s| is| are)? (?:an?y? ?)?(?:other|alternative)\\b(?! clause| constraint)", unless: '[AM]|\bno\b'}
  - role: verification
    words: verif* check* recheck* confirm* validat* test* ensur* sure plug* evaluat* through right correct did examin* reexamin* over substitut* satisf* good again miss* overlook* work* safe more by see
    match:
      - '\b(?:verif|(?:re-?)?check|confirm|validat|make sure|making sure|to be sure|re-?evaluat|re-?examin)'
      - '\b(?:test|plug|evaluat|ensur)\w* .*\b(?:assignments?|clauses?|values|solution|back|this|these)\b'
      - '\bsubstitut\w* (?:the values|these|them) back|^so far,? so good'
      - '\bsee (?:if|whether) (?:all|every|each|there is any) (?:\w+ )?clause|^testing\b'
      - '\b(?:see (?:if|whether)|does) (?:this|that|it)(?: assignment)? (?:satisf|work)'
      - '\bis (?:that|this) (?:right|correct)\?|\bdid i (?:make|miss)|\bwait\b.*\bi missed|\b(?:read|list) .*\bagain'
      - "\\b(?:go|run) (?:back )?(?:through|over) (?:(?:each|every|all|the) (?:the )?clause|them|everything)|\\bclause by clause"
      - "\\bto be safe|\\b(?:once more|one more (?:time|pass))|n't (?:miss|overlook)"
    unless: 'pure literal'

  # ---- assignment
  - {role: other, words: [A, format instruction* says said example], match: '\b(?:format|instructions?|says|(?:user|they) said)\b'}
  - {role: other, after: other, words: A, match: '^\([^)]*\)\W*$'}
  - {role: other, words: [A, after], match: '^propagation after A:$'}
  - {role: assignment, words: A O M}
  # A row of a truth table.
  - {role: assignment, words: '|', match: '^(?:\d+ \| )?(?:[TFtf01] \| ){2}'}
  - role: assignment
    words: L S variables assignment* values
    match:
      - '^(?:(?:with|for|try|case \w+|assignment \w+):? )?S\W*$|^L = (?![LC])|\b(?:set|assign)\w* L(?: =|\W*$)|L (?:is (?:still )?(?:free|arbitrary|unassigned)|can be any|does(?: not|n.t) matter)|\b[TF] (?:to|for) (?:variable )?L'
      - '\b(?:set|setting|with|make|assign|try) (?:all|the|every)(?: the| other| remaining)* variables (?:to |as )?[TF]'
      - '{opening}(?:the |our |my )?(?:current|partial|complete|full|new|updated|derived|known)? ?(?:truth |variable )?(?:assignments?|values)(?: so far| is| are| now)*:$'
  - {role: assignment, words: recap current, match: '\brecap\b|\b(?:write|list|note)\b.* current (?:assignment|values)'}
  - {role: assignment, words: far summari* have, match: '^so far,? we have(?:\W*$| derived)|^(?:now|at this point),? we have:|\bsummari[sz]e the .*(?:values|assignments)|\bwe (?:now )?have the following .*(?:values|assignments|facts)'}

  # ---- a doubt with no content of its own, and planning
  - {role: backtracking, words: wait hold hang, match: '^(?:but |oh,? |hmm,? )?(?:wait|hold on|hang on)\b', unless: '\b(?:problem|question|user|format)\b'}
  - {role: other, within: [answer], words: write present output maybe perhaps, unless: '\b(?:other|another)\b'}
  - role: other
    words: denote* analysis initial* here omitted format know
    match: "\\bdenote|^initial (?:analysis|setup|formula|state|unit)|^here(?:'s| is| are)|\\bomitted|\\bformat\\b|\\blet me know"
  - role: planning
    match:
      - '{intends}'
      - '{opening}(?:recursively )?(?:(?:i|we) (?:\w+ly |now |then )?)?(?:try|start|begin|choose|pick|select|branch on|decide|continue|proceed|apply|use|look|consider|focus|propagate|simplify|assign|update|parse|repeat|find|identify|substitute|remove|perform|make|need|solve|deduce|resolve)\b'
      - '^(?:applying|continuing|starting|using|exploring|branching(?= on)) (?!with the)|^\w+ decision\b|^another (?:way|approach|idea)'
      - '{opening}(?:maybe|perhaps|alternatively|how|where|(?:the )?next|strategy|plan|approach|what about|what if|which (?:variable|clause)s?|moving on|time to|(?:is|are) there)\b|L (?:appears|occurs)'
      - '{opening}(?:(?:from|the) )?(?:other|remaining) (?:clauses|cases)\W*$|^(?:unit propagation|pure literal elimination|branching)(?: \([^)]*\))?$'
      - '\b(?:plan|strategy|idea|next step) is to\b|\bto (?:start|begin) with L'

  # ---- prose that no rule above has a phrase for goes by its subject
  - role: clause_check
    within: work
    words: one clause it literal* contain* involve* which
    match: "{opening}(?:(?:this|that|the \\w+) (?:one|clause|(?:\\w+ )?literals?)|it (?:has|contains)|(?:it )?does(?: not|n't) (?:contain|involve|have) L)\\b(?!:)|\\bwhich is now [CUL]"
    unless: '\b(?:same|duplicate\w*|twice|repeat\w*|original)\b|\?'
  - role: planning
    words: m begin start next key help* easier easiest simpler faster restrictive constrain* tedious hand figure promising
    match:
      - "^i'm (?:now )?\\w+ing\\b|\\b(?:place|point|idea) to (?:begin|start)|\\bstarting point|\\bon to the next|\\bkey (?:is|variable)"
      - '\b(?:might|may|would|could|should|will) help|\b(?:easier|easiest|simpler|faster|tedious|by hand|figure out)\b|\bmost (?:restrictive|constrain|promising)'
