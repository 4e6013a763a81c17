// Formulas, built from the trees that typeset.py made.

const formulaTrees = new Map(Object.entries(data.formulas));
const formulaPattern = new RegExp(data.formulaPattern, "g");

function mathElement([tag, ...parts]) {
  const node = document.createElementNS("http://www.w3.org/1998/Math/MathML", tag);
  for (const part of parts) {
    if (typeof part === "string") node.append(part);
    else if (Array.isArray(part)) node.append(mathElement(part));
    else for (const [name, value] of Object.entries(part)) node.setAttribute(name, value);
  }
  return node;
}

function formulasIn(text) {
  if (state.math === "source") return [];
  return Array.from(text.matchAll(formulaPattern))
    .filter(([source]) => formulaTrees.has(source))
    .map(({ index, 0: source }) => ({ start: index, end: index + source.length, source }));
}

function formula(source) {
  const math = mathElement(formulaTrees.get(source));
  return make(math.hasAttribute("display") ? "span.formula.block" : "span.formula", { title: source }, math);
}

// A text as a list of strings and formulas.
function typeset(text) {
  const nodes = [];
  let at = 0;
  for (const { start, end, source } of formulasIn(text)) {
    nodes.push(text.slice(at, start), formula(source));
    at = end;
  }
  return [...nodes, text.slice(at)];
}

function typesetAnswer(answer) {
  const source = `\\(${answer}\\)`;
  return state.math !== "source" && formulaTrees.has(source) ? formula(source) : answer;
}
