// What stands beside a trace's text: its grade, its cause, links to its marks, and its prompt.

const MOST_LINKS = 40;
// Whether the reader left each fold open, by pane and heading.
const folds = new Map();

function facts(trace, side) {
  const details = [
    trace.task,
    trace.level !== "all" && `level ${trace.level}`,
    conditionOf(trace),
    trace.by && trace.by !== trace.model && `continued by ${trace.by}`,
    trace.label && trace.label !== trace.right && `label ${trace.label}`,
    count(trace.words, "word"),
    trace.tokens != null && count(trace.tokens, trace.forkAt == null ? "token" : "new token"),
    `problem ${trace.problem}`,
    trace.source && `source ${trace.source}`,
  ];
  return make(
    "div.facts",
    {},
    make("h3", {}, `${modelOf(trace)} `, outcomeOf(trace)),
    grade(trace),
    cause(trace),
    jumps(trace),
    background(trace, side),
    make("p.small", {}, details.filter(Boolean).join(" · ")),
  );
}

function grade(trace) {
  const answer = (name, value) => make("div", {}, make("dt", {}, name), make("dd", {}, value));
  const given = trace.claim ? typesetAnswer(trace.claim) : make("span.small", {}, "none was read");
  const meaning = legendOf(trace).details[trace.detail];
  return [
    make("dl.answers", {}, answer("Answer given", given), trace.right && answer("Right answer", typesetAnswer(trace.right))),
    make("p.grade", {}, meaning ?? "Graded as", " ", make("code", {}, trace.detail)),
  ];
}

function cause(trace) {
  if (!trace.cause) return null;
  const jump = trace.decisive != null && link(placeIn(trace, trace.decisive), `Go to the decisive sentence, ${number(trace.decisive + 1)}`);
  return make(
    "div.cause",
    {},
    make("b", {}, "Why it is wrong "),
    make("code", {}, trace.cause),
    make("span.why", {}, legendOf(trace).causes[trace.cause]),
    reason(trace.causeWhy),
    jump,
  );
}

function jumps(trace) {
  const { unit: noun, warning, live, backtracks } = trace;
  const to = (unit, label = number(unit + 1)) => link(placeIn(trace, unit), label);
  const line = (kind, ...parts) => make(`div.jumps.${kind}`, {}, ...parts);
  const several = (links) => [
    separated(links.slice(0, MOST_LINKS), ", "),
    links.length > MOST_LINKS && make("details", {}, make("summary", {}, `${number(links.length - MOST_LINKS)} more`), separated(links.slice(MOST_LINKS), ", ")),
  ];
  const at = (links) => [` at ${noun}${links.length > 1 ? "s" : ""} `, ...several(links)];
  const lines = [];
  if (trace.slips) {
    const title = make("b", {}, count(trace.slips.length, "slip"));
    lines.push(line("slips", title, ` in ${count(trace.nClaims, "checked claim")},`, at(slipUnits(trace).map((unit) => to(unit)))));
  } else if (trace.nClaims != null) {
    lines.push(line("small", trace.nClaims ? `No slip in ${count(trace.nClaims, "checked claim")}.` : "It makes no claim that could be checked."));
  }
  if (backtracks) {
    const bursts = burstsOf(trace).map((burst) => to(burst[0][0], `${number(burst[0][0] + 1)} (${burst.length} events)`));
    const rule = `${count(backtracks.bursts.flat().length, "backtrack event")} in all (a score of ${backtracks.threshold} or more from ${backtracks.scorer}).`;
    if (bursts.length) lines.push(line("bursts", make("b", {}, count(bursts.length, "burst")), at(bursts)));
    lines.push(line("small", `${rule} Those at most ${backtracks.gap} words apart form a burst.`));
  }
  if (trace.branches) {
    const places = [...new Set(trace.branches.map((group) => group.at))].map((unit) => to(unit, forkPlace(unit)));
    lines.push(line("forks", make("b", {}, count(HAS.branches(trace), "branch", "branches")), " ", several(places)));
  }
  if (trace.inserts) {
    lines.push(line("forks", make("b", {}, "Inserted text"), " ", several(trace.inserts.map(([unit]) => to(unit, forkPlace(unit))))));
  }
  if (warning) {
    const fitted = warning.fitted && " This problem helped to fit it.";
    const quiet = warning.scores.some((score) => score != null) ? "stays under its threshold (dashed)" : "is undefined here";
    if (warning.flag == null) lines.push(line("small", `The warning score ${quiet}.`, fitted));
    else lines.push(line("alert", "The warning score first passes its threshold (dashed)", at([to(warning.flag)]), ".", fitted));
  }
  if (live && live.flag == null) lines.push(line("small", `The live monitor ${live.monitor} raised no flag.`));
  else if (live) {
    const score = live.score == null ? "" : `, at a score of ${live.score.toFixed(2)}`;
    const act = `${live.stopped ? "stopped" : "flagged"} it after ${count(live.words, "word")}`;
    lines.push(line("alert", `The live monitor ${live.monitor} `, to(live.flag, act), `${score}.`));
  }
  return lines;
}

function background(trace, side) {
  const fold = ([heading, key], atFirst) => {
    const name = `${side} ${heading}`;
    const node = make("details", { open: folds.get(name) ?? atFirst }, make("summary", {}, heading), make("pre", {}, typeset(data.texts[key])));
    node.firstChild.onclick = () => void folds.set(name, !node.open);
    return node;
  };
  // The last part is the problem itself, which is long and says nothing of this trace.
  const isShown = ([, key], place) => place < trace.explain.length - 1 || data.texts[key].split("\n").length <= 4;
  return [...trace.explain.map((part, place) => fold(part, isShown(part, place))), ...trace.prompt.map((part) => fold(part, false))];
}
