// Search for a phrase, in any case, and with any white space between its words.

let searched = { query: "", pattern: null, counts: new Map() };

function search() {
  const query = state.q.trim();
  if (query !== searched.query) {
    const words = query.split(/\s+/).map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
    searched = { query, pattern: query ? new RegExp(words.join("\\s+"), "gi") : null, counts: new Map() };
  }
  return searched;
}

function hitsIn(text) {
  const { pattern } = search();
  return pattern ? Array.from(text.matchAll(pattern), ({ index, 0: found }) => ({ start: index, end: index + found.length })) : [];
}

function hitCount(trace) {
  const { pattern, counts } = search();
  if (!pattern) return 0;
  if (!counts.has(trace)) counts.set(trace, sum(stretchesOf(trace).map(({ text }) => text.match(pattern)?.length ?? 0)));
  return counts.get(trace);
}

function isFound(trace) {
  const { pattern } = search();
  return !pattern || hitCount(trace) > 0 || [trace.id, trace.source, trace.problem].some((name) => name?.match(pattern));
}

// From 1. With no place of its own in the address, a trace opens at its first hit.
function currentHit(trace) {
  const n = trace ? hitCount(trace) : 0;
  return n && !state.at ? Math.max(1, Math.min(n, parseInt(state.hit) || 1)) : 0;
}

function describeHits(trace, listed) {
  if (!search().pattern) return "";
  const counts = listed.map(hitCount).filter(Boolean);
  if (!counts.length) return listed.length ? `${count(listed.length, "trace")} by name` : "no hits";
  const all = `${count(sum(counts), "hit")} in ${count(counts.length, "trace")}`;
  if (!trace) return all;
  const [hit, n] = [currentHit(trace), hitCount(trace)];
  return `${hit ? `${number(hit)} of ${number(n)}` : n ? number(n) : "none"} here · ${all}`;
}
