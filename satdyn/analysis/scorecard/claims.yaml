# Claims that any task can test. docs/scorecard.md describes the fields.

# Its differences are of Llama3-8B's wrong traces from Qwen3-14B's correct ones.
The Tell-Tale Trace:
  shorter:
    name: Wrong traces are shorter
    statement: Wrong traces are shorter, in characters
    place: table 1
    paper_value: -4642.54
    paper_figure: 3,294 against 7,936, across two models
    side: below
    measure: matched
    of: {feature: n_chars}
  more_cycling:
    name: Wrong traces cycle more
    statement: Wrong traces cycle more
    place: table 1
    paper_value: 0.11
    paper_figure: 0.56 against 0.45, across two models
    side: above
    measure: matched
    of: {feature: cycle_rate}
  lower_entropy:
    name: Wrong traces have lower entropy
    statement: Wrong traces have lower transition entropy
    place: table 1
    paper_value: -0.27
    paper_figure: 0.58 against 0.85, across two models
    side: below
    measure: matched
    of: {feature: transition_entropy}
  earlier_finalization:
    name: Wrong traces answer earlier
    statement: Wrong traces begin their answer earlier
    place: results, first part
    paper_value: -0.127
    paper_figure: at 77.1% of the trace against 89.8%, across two models
    side: below
    unit: points
    measure: matched
    of: {feature: finalization_timing}
  early_warning:
    name: Failure can be seen coming
    statement: A score finds wrong traces before they answer (AUROC)
    place: figure 5
    paper_figure: flags 36% to 80% of wrong traces, by model
    side: above
    no_effect: 0.5
    measure: early_warning
  warning_best_on_frontier:
    name: The warning is best on the frontier
    statement: That AUROC is higher on the frontier than off it
    place: figure 4
    paper_figure: shown only in a plot
    side: above
    measure: frontier_warning

# Its figures are of Qwen3-8B on AIME 2024 (table 12 pools both years), and events are lines that
# score 50 or more.
The Shape of Overthinking:
  longer:
    name: Wrong traces think longer
    statement: Wrong traces think longer, in words
    place: table 5
    paper_value: 9146
    paper_figure: medians of 14,898 against 5,752
    side: above
    measure: backtracking
    of: {statistic: words}
  more_backtracks:
    name: Wrong traces have more backtracks
    statement: Wrong traces have more backtracks
    place: section 4.4
    paper_figure: stated without a number
    side: above
    measure: backtracking
    of: {statistic: n_events}
  denser_backtracks:
    name: Wrong traces backtrack more densely
    statement: Wrong traces have more backtracks per 1,000 words
    place: figure 3
    paper_figure: more at most stages of a trace
    side: above
    measure: backtracking
    of: {statistic: rate}
  later_first_backtrack:
    name: Wrong traces first backtrack later
    statement: Wrong traces first backtrack later, in words
    place: section 4.3
    paper_value: 1000
    paper_figure: medians of about 3,500 against 2,500
    side: above
    measure: backtracking
    of: {statistic: first_depth}
  more_late_backtracks:
    name: Wrong traces backtrack more near the end
    statement: Wrong traces backtrack more in their last quarter
    place: section 4.3
    paper_value: 0.08
    paper_figure: about 9.7% of lines against 1.7%, in the last twentieth
    side: above
    unit: points
    measure: backtracking
    of: {statistic: late_probability}
  more_bursts:
    name: Wrong traces have more bursts
    statement: Wrong traces have more multi-bursts
    place: table 5
    paper_value: 2.78
    paper_figure: 3.99 against 1.21
    side: above
    measure: backtracking
    of: {statistic: k2}
  bursts_beyond_count:
    name: Bursts add to the count of backtracks
    statement: In 2,000 words, bursts tell more than the count of backtracks (likelihood ratio)
    place: table 12
    paper_value: 16.133
    paper_figure: 16.1, with p = 0.001
    side: above
    measure: added_signal
    of: {depth: 2000, threshold: 20}
  burst_filter:
    name: The burst-only filter beats chance
    statement: The burst-only filter beats dropping as many traces at random
    place: table 3
    paper_value: 0.046
    paper_figure: 77.8% against 73.2% with no filter
    side: above
    unit: points
    measure: filter_gain
    of: {name: burst_only}
  hybrid_filter:
    name: The hybrid filter beats chance
    statement: The hybrid filter beats dropping as many traces at random
    place: table 3
    paper_value: 0.042
    paper_figure: 77.4% against 73.2% with no filter
    side: above
    unit: points
    measure: filter_gain
    of: {name: hybrid}
  burst_over_cutoff_8k:
    name: The burst-only filter beats an 8k cutoff
    statement: The burst-only filter beats a hard cutoff at 8,000 words
    place: table 3
    paper_value: 0.059
    paper_figure: 77.8% against 71.9%, each dropping about half
    side: above
    unit: points
    measure: over_cutoff
    of: {name: burst_only, depth: 8000}
  prefix_over_cutoff_2k:
    name: Prefix policy beats a 2k cutoff
    statement: At 2,000 words, the prefix policy beats a hard cutoff
    place: table 4
    paper_value: 0.635
    paper_figure: 73.5% against 10.0%
    side: above
    unit: points
    measure: over_cutoff
    of: {depth: 2000}
  prefix_over_cutoff_5k:
    name: Prefix policy beats a 5k cutoff
    statement: At 5,000 words, the prefix policy beats a hard cutoff
    place: table 4
    paper_value: 0.225
    paper_figure: 68.2% against 45.7%
    side: above
    unit: points
    measure: over_cutoff
    of: {depth: 5000}
  prefix_over_cutoff_8k:
    name: Prefix policy beats an 8k cutoff
    statement: At 8,000 words, the prefix policy beats a hard cutoff
    place: table 4
    paper_value: 0.02
    paper_figure: 73.9% against 71.9%
    side: above
    unit: points
    measure: over_cutoff
    of: {depth: 8000}
