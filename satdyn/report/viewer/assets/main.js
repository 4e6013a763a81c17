// Draws the viewer from its state, and connects its controls.

const LISTING = [...FILTERS, "q", "sort"];
// Typing is searched for once it pauses this many milliseconds.
const PAUSE = 120;

// `scroll` brings the open trace on screen. `focus` does too, and gives it the keyboard.
function show(next, { focus = false, scroll = focus, first = false } = {}) {
  const before = state;
  const changed = (...keys) => first || keys.some((key) => next[key] !== before[key]);
  const trace = findTrace(next.trace);
  state = trace ? { ...next, trace: trace.id } : next;
  if (changed("q") && $("search").value !== state.q) $("search").value = state.q;
  $("source").checked = state.math === "source";
  showFilters();
  if (changed(...LISTING)) drawList();
  markCurrent(trace);
  $("hits").textContent = describeHits(trace, listed);
  $("hit-steps").hidden = !search().pattern;

  const [hadTwo, hadFocus] = [Boolean(panes.beside), $("panes").contains(document.activeElement)];
  const fresh = showPanes(trace);
  for (const pane of [panes.own, panes.beside].filter(Boolean)) {
    if (!fresh.includes(pane) && changed("q", "math")) refill(pane, changed("math"));
    const moved = pane === panes.own && (scroll || changed("at", "hit") || hadTwo !== Boolean(panes.beside) || (state.at && changed("math")));
    if (fresh.includes(pane) || moved || changed("q")) land(pane);
  }
  if (scroll) bringOnScreen(trace);
  if (trace && (focus || (hadFocus && document.activeElement === document.body))) panes.own.text.focus({ preventScroll: true });
}

function bringOnScreen(trace) {
  $(state.trace ? "opened" : "browser").scrollIntoView({ behavior: "instant" });
  // On a narrow screen the text lies below the facts.
  if (trace && panes.own.text.querySelector(".here")) panes.own.text.scrollIntoView({ block: "nearest", behavior: "instant" });
}

// An address that names another part of the page keeps the viewer's state in its history entry.
function followAddress(first) {
  const named = stateInAddress();
  const moved = named && (first || !isViewerInSight() || ["trace", "at", "hit"].some((key) => named[key] !== state[key]));
  show(named ?? history.state?.viewer ?? state, { focus: Boolean(moved), first });
  if (!named) history.replaceState({ viewer: state }, "");
}

function connect() {
  let typing;
  const searchNow = () => {
    clearTimeout(typing);
    const q = $("search").value;
    if (q !== state.q) go({ q, hit: "", at: "" }, { replace: Boolean(state.q && q) });
  };
  $("search").oninput = () => {
    clearTimeout(typing);
    typing = setTimeout(searchNow, data.traces.length > PAGE ? PAUSE : 0);
  };
  $("search").onkeydown = ({ key, shiftKey }) => {
    if (key !== "Enter") return;
    const isNew = $("search").value !== state.q;
    searchNow();
    if (isNew && currentHit(panes.own?.trace)) go({ hit: "1" }, { replace: true, scroll: true });
    else stepHit(shiftKey ? -1 : 1, { scroll: true });
  };
  for (const key of FILTERS) $(`filter-${key}`).onchange = ({ target }) => go({ [key]: target.value });
  $("clear").onclick = () => go(Object.fromEntries([...FILTERS, "q", "hit"].map((key) => [key, ""])));
  $("more").onclick = () => extendList($("rows").children.length + PAGE);
  $("beside").onchange = ({ target }) => go({ beside: target.value });
  $("source").onchange = toggleMath;
  $("source").parentNode.hidden = !formulaTrees.size;
  for (const [name, step] of [["previous", -1], ["next", 1]]) {
    $(`${name}-trace`).onclick = () => stepTrace(step, { scroll: true });
    $(`${name}-hit`).onclick = () => stepHit(step, { scroll: true });
  }
  addEventListener("keydown", onKey);
  addEventListener("hashchange", () => followAddress(false));
  addEventListener("resize", fit);
}

// A finding's link opens the first of its traces at the decisive sentence, if the page has any.
function linkFindings() {
  for (const node of document.querySelectorAll(".to-traces")) {
    const filters = Object.fromEntries(new URLSearchParams(node.dataset.filters));
    const trace = data.traces.find((each) => passes(each, filters) && !each.companions.parent && !each.live);
    if (!trace) continue;
    const place = trace.decisive == null ? { trace: trace.id } : placeIn(trace, trace.decisive);
    Object.assign(node, { href: fragmentOf({ ...filters, ...place }), hidden: false });
  }
}

// The open trace fills what the page's bar and ours leave of the screen.
function fit() {
  $("viewer").style.setProperty("--bar", `${$("bar").offsetHeight}px`);
  redrawStrips();
}

data.traces.sort((a, b) => FILTERS.slice(0, 5).reduce((order, key) => order || collator.compare(a[key], b[key]), 0));
fillFilters();
connect();
linkFindings();
fit();
followAddress(true);
// A reload would else put the page back where it was, and not at the trace.
addEventListener("load", () => stateInAddress() && setTimeout(bringOnScreen, 0, panes.own?.trace));
