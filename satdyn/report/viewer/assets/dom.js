// Small helpers. Text reaches the page only as text nodes, so model output is never markup.

const $ = (id) => document.getElementById(id);
const number = (value) => value.toLocaleString("en");
const count = (n, noun, plural = `${noun}s`) => `${number(n)} ${n === 1 ? noun : plural}`;
const inWords = (code) => code.replaceAll("_", " ");
const capital = (text) => text[0].toUpperCase() + text.slice(1);
const sum = (values) => values.reduce((total, value) => total + value, 0);
const separated = (items, separator) => items.flatMap((item, place) => (place ? [separator, item] : [item]));

// `kind` is a tag with any classes, such as "p.small". A child may be a list, or missing.
function make(kind, properties, ...children) {
  const [tag, ...classes] = kind.split(".");
  const node = Object.assign(document.createElement(tag), properties);
  node.classList.add(...classes);
  for (const child of children.flat(2)) if (child) node.append(child);
  return node;
}

function tinted(node, colour) {
  node.style.setProperty("--colour", colour);
  return node;
}

const swatch = (name, colour) => make("span.swatch", {}, tinted(make("i.dot"), colour), name);

// Scrolls a box, and not the page, to put a node a third of the way down it.
function scrollWithin(box, node) {
  box.scrollTop += node.getBoundingClientRect().top - box.getBoundingClientRect().top - box.clientHeight / 3;
}
