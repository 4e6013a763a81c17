task: sat
roles: [planning, assignment, verification, backtracking, finalization, other]
begins: {finalization: answer}
replace: {'*': ''}
patterns:
  valued: 'x\d+ = (true|false)'
rules:
  - {role: finalization, words: sat unsat, match: 'final answer', unless: '\?'}
  - {role: finalization, within: answer, match: '^{valued}'}
  - {role: backtracking, words: backtrack* undo wait}
  - {role: verification, words: check*}
  - {role: assignment, match: '{valued}'}
  - {role: planning, words: plan}
