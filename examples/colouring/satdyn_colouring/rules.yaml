# The first rule that fits a sentence gives its role.
task: colouring
roles: [planning, colouring, edge_check, clash, backtracking, commitment, exhaustion,
        finalization, other]
view: {edge_check: verification, clash: verification, commitment: finalization,
       exhaustion: finalization}
begins: {finalization: answer}
replace: {'*': '', 'color': 'colour'}

rules:
  - {role: finalization, match: '^\W*final answer'}
  - {role: finalization, within: answer, words: red green blue}
  - {role: backtracking, words: backtrack* undo instead wait}
  - {role: exhaustion, match: '(all|every|both) (case|choice|colouring)s? .*(fail|clash|conflict)'}
  - {role: commitment, match: '(all|every) edges? (is|are) fine|colouring works'}
  - {role: clash, words: clash* conflict* same forced must}
  - {role: edge_check, words: edge* neighbo* adjacent}
  - {role: colouring, words: red green blue}
  - {role: planning, words: let will start begin next}
