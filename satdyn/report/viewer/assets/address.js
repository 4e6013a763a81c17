// The viewer's state, and the fragment of the address that holds it. Every value is text.

const FILTERS = ["task", "model", "level", "condition", "outcome", "cause", "has"];
const BLANK = Object.fromEntries(["trace", "at", "beside", ...FILTERS, "q", "hit", "sort", "math"].map((key) => [key, ""]));
let state = BLANK;

function fragmentOf(values) {
  const set = Object.keys(BLANK).filter((key) => values[key]).map((key) => [key, values[key]]);
  const bare = set.length === 1 && values.trace && !$(values.trace);
  return `#${bare ? encodeURIComponent(values.trace) : new URLSearchParams(set.length ? set : { trace: "" })}`;
}

// Null where the fragment is empty, or names a part of the page.
function stateInAddress() {
  const fragment = location.hash.slice(1);
  let id = fragment;
  try {
    id = decodeURIComponent(fragment);
  } catch {
    // A stray "%" stands for itself.
  }
  if (!id || $(id)) return null;
  if (findTrace(id) || !fragment.includes("=")) return { ...BLANK, trace: id };
  const given = new URLSearchParams(fragment);
  return Object.fromEntries(Object.keys(BLANK).map((key) => [key, given.get(key) ?? ""]));
}

// Small steps, such as typing and moving in a trace, replace the history's entry.
function go(changes, { replace = false, ...how } = {}) {
  const next = { ...state, ...changes };
  if (next.trace !== state.trace) {
    Object.assign(next, { at: "", hit: "", beside: state.beside === "none" ? "none" : "" }, changes);
  }
  const fragment = fragmentOf(next);
  const same = fragment === location.hash;
  history[(replace && stateInAddress()) || same ? "replaceState" : "pushState"](null, "", fragment);
  show(next, how);
}

// Its address leaves the filters out, so it can be shared. A plain click keeps them.
function link(changes, ...children) {
  const onclick = (event) => {
    event.stopPropagation();
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    go({ hit: "", ...changes }, { focus: true });
  };
  return make("a", { href: fragmentOf(changes), onclick }, ...children);
}

// Units count from 0 in the data, and from 1 wherever a reader sees them.
const placeIn = (trace, unit) => ({ trace: trace.id, at: String(unit + 1) });
