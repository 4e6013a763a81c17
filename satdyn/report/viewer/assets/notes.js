// What we add between a trace's sentences: slips, flags, branches and inserted text.

const divider = (label, kind = "") => make(`div.divider${kind}`, {}, label);
const note = (kind, title, ...body) => make(`div.note.${kind}`, {}, make("b", {}, title), ...body);
const reason = (why) => why && make("span.why", {}, why.endsWith(".") ? why : `${why}.`);

// Each as [the unit that it follows, its node], in order.
function notesOf(trace) {
  const notes = [];
  const add = (after, node) => notes.push([after, node]);
  if (trace.answerAt) add(-1, divider("thinking"));
  addSlips(trace, add);
  if (trace.warning?.flag != null) add(trace.warning.flag, divider("▲ first warning flag", ".alert"));
  if (trace.live?.flag != null) add(trace.live.flag, divider("▲ live flag", ".alert"));
  for (const at of new Set(trace.branches?.map((group) => group.at))) add(at - 1, branchNote(trace, at));
  if (trace.forkAt != null) {
    add(trace.forkAt - 1, divider(trace.forkAt ? "the branch starts here; the text above is its parent's" : "the branch starts afresh", ".fork"));
  }
  for (const [at, text] of trace.inserts ?? []) {
    add(at - 1, note("inserted", `Inserted by satdyn (${trace.insert}), not written by the model`, make("span.why", {}, text)));
  }
  if (trace.answerAt != null && trace.answerAt < trace.units) add(trace.answerAt - 1, divider("answer"));
  return notes.sort(([a], [b]) => a - b);
}

// One note for each sentence that slips or is decisive.
function addSlips(trace, add) {
  const { kinds, causes } = legendOf(trace);
  const bySentence = Map.groupBy(trace.slips ?? [], ([unit]) => unit);
  const verdict = () => make("span.verdict", {}, make("b", {}, "Decisive"), causes[trace.cause]);
  for (const [unit, slips] of bySentence) {
    const title = link(placeIn(trace, unit), `${slips.length > 1 ? `${number(slips.length)} slips` : "Slip"} in sentence ${number(unit + 1)}`);
    const meanings = [...new Set(slips.map(([, kind]) => `It ${kinds[kind] ?? inWords(kind)}.`))];
    const reasons = [...new Set(slips.map(([, , why]) => why))].map(reason);
    add(unit, note("slip", title, reasons, make("span.kind", {}, meanings.join(" ")), unit === trace.decisive && verdict()));
  }
  if (trace.decisive != null && !bySentence.has(trace.decisive)) {
    add(trace.decisive, make("div.note.decisive", {}, reason(trace.causeWhy), verdict()));
  }
}

// The counts are of all its branches, and the links lead to those in this page.
function branchNote(trace, at) {
  const embedded = companionsOf(trace).filter(([relation, other]) => relation === "branch" && other.forkAt === at);
  const lines = trace.branches.filter((group) => group.at === at).map(({ insert, by, outcomes: counts }) => {
    const n = sum(Object.values(counts));
    const tally = [...outcomes].filter(([key]) => counts[key]).map(([key, { name }]) => `${number(counts[key])} ${name}`);
    const links = embedded
      .filter(([, other]) => other.insert === insert && (other.by ?? "") === by)
      .map(([, other]) => {
        const { name, colour } = outcomes.get(other.outcome);
        const node = link({ ...placeIn(trace, at), beside: other.id }, other.outcome === "correct_complete" ? "✓" : other.outcome === "wrong_complete" ? "✗" : "?");
        return tinted(Object.assign(node, { className: "branch", title: `${other.id}: ${name}`, ariaLabel: `Show a branch beside it: ${name}` }), colour);
      });
    const absent = n - links.length;
    const label = capital(insertName(insert)) + (by && by !== trace.model ? `, continued by ${by}` : "");
    return make("span.why", {}, `${label}: ${tally.join(", ")} `, links, absent && make("span.kind", {}, ` ${number(absent)} not in this page`));
  });
  return note("branches", `Branches ${forkPlace(at)}`, lines);
}
