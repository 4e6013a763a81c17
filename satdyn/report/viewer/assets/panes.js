// The open trace, and the one beside it. A pane is built anew only when its trace changes.

const panes = { own: null, beside: null };

function makePane(trace, side) {
  const text = make("div.text", { tabIndex: 0, role: "region", ariaLabel: `The text of ${trace.id}` });
  const pick = (unit) => (side === "own" ? go(placeIn(trace, unit), { replace: true, focus: true }) : reveal(text, rowOf(text, trace, unit)));
  const overview = make("div.overview", {}, trace.units && [strip(trace, pick), stripKey(trace)]);
  const node = make("article.trace", {}, facts(trace, side), overview, text);
  if (side === "beside") {
    // A link to a place in this trace moves this pane, and leaves the open trace alone.
    const stay = (event) => {
      const target = new URLSearchParams(event.target.closest("a")?.hash.slice(1));
      if (target.get("trace") !== trace.id || target.has("beside") || event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      event.stopPropagation();
      pick(target.get("at") - 1);
    };
    node.addEventListener("click", stay, { capture: true });
  }
  fillText(text, trace);
  return { trace, side, node, text };
}

function refill(pane, factsToo) {
  const top = pane.text.scrollTop;
  fillText(pane.text, pane.trace);
  pane.text.scrollTop = top;
  if (factsToo) pane.node.firstChild.replaceWith(facts(pane.trace, pane.side));
}

// Branches are opened from their sentences, so none is beside its parent until it is asked for.
function besideOf(trace) {
  const others = companionsOf(trace);
  const chosen = others.find(([, other]) => other.id === state.beside) ?? others.find(([relation]) => relation !== "branch");
  return state.beside === "none" ? undefined : chosen?.[1];
}

function describeCompanion([relation, other]) {
  if (relation === "match") return `${RELATIONS.match}: ${modelOf(other)}`;
  const what = relation === "branch" ? `${forkPlace(other.forkAt)}, ${insertName(other.insert)}` : other.condition;
  return `${RELATIONS[relation]}: ${what}, ${outcomes.get(other.outcome).name}`;
}

// Returns the panes that are new.
function showPanes(trace) {
  const wanted = { own: trace, beside: trace && besideOf(trace) };
  const fresh = [];
  if (trace !== panes.own?.trace) {
    const options = (trace ? companionsOf(trace) : []).map((each) => make("option", { value: each[1].id }, describeCompanion(each)));
    $("beside").replaceChildren(...options, make("option", { value: "none" }, "nothing"));
    $("beside").parentNode.hidden = !options.length;
    $("own-link").replaceChildren(trace ? link({ trace: trace.id }, trace.id) : "");
  }
  for (const side of ["own", "beside"]) {
    if (wanted[side] === panes[side]?.trace) continue;
    panes[side]?.node.remove();
    panes[side] = wanted[side] ? makePane(wanted[side], side) : null;
    if (!panes[side]) continue;
    $("panes")[side === "own" ? "prepend" : "append"](panes[side].node);
    fresh.push(panes[side]);
  }
  $("beside").value = wanted.beside?.id ?? "none";
  $("beside-link").replaceChildren(wanted.beside ? link({ trace: wanted.beside.id }, "open") : "");
  $("panes").classList.toggle("two", Boolean(wanted.beside));
  $("workspace").hidden = !trace;
  $("absent").hidden = Boolean(trace) || !state.trace;
  // An address can come from anyone, so only a plain name goes into the command.
  $("absent-id").textContent = /^[\w./:-]+$/.test(state.trace) ? state.trace : "ID";
  redrawStrips();
  return fresh;
}

function redrawStrips() {
  for (const canvas of $("panes").querySelectorAll("canvas")) canvas.redraw();
}

// Where a branch and its parent part, if the two are side by side or the branch is alone.
function forkOf({ trace }) {
  const other = [panes.own, panes.beside].find((pane) => pane?.trace.companions.parent?.includes(trace.id));
  return trace.forkAt ?? other?.trace.forkAt;
}

// Scrolls a pane's text to its place: that of the address, else a hit, else a fork.
function land(pane) {
  const { trace, text, side } = pane;
  const at = side === "own" && parseInt(state.at);
  const hit = side === "own" ? currentHit(trace) : Math.min(1, hitCount(trace));
  if (at) reveal(text, rowOf(text, trace, at - 1));
  else if (hit) reveal(text, ...text.querySelectorAll(`[data-hit="${hit}"]`));
  else if (forkOf(pane) != null) reveal(text, rowOf(text, trace, forkOf(pane)));
  else reveal(text);
}
