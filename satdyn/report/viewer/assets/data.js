// The embedded traces. trace.py says what each holds.

const data = JSON.parse($("traces").textContent);
const byId = new Map(data.traces.map((trace) => [trace.id, trace]));
const outcomes = new Map(data.outcomes.map(([key, name, colour]) => [key, { name, colour }]));
const RELATIONS = {
  parent: "Its parent",
  rerun: "Its rerun",
  sibling: "Another rerun of its parent",
  branch: "Its branch",
  match: "Correct on the same problem",
};

const findTrace = (id) => byId.get(id) ?? data.traces.find((trace) => id && trace.source === id);
const legendOf = (trace) => data.legends[trace.task];
const modelOf = (trace) => trace.model + (trace.provisional ? " (provisional)" : "");
const outcomeOf = (trace) => swatch(outcomes.get(trace.outcome).name, outcomes.get(trace.outcome).colour);
const burstsOf = (trace) => trace.backtracks?.bursts.filter((burst) => burst.length > 1) ?? [];
const flagsOf = (trace) => [trace.warning?.flag, trace.live?.flag].filter((unit) => unit != null).sort((a, b) => a - b);
const slipUnits = (trace) => [...new Set(trace.slips?.map(([unit]) => unit))];
const insertName = (insert) => (insert === "none" ? "nothing inserted" : `${insert} inserted`);
const forkPlace = (at) => (at ? `after sentence ${number(at)}` : "from the start");

function conditionOf(trace) {
  if (trace.forkAt != null) return `${trace.condition}, branch ${forkPlace(trace.forkAt)}, ${insertName(trace.insert)}`;
  return trace.condition + (trace.live ? `, monitor ${trace.live.monitor}` : "");
}

// Those that are in this page, as [relation, trace].
function companionsOf(trace) {
  return Object.entries(trace.companions).flatMap(([relation, ids]) =>
    ids.filter((id) => byId.has(id)).map((id) => [relation, byId.get(id)]),
  );
}

// The parts of its text that are embedded: one, or the start and the end of a shortened trace.
function stretchesOf(trace) {
  trace.stretches ??= [[trace.head, 0], [trace.tail, trace.tailAt]]
    .filter(([pieces]) => pieces)
    .map(([pieces, first]) => ({ pieces, first, text: pieces.join("") }));
  return trace.stretches;
}
