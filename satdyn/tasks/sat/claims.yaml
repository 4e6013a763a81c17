# Claims that need this family's roles, labels or prompts. docs/scorecard.md describes the fields.

The Tell-Tale Trace:
  more_verification:
    name: Wrong traces verify more
    statement: Wrong traces verify more
    place: table 1
    paper_value: 0.12
    paper_figure: 61% of sentences against 49%, across two models
    side: above
    unit: points
    measure: matched
    of: {feature: density_verification}
  more_backtracking:
    name: Wrong traces have more backtracking roles
    statement: Wrong traces have a greater share of backtracking sentences
    place: tables 1 and 7
    paper_value: 0.02
    paper_figure: 4% of sentences against 2%, across two models
    side: above
    unit: points
    measure: matched
    of: {feature: density_backtracking}
  equal_coverage:
    name: Wrong traces cover as many clauses
    statement: Wrong traces cover as many clauses, to within 5 points
    place: results, first part
    paper_figure: no difference found, with p = 0.206
    side: equal
    margin: 0.05
    unit: points
    measure: matched
    of: {feature: clause_coverage}
  unsat_is_harder:
    name: UNSAT is harder than SAT
    statement: Accuracy is lower on UNSAT than on SAT
    place: figure 11
    paper_value: -0.367
    paper_figure: 15.9% against 52.6%, for Llama3-70B
    side: below
    unit: points
    measure: label_gap
  wrong_sat_main_error:
    name: Wrong SAT is the main error on UNSAT
    statement: Most failures on UNSAT are claims of SAT
    place: figure 11
    # 80.0% of the rollouts claim SAT, and 15.9% are correct.
    paper_value: 0.951
    paper_figure: 80.0% of rollouts where 84.1% fail, for Llama3-70B
    side: above
    no_effect: 0.5
    unit: share
    measure: main_error
  more_wrong_sat_d1:
    name: D1 brings more wrong SAT
    statement: Wrong claims of SAT are commoner under D1 than T0
    place: figure 12
    paper_figure: shown only in a plot, for Llama3-70B
    side: above
    unit: points
    measure: framing
    of: {condition: D1}
  more_wrong_sat_d2:
    name: D2 brings more wrong SAT
    statement: Wrong claims of SAT are commoner under D2 than T0
    place: figure 12
    paper_figure: shown only in a plot, for Llama3-70B
    side: above
    unit: points
    measure: framing
    of: {condition: D2}
  less_contradiction_search:
    name: Wrong SAT seeks fewer contradictions
    statement: Wrong claims of SAT follow less search for contradictions
    place: figure 6
    paper_figure: shown only in a plot
    side: below
    unit: points
    measure: before_claim
    of: {feature: fine_density_contradiction_search}
  more_clause_checks:
    name: Wrong SAT checks more clauses
    statement: Wrong claims of SAT follow more checking of clauses
    place: figure 6
    paper_figure: shown only in a plot
    side: above
    unit: points
    measure: before_claim
    of: {feature: fine_density_clause_check}
  wrong_sat_cycles_more:
    name: Wrong SAT cycles more
    statement: Wrong claims of SAT follow more cycling
    place: figure 6
    paper_figure: stated without a number
    side: above
    measure: before_claim
    of: {feature: fine_cycle_rate}
  unsat_diagnosis:
    name: Roles alone tell wrong SAT apart
    statement: Without the answer, roles still tell wrong claims of SAT apart (AUROC)
    place: figure 6
    paper_value: 0.795
    paper_figure: 0.795 to 0.905, by model
    side: above
    no_effect: 0.5
    measure: diagnosis
  proof_search_over_retry:
    name: Proof search beats a retry
    statement: Proof search corrects more wrong claims of SAT than a retry
    place: table 2
    paper_value: 0.731
    paper_figure: 44 of 52 against 6 of 52, for Llama3-70B
    side: above
    unit: points
    measure: arm_gain
    of: {arm: proof_search, versus: generic_retry}
