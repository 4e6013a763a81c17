// Moving between traces, hits and marks, by key or by button.

function stepTrace(step, how = { focus: true }) {
  const place = listed.indexOf(panes.own?.trace);
  const next = place < 0 ? listed.at(step > 0 ? 0 : -1) : listed[place + step];
  if (next) go({ trace: next.id }, how);
}

// Past a trace's last hit comes the first hit of the next trace in the list that has one.
function stepHit(step, how = { focus: true }) {
  const trace = panes.own?.trace;
  // Typing marks the first hit, but may leave it off the screen.
  const hit = currentHit(trace) + (state.hit || !currentHit(trace) || isTextInSight() ? step : 0);
  if (trace && hit >= 1 && hit <= hitCount(trace)) return go({ hit: String(hit), at: "" }, { replace: true, ...how });
  const place = listed.indexOf(trace);
  const around = [...listed.slice(place + 1), ...listed.slice(0, Math.max(place, 0))];
  const next = (step > 0 ? around : around.reverse()).find(hitCount) ?? (trace && hitCount(trace) ? trace : listed[0]);
  if (next && search().pattern) go({ trace: next.id, at: "", hit: String(step > 0 ? 1 : hitCount(next)) }, how);
}

function isTextInSight() {
  const { top, bottom } = panes.own.text.getBoundingClientRect();
  return top >= 0 && bottom <= innerHeight + 1;
}

// To the next of some units of the open trace, and round again after the last.
const stepAmong = (unitsOf) => (step) => {
  if (!panes.own) return;
  const { trace } = panes.own;
  const units = unitsOf(trace).filter((unit) => unit != null).sort((a, b) => step * (a - b));
  const now = parseInt(state.at) - 1;
  const unit = units.find((each) => step * (each - now) > 0) ?? units[0];
  if (unit != null) go({ ...placeIn(trace, unit), hit: "" }, { replace: true, focus: true });
};

const focusList = () => $("rows").querySelector("[tabindex='0']")?.focus();
const toggleMath = () => go({ math: state.math ? "" : "source" }, { replace: true });

// Each takes 1, or -1 where Shift is held.
const KEYS = new Map([
  ["j", () => stepTrace(1)],
  ["k", () => stepTrace(-1)],
  ["arrowright", () => stepTrace(1)],
  ["arrowleft", () => stepTrace(-1)],
  ["n", (step) => stepHit(step)],
  ["s", stepAmong(slipUnits)],
  ["d", stepAmong((trace) => [trace.decisive])],
  ["b", stepAmong((trace) => burstsOf(trace).map((burst) => burst[0][0]))],
  ["f", stepAmong(flagsOf)],
  ["i", stepAmong(forkUnits)],
  ["m", toggleMath],
  ["/", () => $("search").select()],
  ["escape", focusList],
]);

function isViewerInSight() {
  const { top, bottom } = $("browser").getBoundingClientRect();
  return top < innerHeight && bottom > 0;
}

function onKey(event) {
  const { target, key, shiftKey } = event;
  if (!isViewerInSight() || event.ctrlKey || event.metaKey || event.altKey) return;
  if (target.matches("input:not([type=checkbox]), select, textarea")) {
    if (key !== "Escape") return;
    // Out of the field, so that the other keys work again.
    event.preventDefault();
    return panes.own && isTextInSight() ? panes.own.text.focus({ preventScroll: true }) : focusList();
  }
  const inList = $("rows").contains(target);
  if (inList && (key === "ArrowDown" || key === "ArrowUp")) {
    event.preventDefault();
    if (!target.closest("tr").nextSibling) extendList($("rows").children.length + PAGE);
    target.closest("tr")[key === "ArrowDown" ? "nextSibling" : "previousSibling"]?.querySelector("a").focus();
  }
  // In a table the arrows scroll it, and with Shift they select text.
  const isOwnArrow = key.startsWith("Arrow") && (shiftKey || target.closest(".scroll"));
  if (isOwnArrow || !KEYS.has(key.toLowerCase())) return;
  event.preventDefault();
  KEYS.get(key.toLowerCase())(shiftKey ? -1 : 1);
}
