// The trace viewer. Text reaches the page only as text nodes, so model output is never markup.
"use strict";

const data = JSON.parse(document.getElementById("traces").textContent);
const byId = new Map(data.traces.map((trace) => [trace.id, trace]));
const outcomes = new Map(data.outcomes.map(([key, name, colour]) => [key, { name, colour }]));
const collator = new Intl.Collator("en", { numeric: true });
const FILTERS = ["task", "model", "level", "condition", "outcome"];
const RELATIONS = {
  parent: "Its parent",
  rerun: "Its rerun",
  sibling: "Another rerun of its parent",
  match: "Correct on the same problem",
};
const PAGE = 200;
const [INK, FAINT, ALERT, EVENT] = ["#222", "#e4e4e4", "#b34700", "#882255"];

const $ = (id) => document.getElementById(id);
const number = (value) => value.toLocaleString("en");
const count = (n, noun) => `${number(n)} ${noun}${n === 1 ? "" : "s"}`;
const query = () => $("search").value.trim().toLowerCase();
const modelOf = (trace) => trace.model + (trace.provisional ? " (provisional)" : "");
const conditionOf = (trace) => trace.condition + (trace.live ? `, monitor ${trace.live.monitor}` : "");

function make(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.filter((child) => child != null));
  return node;
}

function tinted(node, colour) {
  node.style.setProperty("--colour", colour);
  return node;
}

const swatch = (name, colour) => make("span", {}, tinted(make("i", { className: "dot" }), colour), name);
const outcomeOf = (trace) => swatch(outcomes.get(trace.outcome).name, outcomes.get(trace.outcome).colour);
const link = (trace, text) => make("a", { href: `#${encodeURIComponent(trace.id)}` }, text);

// The list

let listed = PAGE;

function matches(trace, wanted) {
  if (FILTERS.some((key) => $(`filter-${key}`).value && $(`filter-${key}`).value !== trace[key])) return false;
  if (!wanted) return true;
  trace.searched ??= [trace.id, trace.source, trace.problem, trace.head.join(""), trace.tail?.join("")]
    .join("\n")
    .toLowerCase();
  return trace.searched.includes(wanted);
}

function list() {
  const wanted = query();
  const found = data.traces.filter((trace) => matches(trace, wanted));
  $("rows").replaceChildren(...found.slice(0, listed).map(row));
  $("count").textContent = `${number(found.length)} of ${count(data.traces.length, "trace")} in this page`;
  $("more").hidden = found.length <= listed;
  markCurrent();
}

function row(trace) {
  const cells = [link(trace, trace.id), modelOf(trace), trace.level, conditionOf(trace), trace.label, outcomeOf(trace)];
  const node = make(
    "tr",
    { onclick: () => (location.hash = encodeURIComponent(trace.id)) },
    ...cells.map((cell) => make("td", {}, cell)),
    make("td", { className: "n" }, number(trace.words)),
  );
  node.dataset.id = trace.id;
  return node;
}

function markCurrent() {
  for (const node of $("rows").children) node.classList.toggle("current", node.dataset.id === linkedId());
}

function fillFilters() {
  for (const key of FILTERS) {
    const select = $(`filter-${key}`);
    const values = [...new Set(data.traces.map((trace) => trace[key]))].sort(collator.compare);
    for (const value of values) {
      select.append(make("option", { value }, key === "outcome" ? outcomes.get(value).name : value));
    }
    select.parentNode.hidden = key === "task" && values.length < 2;
  }
}

// One trace

function facts(trace) {
  const lines = [
    [
      trace.level !== "all" && `level ${trace.level}`,
      conditionOf(trace),
      trace.label && `label ${trace.label}`,
      trace.claim && `claims ${trace.claim}`,
      trace.detail.replaceAll("_", " "),
      count(trace.words, "word"),
      trace.tokens != null && count(trace.tokens, "token"),
    ],
    [`problem ${trace.problem}`, trace.source && `source ${trace.source}`],
  ];
  return make(
    "div",
    {},
    make("h3", {}, `${modelOf(trace)} · `, outcomeOf(trace)),
    ...lines.map((parts) => make("p", { className: "small" }, parts.filter(Boolean).join(" · "))),
  );
}

function background(trace) {
  const fold = (heading, text, open) => make("details", { open }, make("summary", {}, heading), make("pre", {}, text));
  // The last part is the problem itself, which is long and says nothing of this trace.
  const shown = (text, place) => place < trace.explain.length - 1 || text.split("\n").length <= 4;
  return make(
    "div",
    {},
    ...trace.prompt.map(([heading, text]) => fold(`Prompt: ${heading}`, text, false)),
    ...trace.explain.map(([heading, text], place) => fold(heading, text, shown(text, place))),
  );
}

function notes({ warning, live, backtracks, units }) {
  const lines = [];
  const say = (text, alert) => lines.push(make("p", { className: alert ? "alert" : "small" }, text));
  if (warning) {
    const flagged = warning.flag != null;
    const verdict = flagged
      ? `first passes its threshold (dashed) at sentence ${warning.flag + 1} of ${number(units)}`
      : warning.scores.some((score) => score != null) ? "stays under its threshold (dashed)" : "is undefined here";
    say(`The warning score ${verdict}.${warning.fitted ? " This problem helped to fit it." : ""}`, flagged);
  }
  if (live && live.flag == null) say(`The live monitor ${live.monitor} raised no flag.`);
  else if (live) {
    const score = live.score == null ? "" : `, at a score of ${live.score.toFixed(2)}`;
    const act = live.stopped ? "stopped" : "flagged";
    say(`The live monitor ${live.monitor} ${act} it after ${count(live.words, "word")}${score}.`, true);
  }
  if (backtracks?.bursts.length) {
    const { bursts, scorer, threshold, gap } = backtracks;
    const several = bursts.filter((burst) => burst.length > 1).length;
    const events = `${count(bursts.flat().length, "backtrack event")} (${scorer} score of ${threshold} or more)`;
    say(several ? `${events}; ${count(several, "burst")} of events at most ${gap} words apart.` : `${events}.`);
  }
  return lines;
}

// The whole sequence: the warning score above, then the roles, then events and bursts.
function drawStrip(canvas, trace) {
  const scores = trace.warning?.scores.filter((score) => score != null) ?? [];
  const top = scores.length ? 52 : 0;
  const [width, height] = [canvas.clientWidth, top + 30];
  canvas.style.height = `${height}px`;
  [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  const step = width / trace.units;
  const box = (colour, from, to, y, tall) => {
    pen.fillStyle = colour;
    pen.fillRect(from * step, y, Math.max(1, (to - from) * step), tall);
  };

  box(FAINT, 0, trace.units, top, 18);
  trace.roles?.forEach((role, unit) => box(data.roles[trace.task][role][1], unit, unit + 1, top, 18));
  for (const burst of trace.backtracks?.bursts ?? []) {
    if (burst.length > 1) box(EVENT, burst[0][0], burst.at(-1)[0] + 1, top + 27, 3);
    for (const [unit] of burst) box(EVENT, unit, unit + Math.min(1, 3 / step), top + 20, 10);
  }
  if (scores.length) {
    const { threshold } = trace.warning;
    const [low, high] = [Math.min, Math.max].map((end) => scores.reduce((a, b) => end(a, b), threshold));
    const y = (score) => 3 + (top - 10) * (1 - (score - low) / (high - low || 1));
    pen.strokeStyle = INK;
    pen.beginPath();
    trace.warning.scores.forEach((score, unit) => score != null && pen.lineTo((unit + 0.5) * step, y(score)));
    pen.stroke();
    pen.strokeStyle = ALERT;
    pen.setLineDash([4, 3]);
    pen.stroke(new Path2D(`M0 ${y(threshold)}H${width}`));
  }
  for (const flag of [trace.warning?.flag, trace.live?.flag]) {
    if (flag != null) box(ALERT, flag + 0.5, flag + 0.5 + 2 / step, 0, height);
  }
}

function fullText(trace) {
  const text = make("div", { className: "text", tabIndex: 0 });
  const divide = (label, kind = "") => text.append(make("span", { className: `divider ${kind}` }, label));
  const events = new Map();
  for (const burst of trace.backtracks?.bursts ?? []) {
    burst.forEach(([unit, score], place) => events.set(unit, { score, place, size: burst.length }));
  }
  const wanted = query();

  function add(piece, unit) {
    if (unit === trace.answerAt) divide("answer");
    const words = piece.trimEnd();
    const node = make("span", { className: "unit" }, words);
    node.dataset.unit = unit;
    if (trace.roles) {
      const [role, colour] = data.roles[trace.task][trace.roles[unit]];
      tinted(node, colour).title = `${unit + 1}: ${role}`;
    }
    if (events.has(unit)) {
      const { score, place, size } = events.get(unit);
      node.classList.add("event");
      node.classList.toggle("burst", size > 1);
      node.dataset.event = size > 1 ? `${score} · burst ${place + 1}/${size}` : score;
    }
    node.classList.toggle("found", Boolean(wanted) && words.toLowerCase().includes(wanted));
    text.append(node, piece.slice(words.length));
    if (unit === trace.warning?.flag) divide("▲ first warning flag", "alert");
    if (unit === trace.live?.flag) divide("▲ live flag", "alert");
  }

  if (!trace.units) divide("the response is empty");
  else if (trace.answerAt != null) divide("thinking");
  trace.head.forEach(add);
  if (trace.tail) {
    divide(`${count(trace.omitted, "character")} left out: raise viewer.trace_chars to see them`, "alert");
    trace.tail.forEach((piece, offset) => add(piece, trace.tailAt + offset));
  }
  return text;
}

function reveal(text, node) {
  if (node) text.scrollTop = node.offsetTop - 40;
}

function pane(trace, ...heading) {
  const text = fullText(trace);
  const canvas = make("canvas", { title: "The whole trace. Click to go to a place in it." });
  canvas.onclick = (event) => {
    const unit = Math.floor((event.offsetX / canvas.clientWidth) * trace.units);
    reveal(text, [...text.querySelectorAll(".unit")].find((node) => node.dataset.unit >= unit));
  };
  canvas.redraw = () => drawStrip(canvas, trace);
  const overview = make("div", {}, trace.units ? canvas : null, ...notes(trace));
  const bar = make("div", { className: "pick" }, ...heading);
  return make("article", { className: "trace" }, bar, facts(trace), background(trace), overview, text);
}

function open(trace, beside = 0) {
  const others = Object.entries(trace.companions).flatMap(([relation, ids]) =>
    ids.filter((id) => byId.has(id)).map((id) => [relation, byId.get(id)]),
  );
  const panes = make("div", { className: "panes" }, pane(trace, "Rollout", link(trace, trace.id)));
  if (others.length) {
    const choice = make("select", { ariaLabel: "Beside it", onchange: () => open(trace, choice.selectedIndex) });
    for (const [relation, other] of others) {
      const told = `${RELATIONS[relation]}: ${other.condition}, ${outcomes.get(other.outcome).name}`;
      choice.append(make("option", {}, relation === "match" ? RELATIONS.match : told));
    }
    choice.selectedIndex = beside;
    panes.append(pane(others[beside][1], choice, link(others[beside][1], "open")));
  }
  const key = data.roles[trace.task].map(([role, colour]) => swatch(role.replaceAll("_", " "), colour));
  $("opened").replaceChildren(make("div", { className: "key" }, ...key), panes);
  redraw();
  for (const text of panes.querySelectorAll(".text")) reveal(text, text.querySelector(".found"));
}

function redraw() {
  for (const canvas of $("opened").querySelectorAll("canvas")) canvas.redraw();
}

// Links

function linkedId() {
  try {
    return decodeURIComponent(location.hash.slice(1));
  } catch {
    return location.hash.slice(1);
  }
}

function follow() {
  const id = linkedId();
  const trace = byId.get(id) ?? data.traces.find((other) => other.source === id);
  if (trace) open(trace);
  else if (!id || $(id)) return;
  else {
    const command = make("code", {}, `viewer.ids=[${id}]`);
    const advice = [`The rollout ${id} is not in this page. If the study has it, add `, command, " to satdyn.analyze."];
    $("opened").replaceChildren(make("p", { className: "notice" }, ...advice));
  }
  markCurrent();
  $("opened").scrollIntoView();
}

data.traces.sort((a, b) => FILTERS.reduce((order, key) => order || collator.compare(a[key], b[key]), 0));
fillFilters();
list();
$("filters").addEventListener("input", () => {
  listed = PAGE;
  list();
});
$("more").addEventListener("click", () => {
  listed += PAGE;
  list();
});
addEventListener("hashchange", follow);
addEventListener("resize", redraw);
follow();
