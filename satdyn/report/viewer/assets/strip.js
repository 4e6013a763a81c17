// The strip above a text: the warning score, then the roles, then the marks.

const [INK, FAINT, ALERT, SLIP, EVENT, BRANCH] = ["#222", "#e4e4e4", "#b34700", "#c1121f", "#882255", "#332288"];
// A click this many pixels from a mark is a click on it.
const REACH = 8;

// Branches and inserts lie between two units, and belong to the later one.
const forkUnits = (trace) =>
  [...(trace.branches ?? []).map(({ at }) => at), ...(trace.inserts ?? []).map(([at]) => at), trace.forkAt].filter((at) => at != null);

function markedUnits(trace) {
  const events = trace.backtracks?.bursts.flat().map(([unit]) => unit) ?? [];
  return [...slipUnits(trace), ...events, ...flagsOf(trace), ...forkUnits(trace), trace.decisive].filter((unit) => unit != null);
}

function strip(trace, onPick) {
  const canvas = make("canvas", { role: "img", ariaLabel: "The whole trace", title: "The whole trace. Click to go to a place in it." });
  canvas.redraw = () => drawStrip(canvas, trace);
  canvas.onclick = ({ offsetX }) => {
    const step = canvas.clientWidth / trace.units;
    const distance = (unit) => Math.abs((unit + 0.5) * step - offsetX);
    const [nearest] = markedUnits(trace).filter((unit) => distance(unit) <= REACH).sort((a, b) => distance(a) - distance(b));
    const clicked = Math.min(trace.units - 1, Math.floor(offsetX / step));
    // The bar under a burst leads to its nearest event.
    const burst = burstsOf(trace).find((events) => events[0][0] <= clicked && clicked <= events.at(-1)[0]);
    const [event] = burst?.map(([unit]) => unit).sort((a, b) => distance(a) - distance(b)) ?? [];
    onPick(nearest ?? event ?? clicked);
  };
  return canvas;
}

function drawStrip(canvas, trace) {
  const scores = trace.warning?.scores.filter((score) => score != null) ?? [];
  const top = scores.length ? 36 : 0;
  const [width, height] = [canvas.clientWidth, top + 26];
  canvas.style.height = `${height}px`;
  [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  const step = width / trace.units;
  const box = (colour, x, y, wide, tall) => {
    pen.fillStyle = colour;
    pen.fillRect(x, y, wide, tall);
  };
  const tick = (colour, place, y, tall, wide = 3) => box(colour, Math.max(0, Math.min(width - wide, place * step - wide / 2)), y, wide, tall);

  box(FAINT, 0, top, width, 12);
  trace.roles?.forEach((role, unit) => box(legendOf(trace).roles[role][1], unit * step, top, Math.max(1, step), 12));
  for (const burst of trace.backtracks?.bursts ?? []) {
    box(EVENT, (burst[0][0] + 0.5) * step, top + 21, (burst.at(-1)[0] - burst[0][0]) * step, 3);
    for (const [unit] of burst) tick(EVENT, unit + 0.5, top + 18, 6, 2);
  }
  for (const unit of slipUnits(trace)) tick(SLIP, unit + 0.5, top + 14, 10);
  for (const unit of forkUnits(trace)) tick(BRANCH, unit, top, 26, 2);
  if (trace.decisive != null) tick(INK, trace.decisive + 0.5, top + 13, 13, 5);
  if (scores.length) {
    const { threshold } = trace.warning;
    const [low, high] = [Math.min, Math.max].map((end) => scores.reduce((a, b) => end(a, b), threshold));
    const y = (score) => 3 + (top - 8) * (1 - (score - low) / (high - low || 1));
    pen.strokeStyle = INK;
    pen.beginPath();
    trace.warning.scores.forEach((score, unit) => score != null && pen.lineTo((unit + 0.5) * step, y(score)));
    pen.stroke();
    pen.strokeStyle = ALERT;
    pen.setLineDash([4, 3]);
    pen.stroke(new Path2D(`M0 ${y(threshold)}H${width}`));
  }
  for (const unit of flagsOf(trace)) tick(ALERT, unit + 0.5, 0, height, 2);
}

// The roles and marks that this strip has.
function stripKey(trace) {
  const used = new Set(trace.roles);
  const roles = legendOf(trace).roles.filter((_, code) => used.has(code));
  const marks = [
    trace.slips && ["slip", SLIP],
    trace.decisive != null && ["decisive", INK],
    trace.backtracks && ["backtrack event", EVENT],
    flagsOf(trace).length && ["flag", ALERT],
    forkUnits(trace).length && ["branch or insert", BRANCH],
  ];
  return make(
    "div.key",
    {},
    roles.map(([role, colour]) => swatch(inWords(role), colour)),
    marks.filter(Boolean).map(([name, colour]) => make("span.tick", {}, swatch(name, colour))),
  );
}
