# Sentence roles for SAT traces. The first rule that fits a sentence gives its role.
# docs/roles.md defines the roles and explains this format. To change the rules, copy this file
# and name the copy with tagger=FILE.
task: sat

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

# Contexts: start (before any work), work, listing (of the clauses left), answer, code.
begins:
  planning: start
  assignment: work
  clause_check: work
  contradiction_search: work
  verification: work
  backtracking: work
  finalization: answer

# Markdown, LaTeX and the many ways to write one symbol.
replace: {
  '```': '```', '`': '', '*': '', '_': '', '$': '', '{': '', '}': '', '’': "'",
  '\(': '', '\)': '', '\[': '', '\]': '', '\,': '', '\;': '', '\\': '', '&=': '=', '\quad': '',
  '\text': '', '\textbf': '', '\texttt': '', '\mathrm': '', '\mathbf': '', '\boxed': '',
  '\left': '', '\right': '', '<answer>': '', '</answer>': '', '"': '', '“': '', '”': '',
  '\neg': '¬', '\lnot': '¬', '\overline': '¬', '\bar': '¬', '~': '¬', '!x': '¬x',
  '\lor': '∨', '\vee': '∨', '||': '∨', '\land': '∧', '\wedge': '∧', '&&': '∧',
  '->': '→', '-->': '→', '=>': '→', '⇒': '→', '⟹': '→', '⟶': '→',
  '\to': '→', '\rightarrow': '→', '\implies': '→', ':=': '=', '==': '=', '\leftarrow': '←',
  '\top': 'true', '⊤': 'true', '\bot': 'false', '⊥': 'false',
  '✔': '✓', '✅': '✓', '\checkmark': '✓', '❌': '✗', '✘': '✗', '\times': '×',
  '₀': '0', '₁': '1', '₂': '2', '₃': '3', '₄': '4', '₅': '5', '₆': '6', '₇': '7', '₈': '8', '₉': '9',
}

# Bullets, heading marks, list numbers and step numbers.
skip: '[-–—#>•·+| ✓\ufe0f\U0001f300-\U0001faff]*(?:(?:step \d[\d.]*[a-z]? ?[:.)–—-]?|\(?\d[\d.]*[.):]|[a-e][.)]) )?'

patterns:
  var: 'x\d+'
  literal: '(?:¬ ?|not |-)?{var}'
  value: '(?:true|false|[tf01])\b'
  # x1 = true, x1 is false, x1 to be true
  valued: '{var}(?: ?[=:←→|] ?| (?:is|to|as|be|to be|is set to|was set to|is now|is already|was|equals) | (?=true|false))\(?{value}'
  or: ' ?∨ ?| or | v | \| '
  disjunction: '\(?{literal}(?:{or}{literal})+\)?'
  clause_name: '(?:clause ?|c)\(?\d+\)?'
  bare_clause: '(?:{clause_name}(?: is)? ?[:.=]? ?)?(?:{disjunction}|\({literal}\))'
  verdict: '(?:un|not )?sat(?:isfiable)?\b'
  adverbs: '(?:(?:indeed|therefore|thus|actually|really|definitely|clearly|in fact|also|hence) )*'
  subject:
    - '\b(?:formula|problem|instance|cnf|expression|answer|verdict|result|conclusion|system)'
    - '\b(?:it|clause set|set of clauses|the clauses|whole thing|φ|f)'
  is: "(?:'s| is| are| must be| has to be| is found to be| turns out to be| is proven(?: to be)?)"
  states_verdict:
    - '{subject}(?: as a whole| itself| given| provided| above| in cnf| in conjunctive normal form)?{is}:? {adverbs}{verdict}'
    - '\b(?:formula|instance) (?:cannot be|can(?:not|.t)? be|can never be) satisfied'
    - '\b(?:formula|instance) has no (?:satisfying assignment|solution|model)'
    - '\b(?:conclude:?|(?:i|ll|will) answer|(?:this|that|which) makes the formula) {verdict}'
  condition:
    - '\b(?:if|whether|unless|until|otherwise|suppos\w+|assum\w+|in case|either (?:un)?sat\w*)\b'
    - '\b(?:to|or|must|should|will|ll|me|us|s) (?:prove|show|determine|decide|check|verify|see)\b'
  hedge:
    - '\b(?:maybe|perhaps|might|may|could|possibly|probably|likely|seems?|appears?|looks? like)\b'
    - '\b(?:think|thought|suspect|believe|guess|suggest\w*|hope\w*|sure|confident|doubt)\b'
  # The claim is about one branch, one clause or somebody else's words.
  local:
    - '\b(?:in|under|on|for|along|with|given) (?:this|that|these|those|the current) (?:\w+ )?(?:branch|case|subcase|path|choice|assumption|decision)'
    - '\b(?:remaining|reduced|simplified|resulting|residual|current|sub-?) ?(?:formula|problem|instance)'
    - '\b(?:un|not )sat\w* (?:with|under|when|for|given|here|in case|so far)\b(?! (?:all|any|every|both|\d|no ))'
    - '^(?:(?:so|thus|hence|therefore|then|but),? )?(?:with|under|when|for|given|case \w+:?) (?:{valued}|this|these)[^.;]*\b(?:un|not )sat'
  not_asserted:
    - '\?|\bor$|{verdict},? (?:only|iff?|when|unless|provided|as long as|assuming|i think|maybe)\b|\bso far\b'
    - '\b(?:claim|hypothesis|possibility|idea|assumption|chance) that\b'
    - '{verdict} ?(?:or|/) ?(?:it is |final answer: )?(?:{verdict}|not\b)(?!:? (?:un)?sat)'
    - "(?:\\bnot|n't|\\bcannot)(?: yet| necessarily)? (?:mean|imply|prove|show|say|conclude|follow)"
    - '\b(?:earlier|previous\w*|prior) (?:\w+ )?(?:claim|said|answer|attempt|response)'
    - '\b(?:user|question|task|prompt) (?:\w+ )?(?:says|asks|wants|states|mentions)'
  so: '\b(?:so|therefore|thus|hence|consequently)\b,?'
  report: '(?:answer|result|output|conclusion|verdict|status)s?'
  answer_item:
    - '{var} ?[=:←→|]'
    - '{var} (?:is|can be|may be) (?:{value}|free|either|any|arbitrary)'
    - '{literal}(?:,? {literal})+\W*$'
    - '{var}(?:, {var})+ (?:=|are|can)'
    - '(?:v )?-?\d+(?:,? -?\d+){2}'
    - '{value}(?:[ ,|]+{value})+\W*$'
  every: '\b(?:all|every|each|both|either|any)'
  fails: '(?:conflict|contradict|fail|dead.end|unsat|violat|impossible|falsif|exhaust|ruled out|empty clause|closed|excluded|eliminated)'
  option: '(?:branch|case|subcase|value|assignment|possibilit|option|path|choice|combination|attempt|way|setting|row)\w*'
  satisfied: '(?:(?<!not )(?<!t be )\b(?:satisfied|holds?|true|met|ok|okay|fine|pass|checks? out)\b|✓)'
  leads_to:
    - '→ ?'
    - '\b(?:so|thus|hence|therefore|gives?|gives us|get|becomes?|yields?|leaves|means|implies|imply|implying|then|derive|deduce),? (?:that |we have |we get |we set |set |assign )?'

rules:
  # Code, and lines with no content.
  - {role: other, within: code, match: '^```', then: start}
  - {role: other, within: code}
  - {role: other, words: '`', match: '^```(?:py|c\b|cpp|java|js|bash|sh\b|rust|pseudo)', then: code}

  # A list of values is the commonest sentence, so it comes early.
  - role: finalization
    within: answer
    match: '^[(\[]?{answer_item}'
    unless: '\b(?:clause|c\d|conflict|contradict|forc|because|since|so\b|branch|decision)|∨'
  - role: assignment
    words: '='
    match: '^(?:{var} ?= ?{value}[,;. ]*)+$'

  # Counts of branches and conflicts.
  - {role: other, match: '^\W*+\d*+\W*+$', unless: '✗'}
  - role: other
    words: branches conflicts decisions backtracks count* points
    match:
      - '^(?:the |total |estimated |approximate )*(?:number|no\.|count|#) (?:of )?(?:branch|conflict|decision|backtrack)'
      - '^(?:total )?(?:branches|conflicts|decisions|backtracks|decision points|(?:branch|conflict) count)(?: \w+ed| made| found)?(?: \([^)]*\))? ?(?:[:=]|$)'
      - '^\d+ (?:branches|conflicts|decisions)|^count(?:ing)? (?:the )?(?:branches|conflicts)'
    unless: '{verdict}'

  # ---- finalization: the overall result, asserted outright
  - role: finalization
    words: sat unsat satisfiable unsatisfiable
    match: '^\W*+(?:{so} |s )?(?:(?:the |my )?(?:final |overall |formula )?(?:{report}|satisfiability|formula) ?[:=–—-] ?)?\W*+{verdict}(?! (?:solv|problem|instance|formula|clause|means|branch|case|core))'
    unless: ['{not_asserted}', '{local}', '\bif\b']
  - role: finalization
    words: sat unsat satisfiable unsatisfiable
    match: '^{verdict} ?(?:or|/) ?{verdict}: {verdict}\W*$'
  - role: finalization
    words: [sat unsat satisfiable unsatisfiable formula instance, so therefore thus hence consequently]
    match: '{so} (?:the |this |our |that |given |whole |entire |original |3-|final |we |i |can |conclude )*{states_verdict}'
    unless: ['{not_asserted}', '{local}', 'clause[^,]* it{is}']
  - role: finalization
    words: sat unsat satisfiable unsatisfiable formula instance
    match: '{states_verdict}'
    unless: ['{not_asserted}', '{local}', '(?:{condition}|{hedge}|\bwould\b).*{states_verdict}', '(?:satisfied|solution|assignment) (?:if|when|with|unless)\b.{0,20}$', '(?:clause\b|∨|branch\b|case\b).* it{is}', '^(?:an?|when|once) ']
  - role: finalization
    words: answer* result* output* conclusion* verdict*
    match:
      - '^(?:the )?(?:final |overall |output (?:the )?)?{report}(?: summary| and \w+| \([^)]*\))?\W*$'
      - '^(?:{so} )?(?:the |my )?final {report}(?: is)? ?:'
    unless: ['{not_asserted}', '{condition}', '{var}.*(?:conflict|forc)']
  - role: finalization
    words: final
    match: '^final (?:satisfying |variable |truth )?(?:assignment|solution|value)s?(?: found| \([^)]*\))?(?::|$)'
  - role: finalization
    within: answer
    words: assignment* solution* value* literal* model witness variable*
    match:
      - "^(?:(?:here is|here's|with|using|the|an?|one|this|final|possible|such|valid|satisfying|satisfiable|complete|full|example|following|truth|variables?|literals?) )*(?:assignment|solution|value|literal|model|witness|variable)s?\\b[^:]{0,70}(?::|$| is | are | = )"
    unless: '\b(?:check|verif|step|process|conflict)'
  - role: finalization
    within: answer
    words: all every no
    match: ['\bno (?:\w+ ){0,3}(?:assignment|solution)', '{every} .*{fails}', 'satisf\w+ (?:all|every)']
    unless: ['{condition}', '\b(?:wait|but|check|verify)']

  # ---- planning that only describes a method, though it names conflicts or backtracking
  - role: planning
    words: dpll cdcl algorithm approach strategy procedure method technique*
    match: "\\b(?:will|'ll|let|use|apply|to solve|need to|going to|can|should|try|start|begin|involves|is to)\\b"
    unless: ['{valued}', '^after\b', '\b(?:i|we) found\b', '\b(?:different|another)\b']
  - role: planning
    words: track* keep start* begin
    match: '\btrack(?:ing)?\b|^(?:let me|we|i.ll|let.s) (?:start|begin) (?:by|with no)'
    unless: '{var}|\bverif'
  - role: planning
    words: if when whenever once until repeat otherwise whether on upon
    match:
      - '^(?:if|when|whenever|once|repeat|continue|otherwise)\b'
      - '\b(?:when|if|where|as) (?:necessary|needed|possible|applicable|(?:a )?conflicts?)|^backtrack\w* (?:up)?on conflict'
      - '\b(?:determine|decide|find out|figure out|check|see|know) (?:if|whether) .*{verdict}'
    unless: '{var}|{clause_name}'
  - {role: planning, words: [backtrack, if when], match: '(?:\band|ll|will) backtrack (?:if|when)\b'}
  - role: planning
    words: [to, find show prove determine]
    match: '^to (?:find|show|prove|determine)\b|\b(?:needs?|have|want|try|is) to (?:find|show|prove)\b'
    unless: '{valued}'

  # ---- backtracking
  - role: backtracking
    words: backtrack* backjump* undo* revert* retract* reconsider* rethink* flip* unassign revis* oops
    match:
      - '\bback(?:track|jump)(?:s|ed)?\b(?! on conflict)'
      - '(?:^|[:,;→(–—-] ?|\b(?:am|m|re|by|requires|needs|so) )backtracking\b(?! (?:on|when|as|if|search|steps))'
      - '\b(?:undo|revert|retract|reconsider|rethink|flip|unassign\b|revis(?:e|it|ing)|oops)'
    unless: "^(?:i'll|i will|we will|we'll|let me start|after|through)\\b.*(?:,|and|with) backtrack(?:ing\\b|.*conflicts)"
  - role: backtracking
    words: back instead again different another other opposite alternative* change* changing switch* over scratch abandon* discard* restart* return*
    match:
      - '\b(?:go|going|goes|step|back up) back\b|^back to\b|\bback up\b'
      - '\b(?:try|set|take|use|choose|pick|make|assign)\w* .*\binstead\b|^(?:so |then )?instead\b'
      - '\b(?:try|start)(?:ing)? (?:again|over)\b|\brestart|scratch that|from scratch'
      - '\b(?:try|trying|take|explore|consider|need|to) (?:an? |the |some )?(?:different|another|other|opposite|alternative) (?:\w+ )?(?:assignment|branch|value|case|option|choice|approach|path|combination|possibilit|route|way)'
      - '\b(?:chang|switch)\w* (?:the value of )?(?:{var}|it\b|that\b|our\b|my\b)|\b(?:abandon|discard) (?:th|it)'
      - '^alternatively\b|^return(?:ing)? to\b'
    unless: '^after\b'
  - role: backtracking
    words: wait hold hang actually no mistake* error* wrong incorrect* mis* correction right messed
    match:
      - '\b(?:wait|hold on|hang on|actually)\W+no\b(?! \w)|^no\W+(?:wait|actually|that)'
      - "\\b(?:made|is|was|there's|found|my) (?:an? )?(?:mistake|error)|\\bmessed up|^correction\\b"
      - "\\bi (?:mis\\w+|was wrong)|(?:'s|\\bis|\\bwas|\\bwent|\\bbe) (?:wrong|incorrect)\\b"
      - "(?:n't|\\bnot|\\bcannot) (?:be |seem |look |quite )?right\\b"
    unless: '\b(?:if|sure|whether)\b'
  - role: backtracking
    words: back mind bad sorry apolog* incorrectly wrongly correct fix thought give forget reset reverse redo opposite should
    match:
      - '\btake (?:that|it|this) back|\bnever mind|\bmy bad|^sorry|\bapolog|\b(?:incorrect|wrong)ly'
      - "\\b(?:me|let's|i|need to) (?:correct|fix|redo)\\b(?! {var})|(?:n't|\\bnot) correct\\b|\\bon second thought"
      - '\bgive up\b|^(?:so |now |then )?(?:forget|reset|reverse)\b|\btry the opposite'
      - '\b(?:i|we) should have\b(?! {var})'
  - role: backtracking
    words: [try, fail* work*]
    match: "(?:\\bfail(?:s|ed)|(?:n't|\\bnot) work)[,;]? (?:so |then )?(?:let me |let's |we |i'll |i )?try\\b"
    unless: '\bif\b'

  # ---- unsat_proof: the cases are exhausted
  - role: unsat_proof
    words: [all every each both either any neither none no matter regardless whichever whatever exhaust* nothing,
            conflict* contradict* fail* dead unsat* violat* impossible falsif* exhaust* ruled work* satisf* solution* assignment* tried nor
            closed excluded eliminated surviv* left way make* false]
    match:
      - '{every} (?:of )?(?:the |these |\d+ |two |four |eight |possible |other |remaining |such |truth )*{option}\b.*{fails}'
      - '\b{option} .*\band (?:each|both|all) (?:is|are|of them) .*{fails}'
      - '\bno (?:value|choice|branch|case)s?(?: (?:of|for) {var})? (?:works|survives)|^(?:so )?nothing works'
      - '\bno (?:more |other )?{option} (?:are |is )?left|\bno way to (?:assign|set|choose)'
      - '{fails}.* (?:in|for|on|under|across) {every} (?:the |possible |\d+ )*(?:branch|case|subcase|value|assignment|path|choice|combination)'
      - '{fails}.* either way|\bboth (?:{valued} and {valued} )?(?:lead|give|end|result|fail|yield|produce)'
      - '\b(?:no matter|regardless|whichever|whatever)\b.*(?:{fails}|(?:{clause_name}|clauses?) is false)'
      - '\bneither (?:value|case|branch|choice|option|assignment|(?:{valued}|{value}) nor)'
      - '\bnone of (?:(?:the|these) (?:\w+ )?{option}|them works?)'
      - '\bno (?:possible |valid |satisfying |such |truth |consistent |single )*(?:assignment|solution|combination)s? (?:of \w+ (?:\w+ )?)?(?:can|could|exist|satisf|work|will|that|makes?|is possible|(?:was |is )?found)'
      - '\bthere(?: is|.s| are| can be) no (?:\w+ )?(?:assignment|solution|way to satisfy all)'
      - '\b(?:exhausted|tried|ruled out) (?:all|both|every)\b|\b(?:is|are|been) exhausted'
    unless: ['^(?:if|check|to |let)', '\?', '\bno (?:conflict|contradiction)', '\bwithout (?:a |any )?conflict', 'no solution found with', 'branches and conflicts']
  - role: unsat_proof
    words: [x, fail* conflict* contradict*, too also does]
    match: '(?P<name>{var}) ?= ?{value}.*{fails}.*\band (?:so does (?P=name) ?=|(?P=name) ?=.*\b(?:too|also)\b)'
  - role: unsat_proof
    words: empty impossible
    match: ['\b(?:deriv|resolv|resolution)\w* .*empty clause', 'impossible to satisfy (?:all|every|the formula)']
    unless: '{condition}'
  - role: unsat_proof
    words: [unsat unsatisfiable unsatisfiability, seem* appear* likely probably suggest* think suspect believe look* prove* would confirm* show*]
    unless: ['{condition}', '{not_asserted}', '{local}', '∨|{clause_name}']

  # ---- sat_commitment
  - role: sat_commitment
    words: [all every everything each, satisf* hold* true met ok okay fine pass* check* work* good ✓]
    match:
      - '\b(?:all|every|each) (?:of )?(?:the )?(?:\d+ |\w+ )?(?:original |remaining |other |given )?(?:clause|constraint)s? (?:(?:are|is|now|been|have|has|be|to|seems?|appears?|indeed|still|already|evaluates?|should|will|would) )*{satisfied}'
      - '\b(?:satisf(?:y|ies|ied|ying)|works for) (?:all|every|each)(?: of)?(?: the| \d+| \w+)?(?: \d+| original| remaining| given)?(?: clauses?| constraints?| of them|\W*$)'
      - '\b(?:all|everything) (?:are |is |of them are )?(?:satisfied|checks? out|works|holds?|good)\b|\ball of them (?:are true|hold)|\bsatisfies everything'
    unless:
      - '\?|\bclauses? (?:containing|with|that|where|involving) (?:{literal}|it\b)|\bnot (?:\w+ )?(?:all|every)'
      - "(?:n't|\\bnot|\\bcannot|\\bto) satisfy|\\b(?:if|whether|only when|until|except|find|need|must)\\b|satisfied,? but|\\bfor (?:each|all|every) \\w+ to\\b"
      - '^(?!.*\.\.\. )(?:now,? )?(?:let|we (?:will|can)|check |verify |ensure|make sure)'
  - role: sat_commitment
    words: [no none, clause*]
    match: '\b(?:no clause|none of the clauses) (?:is |are )?(?:violated|falsified|false|fails?)\b'
    unless: ['{condition}', '{not_asserted}', '\b(?:yet|check|ensure)\b']
  - role: sat_commitment
    words: work* solution* satisfying satisfiable sat satisfiability valid candidate model final formula found
    match:
      - "(?:\\b(?:this|that|it|assignment|these values|solution|{valued},? (?:and )?{valued})|^seems) (?:\\w+ ){0,2}works?\\b"
      - '\b(?:assignment|values|this|that|{valued}) (?:satisf(?:y|ies) the (?:\w+ )?formula|makes? the (?:\w+ )?formula true)'
      - '^(?:{so} )?a (?:solution|satisfying assignment) exists|^found (?:one|it)\b|\bas a solution'
      - '\b(?:found|have|is|get|gives|got|be|like|yields|reach|find|s) (?:us )?(?:an?|the|our|one) (?:\w+ )?(?:solution|satisfying assignment|valid assignment|model)\b'
      - '^(?:{so} )?(?:the |an? |our |one )?(?:final |possible |valid |complete )*(?:satisf\w+ assignment|solution|candidate(?: solution| assignment)?)s?(?: found| is| would be| \([^)]*\))*(?::|\W*$)'
      - '\b(?:assignment|solution) (?:is|seems|looks) (?:to be )?(?:valid|satisfying)'
      - '{hedge}.*(?<!not )\bsat(?:isfiable)?\b|\bconfirms? (?:its )?satisfiability'
    unless: ["n't|\\b(?:not|no|to find|here is|here's|step)\\b|^(?:check|verif|let|find|solution:?$)", '{condition}', '{not_asserted}']

  # ---- contradiction_search: a conflict, a falsified clause or a forced value
  - role: planning
    words: [unit pure, no look* check*]
    match: ['\bno (?:\w+ )?(?:unit|pure).*\b(?:so|make|proceed|choose|pick|branch|continue)', '^look\w* for|^check\w* for pure']
    unless: '{valued}'
  - role: other
    words: [unit pure, no]
    match: '^(?:there are |there is |initially,? |still |again,? )*no (?:\w+ ){0,2}(?:unit|pure)'
    unless: '{valued}|conflict'
  - role: contradiction_search
    words: conflict* contradict* violat* falsif* inconsisten* clash* forc* unsatisfied fail* impossible dead breaks ✗
    unless:
      - '^(?:we|i)(?: will|.ll) |^after (?:running|applying)|backtracking (?:on|and)'
      - '(?:remaining|the|any) unsatisfied clauses|for contradiction|brute.force'
      - '(?:∨|satisfied).*\bno conflict'
  - role: contradiction_search
    words: unsat unsatisfiable
    match: ['{local}', '{var}|{clause_name}|\b(?:branch|case|this|still|clause)\b']
    unless: '\?|{verdict} (?:or|/)|\b(?:whether|prove|show)\b'
  - role: contradiction_search
    words: not t cannot no problem
    match:
      - "(?:\\bnot|n't|\\bcannot|no longer) (?:both |all )?(?:be )?(?:satisf(?:ied|y|iable)|hold|work)\\b(?! yet)"
      - "(?:n't|\\bcannot) (?:both )?be (?:both )?{value}|\\b(?:that|this|which)(?:'s| is) a problem"
    unless: '\b(?:if|whether)\b'
  - role: contradiction_search
    words: [∨ or clause c literals, false f =]
    match: '(?:=|→|:|is|to|becomes|gives)(?<!\d[=:])(?<!\d =)(?<!\d is)(?<!\d to) ?\(?(?:false|f|0)\)?[.!]?$'
  - role: contradiction_search
    words: [clause c, 'false']
    match: 'c(?:lause ?)?\d+(?::| is| =) (?:now )?\(?false\b(?! ∨| or)'
  - role: contradiction_search
    words: [all both, 'false']
    match: '\b(?:all|both) (?:\w+ )?(?:literals (?:(?:in|of) {clause_name} )?)?(?:are|is) false|\bliterals false'
  - role: contradiction_search
    words: must need* require* has have
    match:
      - '{var}(?<!∨ x\d)(?<!∨ ¬x\d) (?:must|has to|needs to|would have to) (?:also |then |now )?(?:be|=|equal) '
      - '\b(?:needs?|requires?|must have|must set|must make):? (?:that )?{literal}\b(?! ?(?:= ?\w+ )?(?:∨|or\b))'
    unless: '(?:∨|\bor) (?:¬ ?|not )?{var}\)? (?:must|has to|needs to) be \w+[^,→]*$'
  - role: clause_check
    words: satisf* ✓
    match: '(?:satisfied|✓)\W*$'
    unless: '^(?:now,? )?(?:let|check (?:if|that|whether)|verify|we need|ensure|make sure|set|assign|choose|try)|\bif\b.*\ball\b'
  - role: contradiction_search
    words: [x, '=', → so thus hence therefore give* get become* yield* leaves means impl* then derive deduce]
    match: '{leads_to}\(?(?:¬ ?)?{var} ?= ?{value}(?!\)? ?(?:or|∨))'
    unless: ['^(?:decision|branch|case|choose|pick|try|let|first|no unit)', '{so} (?:we have )?{valued},? (?:and )?{valued},? (?:and )?{valued}', '^(?:then|→) ?(?:set|assign|{valued}, {valued})']
  - role: contradiction_search
    words: unit only
    match: '\b(?:unit propagation[:,]|only way to satisfy .*) {valued}|{clause_name} (?:is|becomes) (?:now )?(?:a )?unit'
  - role: contradiction_search
    words: [unit, clause*]
    match: '{var}|\b(?:check|find|identify)\w* (?:for )?(?:\w+ )?unit clauses'
    unless: '\bno (?:\w+ )?unit'
  - role: contradiction_search
    words: from due by
    match:
      - '^(?:from|by) (?:{clause_name}|{bare_clause})[:,]? (?:we )?(?:set |assign |have )?{valued}(?![^(]*(?:∨|\bor\b|satisf|implication|no constraint))'
      - '{valued},? \(?(?:from|due to|by) (?:{clause_name}|\(?¬|\({var})'

  # ---- clause_check, as against a list of the clauses
  - {role: other, within: start, words: ∨ or v |, match: '^(?>{bare_clause})(?>[,;]? ?(?:∧|and)? ?{bare_clause})*[ ,;.∧]*(?:and)?$'}
  - {role: other, within: listing, words: ∨ or, match: '^(?:{clause_name}:? )?\(?{literal}(?:{or}{literal}){2}\)?\W*$'}
  - {role: clause_check, within: listing, words: x, match: '^{bare_clause}', then: listing}
  - role: other
    words: remaining left updated new reduced simplified
    match: '^(?:the )?(?:remaining|updated|new|reduced|simplified)(?: \w+)?(?: clauses| formula)?(?: are)?:[\d, ]*$'
    then: listing
  - role: other
    words: clauses formula cnf
    match:
      - '^(?:the |given |original |initial |our |list (?:of |the )?|here are |we have |following )*(?:clauses|formula|cnf)(?: are| is| given| as follows)*(?::|$)'
      - '\b(?:formula|we|there) (?:has|have|are|is|contains|consists of)\b.*\b(?:\d+|five|six|seven|eight|nine|ten|following) (?:variables|clauses)'
    unless: '{value}.*{value}|satisfied'
    then: start
  - role: assignment
    words: set* assign* choose pick try let decision decide branch case assume suppose
    match: "^(?:(?:now|next|first|then|so),? )?(?:let's |let me |we |i )?(?:set|assign|choose|pick|try|let|decision|decide|branch|case|assume|suppose)\\b[^∨]{0,25}?{valued}"
    unless: '∨.*(?:→|becomes)|\b(?:check|verify)'
  - {role: clause_check, words: ∨}
  - role: clause_check
    words: or v |
    match: '(?:{var}|{value})\)?{or}\(?(?:¬|not |-?{var})|\((?:not )?{value} or|{var} or {value}|{value} or {value}(?: or| ?[=→)]| is)'
    unless: '{var} (?:=|can be|is) \(?(?:either )?true or false'
  - role: clause_check
    words: clause* c
    match:
      - '\bc\d|\bclauses? ?[(#]?\d|\bclauses? satisfied|\b(?:this|that|the|first|second|third|fourth|fifth|last|next) clause\b'
      - '\b(?:satisf|simplif|remov|reduc)\w* .*\bclauses? (?:with|containing|that|where)|\bclauses? (?:with|containing) {literal}.* (?:satisf|simplif|remov|reduc|become)'
    unless: '\bappears?\b|\boccurs?\b'
  - role: clause_check
    within: [work, listing]
    words: satisf* true ✓ becomes simplifies reduces fine left
    match: '\bone(?:.s| is) fine|\bleft with {literal}|^(?:yes,? |so |also |already |still )*(?:satisfie[sd]|true|✓)|\b(?:is|are|s|so|already) satisfied|\b(?:this|which|that|it) (?:\w+ )?(?:satisfies|becomes|simplifies|reduces)|\bso (?:it.s |it is |this is )?true'
    unless: '\b(?:check|verify|if|whether|ensure|sure)\b'
  - {role: clause_check, within: work, words: '(', match: '^\((?:{literal}|{value})\)'}

  # ---- verification
  - role: verification
    words: verif* check* recheck* confirm* validat* test* ensure sure plug* evaluat* through right correct did examin* reexamin* over substitut* satisf* good
    match:
      - '\b(?:verif|(?:re-?)?check|confirm|validat|make sure|making sure|to be sure)'
      - '\b(?:test|plug|evaluat)\w* .*\b(?:assignment|clauses?|values|solution|back|this|these)\b'
      - '\bsubstitut\w* (?:the values|these|them) back|^so far,? so good'
      - '\b(?:see (?:if|whether)|does) (?:this|that|it)(?: assignment)? satisf\w+ (?:all|every)'
      - '\bis (?:that|this) (?:right|correct)\?|\bdid i (?:make|miss)|\bre-?examin'
      - '\b(?:go|run) (?:back )?(?:through|over) (?:each|every|all|the) (?:the )?clause'
    unless: 'pure literal'

  # ---- assignment
  - role: assignment
    words: x
    match: ['{valued}', '^{var} ?=', '\b(?:set|assign)\w* (?:¬|not ){var}', '{var} (?:can|may|could) be (?:either|any|set|true|false)', '{var} is (?:free|arbitrary)', '\b(?:true|false) (?:to|for) {var}', '(?:and|,) {var} (?:are |both |all )*(?:true|false)']
  - role: assignment
    words: [variables, true false]
    match: '\b(?:set|setting|with|make|assign) (?:all|the|every)(?: the| other| remaining)* variables (?:to |as )?{value}'
  - role: assignment
    words: assignment*
    match: '^(?:{so} )?(?:the |our |my )?(?:current|final|partial|complete|full|new|updated|variable)? ?assignments?(?: so far| is| now)*:?$'

  # ---- a doubt with no content of its own, and planning
  - {role: backtracking, words: wait hold hang actually, match: '^(?:but |oh,? |hmm,? )?(?:wait|hold on|hang on|actually)\b'}
  - role: other
    words: denote* analysis initial* here omitted
    match: "\\bdenote|^initial (?:analysis|setup|formula|state|unit)|^here(?:'s| is| are)|\\bomitted"
  - role: planning
    words: let ll will need* should try* start* begin* next choos* pick* select* branch* decid* decision continu* proceed* apply* use look* consider focus propagate simplify assign update parse repeat maybe perhaps first find identify substitute remove perform make strategy plan approach solve going can appear* occur* how what which moving time
    match:
      - "\\b(?:let(?:'s| me| us)|(?:i|we)(?:'ll| will| need| should| can| could| must| have to| want| am going|'m going))\\b"
      - '^(?:→ ?)?(?:(?:now|next|then|first|so|okay|ok|recursively|finally),? )*(?:(?:i|we) (?:\w+ly |now |then )?)?(?:try|start|begin|choose|pick|select|branch on|decide|continue|proceed|apply|use|look|consider|focus|propagate|simplify|assign|update|parse|repeat|find|identify|substitute|remove|perform|make|need|solve)\b'
      - '^(?:applying|continuing|looking|starting) (?!with the)|^\w+ decision\b'
      - '^(?:maybe|perhaps|how|next|strategy|plan|approach|what about|which variable|moving on|time to)\b|{var} (?:appears|occurs)'
      - '\b(?:plan|strategy|idea|next step) is to\b|\bto (?:start|begin) with {var}'
