task: sat
roles: [planning, assignment, clause_check, contradiction_search, verification, backtracking,
        sat_commitment, unsat_proof, finalization, other]
view:
  clause_check: verification
  contradiction_search: verification
  sat_commitment: finalization
  unsat_proof: finalization
rules:
  - {role: finalization, match: 'final answer|^\W*(un)?sat(isfiable)?\b|formula is (un)?sat', unless: '\bif\b|whether'}
  - {role: backtracking, words: backtrack* wait undo}
  - {role: unsat_proof, match: '(both|all) (cases|branches|values)'}
  - {role: sat_commitment, match: 'all clauses (are )?(satisfied|hold)'}
  - {role: contradiction_search, words: conflict* contradict* force* must}
  - {role: clause_check, words: clause ∨ c}
  - {role: verification, words: verif* check*}
  - {role: assignment, words: [x, 'true false']}
  - {role: planning, words: will let}
