// The filters, and the sortable list of the traces that pass them.

const PAGE = 200;
const collator = new Intl.Collator("en", { numeric: true });
const HAS = {
  slips: (trace) => trace.slips?.length ?? 0,
  bursts: (trace) => burstsOf(trace).length,
  flags: (trace) => flagsOf(trace).length,
  reruns: (trace) => trace.companions.rerun?.length ?? 0,
  branches: (trace) => trace.companions.branch?.length ?? 0,
  inserts: (trace) => trace.inserts?.length ?? 0,
};
const occurring = Object.keys(HAS).filter((key) => data.traces.some(HAS[key]));
const varies = (value) => new Set(data.traces.map(value)).size > 1;

// A `minor` column is left out on a narrow screen.
const COLUMNS = [
  { key: "rollout", value: (trace) => trace.id, cell: (trace) => Object.assign(link({ trace: trace.id }, trace.id), { tabIndex: -1 }) },
  { key: "model", value: modelOf },
  { key: "task", value: (trace) => trace.task, minor: true },
  { key: "level", value: (trace) => trace.level, minor: true },
  { key: "condition", value: conditionOf, minor: true },
  { key: "label", value: (trace) => trace.label ?? "", minor: true },
  { key: "outcome", value: (trace) => outcomes.get(trace.outcome).name, cell: outcomeOf },
  { key: "cause", value: (trace) => inWords(trace.cause ?? "") },
  { key: "words", value: (trace) => trace.words, numeric: true },
  ...occurring.map((key) => ({ key, value: HAS[key], numeric: true })),
].filter(({ key, value }) => !["task", "label", "condition", "cause"].includes(key) || varies(value));
const HITS = { key: "hits", value: hitCount, numeric: true };
const columns = () => (search().pattern ? [COLUMNS[0], HITS, ...COLUMNS.slice(1)] : COLUMNS);

let listed = [];

function fillFilters() {
  const names = { outcome: (value) => outcomes.get(value).name, cause: inWords };
  for (const key of FILTERS) {
    const values = key === "has" ? occurring : [...new Set(data.traces.map((trace) => trace[key]))].filter(Boolean).sort(collator.compare);
    $(`filter-${key}`).append(...values.map((value) => make("option", { value }, names[key]?.(value) ?? value)));
    $(`filter-${key}`).parentNode.hidden = values.length < (key === "task" ? 2 : 1);
  }
}

function showFilters() {
  for (const key of FILTERS) {
    const select = $(`filter-${key}`);
    // An address may ask for a value that no trace here has.
    if (![...select.options].some(({ value }) => value === state[key])) select.append(make("option", { value: state[key] }, state[key]));
    select.value = state[key];
    if (state[key]) select.parentNode.hidden = false;
  }
  $("clear").hidden = ![...FILTERS, "q"].some((key) => state[key]);
}

function passes(trace, filters) {
  const holds = (key) => (key === "has" ? occurring.includes(filters.has) && HAS[filters.has](trace) : trace[key] === filters[key]);
  return FILTERS.every((key) => !filters[key] || holds(key));
}

function drawList() {
  listed = data.traces.filter((trace) => passes(trace, state) && isFound(trace));
  const descending = state.sort.startsWith("-");
  const sorted = columns().find(({ key }) => key === state.sort.replace(/^-/, ""));
  if (sorted) {
    const compare = sorted.numeric ? (a, b) => a - b : collator.compare;
    listed.sort((a, b) => (descending ? -1 : 1) * compare(sorted.value(a), sorted.value(b)));
  }
  const hadFocus = $("headings").contains(document.activeElement);
  $("headings").replaceChildren(...columns().map((column) => heading(column, column === sorted, descending)));
  if (hadFocus) $("headings").querySelector("[aria-sort] button")?.focus();
  $("rows").replaceChildren();
  $("list").scrollTop = 0;
  extendList(PAGE);
  $("count").textContent = `${number(listed.length)} of ${count(data.traces.length, "trace")} in this page`;
}

const cellKind = (tag, { numeric, minor }) => tag + (numeric ? ".n" : "") + (minor ? ".minor" : "");

function heading(column, isSorted, descending) {
  // Counts start with the largest.
  const sort = ((isSorted ? !descending : column.numeric) ? "-" : "") + column.key;
  const ariaSort = isSorted ? (descending ? "descending" : "ascending") : null;
  const button = make("button", { type: "button", onclick: () => go({ sort }) }, capital(column.key));
  return make(cellKind("th", column), { scope: "col", ariaSort }, button);
}

function extendList(length) {
  const shown = columns();
  for (const trace of listed.slice($("rows").children.length, length)) {
    const cells = shown.map((column) => {
      const value = column.value(trace);
      return make(cellKind("td", column), {}, column.cell?.(trace) ?? (column.numeric ? value && number(value) : value));
    });
    $("rows").append(make("tr", { onclick: () => go({ trace: trace.id }, { focus: true }) }, cells));
  }
  $("more").hidden = listed.length <= $("rows").children.length;
}

// The list is one stop for the Tab key: the open trace's row, or the first.
function markCurrent(trace) {
  const place = listed.indexOf(trace);
  extendList(place + 1);
  const [rows, box] = [$("rows"), $("list").getBoundingClientRect()];
  rows.querySelector(".current")?.classList.remove("current");
  rows.querySelector("[tabindex='0']")?.setAttribute("tabindex", -1);
  rows.children[Math.max(place, 0)]?.querySelector("a").setAttribute("tabindex", 0);
  if (place >= 0) {
    const row = rows.children[place];
    row.classList.add("current");
    const { top, bottom } = row.getBoundingClientRect();
    if (top < box.top + $("headings").offsetHeight || bottom > box.bottom) scrollWithin($("list"), row);
  }
  $("place").textContent = place < 0 ? count(listed.length, "trace") : `${number(place + 1)} of ${number(listed.length)}`;
}
