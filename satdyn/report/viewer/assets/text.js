// A trace's text: a row for each unit, with its hits and formulas, and the notes between the rows.

const MOST_INDENT = 12;

function fillText(box, trace) {
  const notes = notesOf(trace).reverse();
  const nodes = document.createDocumentFragment();
  const addNotes = (unit) => {
    while (notes.length && notes.at(-1)[0] <= unit) {
      const [after, node] = notes.pop();
      node.dataset.after = after;
      nodes.append(node);
    }
  };
  const row = rowMaker(trace);
  const marked = new Set(markedUnits(trace));
  let nHits = 0;
  if (!trace.units) nodes.append(divider("the response is empty"));
  for (const stretch of stretchesOf(trace)) {
    if (stretch.pieces === trace.tail) {
      nodes.append(divider(`${count(trace.omitted, "character")} left out: raise viewer.trace_chars to see them`, ".alert.gap"));
    }
    const hits = hitsIn(stretch.text).map((hit) => ({ ...hit, hit: ++nHits }));
    let [indent, before] = [0, ""];
    contentsOf(stretch, hits, marked).forEach((content, offset) => {
      const space = before.slice(before.trimEnd().length).split("\n");
      if (space.length > 1) indent = Math.min(space.at(-1).length, MOST_INDENT);
      before = stretch.pieces[offset];
      addNotes(stretch.first + offset - 1);
      if (content.length) nodes.append(row(stretch.first + offset, content, indent, space.length > 2));
    });
  }
  addNotes(Infinity);
  box.replaceChildren(nodes);
}

// For each unit of a stretch, its strings, hits and formulas.
function contentsOf({ pieces, first, text }, hits, marked) {
  const cuts = [0];
  for (const piece of pieces) cuts.push(cuts.at(-1) + piece.length);
  const formulas = placeFormulas(withoutHits(formulasIn(text), hits), cuts, (offset) => marked.has(first + offset));
  const spans = [...hits, ...formulas].sort((a, b) => a.start - b.start);
  let next = 0;
  return pieces.map((_, offset) => {
    const whole = text.slice(cuts[offset], cuts[offset + 1]);
    const end = cuts[offset] + whole.trimEnd().length;
    let at = cuts[offset + 1] - whole.trimStart().length;
    const content = [];
    while (next < spans.length && spans[next].end <= at) next++;
    for (let place = next; at < end && spans[place]?.start < end; place++) {
      const span = spans[place];
      const [from, to] = [Math.max(at, span.start), Math.min(end, span.end)];
      const node = span.source ? formula(span.source) : make("mark.hit", {}, text.slice(from, to));
      if (span.hit) node.dataset.hit = span.hit;
      content.push(text.slice(at, from), node);
      at = to;
    }
    return at < end ? [...content, text.slice(at, end)] : content;
  });
}

// A formula that holds a hit is shown as it was written, so that the hit can be marked.
function withoutHits(formulas, hits) {
  let next = 0;
  return formulas.filter(({ start, end }) => {
    while (hits[next]?.end <= start) next++;
    return !(hits[next]?.start < end);
  });
}

// A formula over several units goes whole to the one in its middle, by moving `cuts`. Where that
// would empty a unit with a mark, it is shown as it was written.
function placeFormulas(formulas, cuts, isMarked) {
  let first = 0;
  return formulas.filter(({ start, end }) => {
    while (cuts[first + 1] <= start) first++;
    const covered = [first];
    while (cuts[covered.at(-1) + 1] < end) covered.push(covered.at(-1) + 1);
    const host = covered.findLast((unit) => cuts[unit] <= (start + end) / 2);
    if (covered.some((unit) => unit !== host && isMarked(unit))) return false;
    for (const unit of covered.slice(1)) cuts[unit] = unit <= host ? start : end;
    return true;
  });
}

function rowMaker(trace) {
  const slips = new Set(slipUnits(trace));
  const events = new Map();
  let nBursts = 0;
  for (const burst of trace.backtracks?.bursts ?? []) {
    if (burst.length > 1) nBursts++;
    burst.forEach(([unit, score], place) => {
      const inBurst = `burst ${nBursts}, ${place + 1} of ${burst.length} · score ${score}`;
      events.set(unit, burst.length > 1 ? [inBurst, ".burst"] : [`backtrack · score ${score}`, ""]);
    });
  }
  let lastRole;
  return (unit, content, indent, spaced) => {
    const [role, colour] = legendOf(trace).roles[trace.roles?.[unit]] ?? [];
    const [event, kind] = events.get(unit) ?? [];
    const words = make(`div.unit${kind ?? ""}`, {}, content);
    if (event) words.dataset.event = event;
    if (indent) words.style.setProperty("--indent", indent);
    // A role is named where it begins, and again after a slip's note.
    const name = role && make("span.role", {}, (role !== lastRole || slips.has(unit) || slips.has(unit - 1)) && inWords(role));
    lastRole = role;
    const kinds = [slips.has(unit) && ".slipped", spaced && ".spaced", unit < trace.forkAt && ".kept"].filter(Boolean).join("");
    const node = make(`div.row${kinds}`, {}, make("span.index", {}, String(unit + 1)), name, words);
    node.dataset.unit = unit;
    return colour ? tinted(node, colour) : node;
  };
}

// The row of a unit. For one that is left out, its note or the gap.
function rowOf(box, trace, unit) {
  if (trace.tail && trace.head.length <= unit && unit < trace.tailAt) {
    return box.querySelector(`[data-after="${unit}"]`) ?? box.querySelector(".gap");
  }
  return [...box.querySelectorAll(".row")].find((node) => node.dataset.unit >= unit) ?? box.lastElementChild;
}

function reveal(box, ...nodes) {
  for (const node of box.querySelectorAll(".here")) node.classList.remove("here");
  for (const node of nodes) node.classList.add("here");
  // Branches and inserted text stand above their row, and come into sight with it.
  let [top] = nodes;
  while (top?.previousElementSibling?.matches(".branches, .inserted, .fork")) top = top.previousElementSibling;
  if (top) scrollWithin(box, top);
}
