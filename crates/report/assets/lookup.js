// The search for a node: its activity, its communities and its changes.

const lookup = document.getElementById("lookup");
const search = document.getElementById("search");
const MOST_MATCHES = 12;
const MOST_FELLOWS = 5;
const FIRST_PARTNERS = 6;

const folded = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

const roster = unpacked(lookup.dataset.nodes)
  .json()
  .then(([frame, records]) => ({
    ...frame,
    nodes: records.map(([label, name, activity, communities, remarks, partners], place) => {
      const keys = (name === null ? [label] : [label, name]).map(folded);
      return { place, label, name, activity, communities, remarks, partners, keys };
    }),
  }));

const matches = element("div", lookup, "", "matches");
const story = element("div", lookup, "", "story");
story.id = "node";

// Whole names come first, then beginnings. Within each, the most active nodes do.
async function suggest() {
  const [{ nodes }, sought] = [await roster, folded(search.value.trim())];
  const fits = [(key) => key === sought, (key) => key.startsWith(sought), (key) => key.includes(sought)];
  const found = [...new Set(fits.flatMap((fit) => nodes.filter((node) => node.keys.some(fit))))];
  const more = found.length > MOST_MATCHES ? `The first of ${found.length.toLocaleString("en")}:` : "";
  matches.replaceChildren();
  element("span", matches, !found.length ? "No node has such a name." : sought ? more : "The most active:", "note");
  for (const node of found.slice(0, MOST_MATCHES)) button(matches, node.label, () => go(`#node=${node.place}`));
}

function roundTicks(low, high) {
  const least = (high - low) / 4;
  const step = [1, 2, 5, 10].map((factor) => factor * 10 ** Math.floor(Math.log10(least))).find((step) => step >= least);
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, i) => Number(((first + i) * step).toPrecision(3)));
}

function drawAxes(svg, frame, { left, right, top, bottom, x, y, range }) {
  for (const value of roundTicks(...range)) {
    shape("line", svg, { x1: left, x2: right, y1: y(value), y2: y(value), stroke: FAINT });
    const label = value.toLocaleString("en", { notation: "compact", maximumSignificantDigits: 3 });
    shape("text", svg, { x: left - 7, y: y(value) + 4, "text-anchor": "end", fill: MUTED }, label);
  }
  const upright = `translate(13 ${(top + y(range[0])) / 2}) rotate(-90)`;
  shape("text", svg, { transform: upright, "text-anchor": "middle", fill: INK }, frame.quantity);
  for (const [from, to] of frame.gaps) shape("rect", svg, { x: x(from), y: top, width: x(to) - x(from), height: bottom - top, fill: FAINT });
  drawTicks(svg, frame.ticks, x, bottom, [0, right + 14]);
  shape("text", svg, { x: (left + right) / 2, y: bottom + 37, "text-anchor": "middle", fill: INK }, frame.axis);
}

// The runs of columns in which the node keeps one community. Where it has no tie, it has none.
function spells(frame, node) {
  const spells = [];
  frame.columns.forEach(([label, share], column) => {
    const stage = Math.max(0, frame.stages.findLastIndex(([, [from]]) => from <= share));
    const [last, times] = [spells.at(-1), label.split(" to ")];
    const id = node.activity[column] === 0 ? null : node.communities[stage];
    const [from, to] = [-1, 1].map((side) => (frame.columns[column + side] ? (share + frame.columns[column + side][1]) / 2 : (side + 1) / 2));
    if (last?.id === id) Object.assign(last, { to, end: times.at(-1) }).stages.add(stage);
    else spells.push({ id, from, to, start: times[0], end: times.at(-1), stages: new Set([stage]) });
  });
  return spells.map((spell) => ({ ...spell, label: spell.start === spell.end ? spell.start : `${spell.start} to ${spell.end}` }));
}

function drawCommunities(svg, frame, node, { x, bottom }) {
  for (const { id, from, to, label } of frame.stages.length ? spells(frame, node).filter((spell) => spell.id !== null) : []) {
    const [[fill, ink], width] = [frame.colours[id], x(to) - x(from)];
    const band = shape("g", svg, { "data-tip": `${label}\nCommunity ${id}` });
    shape("rect", band, { x: x(from), y: bottom - 18, width: Math.max(width - 0.5, 0.5), height: 18, fill });
    const name = [`Community ${id}`, `${id}`].find((name) => 7 * name.length + 4 < width);
    if (name) shape("text", band, { x: x(from) + width / 2, y: bottom - 5, "text-anchor": "middle", fill: ink }, name);
  }
}

function drawNode(panel, frame, node) {
  const width = Math.max(300, Math.min(960, lookup.clientWidth));
  const [left, right, top, floor] = [64, width - 14, 10, 160];
  const bottom = floor + (frame.stages.length ? 24 : 0);
  const [low, high] = [Math.min(0, ...node.activity), Math.max(0, ...node.activity)];
  const range = [1.05 * low, high > low ? 1.05 * high : 1];
  const x = (share) => left + share * (right - left);
  const y = (value) => floor - ((value - range[0]) / (range[1] - range[0])) * (floor - top);
  const size = { width, height: bottom + 46, viewBox: `0 0 ${width} ${bottom + 46}` };
  const svg = shape("svg", panel, { ...size, "font-family": "Helvetica, Arial, sans-serif", "font-size": 12 });
  drawAxes(svg, frame, { left, right, top, bottom, x, y, range });
  drawCommunities(svg, frame, node, { x, bottom });
  frame.changes.forEach(([, , share], change) => {
    const isNamed = node.remarks.some((remark) => remark[0] === change);
    const look = isNamed ? { stroke: VERMILION, "stroke-width": 1.5 } : { stroke: MUTED, "stroke-opacity": 0.35 };
    shape("line", svg, { x1: x(share), x2: x(share), y1: top, y2: floor, ...look });
  });
  const points = frame.columns.map(([, share], column) => [x(share), y(node.activity[column])]);
  const followsGap = (column) => frame.gaps.some(([from]) => frame.columns[column - 1][1] < from && from < frame.columns[column][1]);
  const d = points.map((point, column) => `${column === 0 || followsGap(column) ? "M" : "L"}${point}`).join("");
  if (frame.isOverTime) shape("path", svg, { d, fill: "none", stroke: BLUE, "stroke-width": 1.4, class: "curve" });
  const strips = shape("g", svg, { class: "strips" });
  points.forEach(([cx, cy], column) => {
    if (points.length <= 80) shape("circle", svg, { cx, cy, r: frame.isOverTime ? 2.4 : 5, fill: BLUE, "pointer-events": "none" });
    const [from, to] = [-1, 1].map((side) => (cx + (points[column + side]?.[0] ?? cx + 8 * side)) / 2);
    const text = `${frame.columns[column][0]}\n${frame.quantity}: ${node.activity[column]}`;
    shape("rect", strips, { x: from, y: top, width: to - from, height: floor - top, fill: "transparent", "data-tip": text });
  });
  return svg;
}

function tableOf(title, headings) {
  const part = element("div", story);
  element("h4", part, title);
  const table = element("table", element("div", part, "", "scroll"));
  const header = table.createTHead().insertRow();
  headings.forEach((heading) => element("th", header, heading));
  return table.createTBody();
}

function listCommunities(frame, node) {
  const body = tableOf(`Its community${frame.stages.length < frame.columns.length ? ", fitted to whole stretches of time" : ""}`, ["time", "community", "most often with"]);
  for (const { id, label, stages } of spells(frame, node)) {
    const row = body.insertRow();
    element("td", row, label);
    const cell = element("td", row, id === null ? "no tie" : `${id}`, "time");
    const list = element("ul", row.insertCell(), "", "names");
    if (id === null) continue;
    element("i", cell, "", "swatch").style.background = frame.colours[id][0];
    cell.prepend(cell.lastChild);
    const shared = (other) => (other === node ? 0 : [...stages].filter((stage) => other.communities[stage] === id).length);
    const fellows = frame.nodes.map((other) => [shared(other), other]).filter(([count]) => count > 0);
    for (const [, other] of fellows.sort((a, b) => b[0] - a[0]).slice(0, MOST_FELLOWS)) element("li", list, other.label, "node");
    if (frame.isWhole && fellows.length > MOST_FELLOWS) element("li", list, `and ${fellows.length - MOST_FELLOWS} more`, "more");
  }
}

function showPartners(list, frame, [count, known], most) {
  list.replaceChildren();
  for (const [place, weight] of known.slice(0, most)) {
    const item = element("li", list);
    element("span", item, frame.nodes[place].label, "node");
    element("span", item, ` ${Number(weight.toPrecision(2))}`, "more");
  }
  const [shown, rest] = [list.children.length, `and ${(count - list.children.length).toLocaleString("en")} more`];
  if (shown < known.length) button(element("li", list, "", "more"), rest, () => showPartners(list, frame, [count, known], Infinity));
  else if (shown < count || !count) element("li", list, count ? rest : "none", "more");
  offerNodes(list);
}

function listPartners(frame, node) {
  const body = tableOf(frame.partnersTitle, frame.stretches[0] ? ["time", "partners"] : []);
  frame.stretches.forEach((label, stretch) => {
    const row = body.insertRow();
    if (label) element("td", row, label);
    showPartners(element("ul", row.insertCell(), "", "names"), frame, node.partners[stretch], FIRST_PARTNERS);
  });
}

function listRemarks(frame, node) {
  if (!node.remarks.length) return;
  const body = tableOf("What was found about it", frame.changes.length ? ["time", "finding"] : ["finding"]);
  const when = ([change]) => frame.changes[change]?.[2] ?? 0;
  for (const [change, text] of [...node.remarks].sort((a, b) => when(a) - when(b))) {
    const row = body.insertRow();
    const time = frame.changes.length ? element("td", row, "", "time") : null;
    if (change !== null) element("a", time, frame.changes[change][0]).href = `#${frame.changes[change][1]}`;
    element("td", row, text);
  }
}

async function showNode(place) {
  const frame = await roster;
  const node = frame.nodes[place];
  if (!node) return;
  story.replaceChildren();
  const figure = element("figure", story);
  figure.dataset.name = `node-${node.label.replace(/[^\p{L}\p{N}]+/gu, "-")}`;
  element("span", element("h3", figure, node.name === null ? node.label : `${node.label} (${node.name})`), "", "tools");
  const panel = element("div", figure);
  panel.dataset.columns = 1;
  prepareFigure(drawNode(panel, frame, node));
  offerFigure(figure);
  const communities = ["", ", above its community in one fit to all the networks"][frame.stages.length] ?? ", above its community";
  const lines = frame.changes.length ? " Lines mark the events of the whole network, and orange ones involve this node." : "";
  element("figcaption", figure, `Its ${frame.quantity.toLowerCase()} per network${communities}.${lines}`);
  listRemarks(frame, node);
  if (frame.stretches.length) listPartners(frame, node);
  if (frame.stages.length > 1) listCommunities(frame, node);
  offerNodes(story);
  lookup.scrollIntoView();
}

search.addEventListener("input", suggest);
search.addEventListener("keydown", async ({ key }) => {
  if (key !== "Enter") return;
  await suggest();
  matches.querySelector("button")?.click();
});
document.addEventListener("click", async ({ target }) => {
  if (!target.matches(".node")) return;
  const name = target.dataset.tip?.split("\n")[0] ?? target.textContent;
  const node = (await roster).nodes.find((node) => [node.label, node.name].includes(name));
  if (node) go(`#node=${node.place}`);
});

// Tab stops at the first name of a list or table, and the arrow keys go on from there.
const namesBeside = (name) => [...name.closest("ul, table").querySelectorAll(".node")];
function offerNodes(part) {
  const seen = new Set();
  for (const name of part.querySelectorAll(".node:not(circle)")) {
    const group = name.closest("ul, table");
    name.tabIndex = seen.has(group) ? -1 : 0;
    seen.add(group);
  }
}
document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (!target.matches(".node") || event.altKey || (key !== "Enter" && !(key in ARROWS))) return;
  event.preventDefault();
  const names = namesBeside(target);
  if (key === "Enter") target.click();
  else names[names.indexOf(target) + ARROWS[key][0] + ARROWS[key][1]]?.focus();
});
offerNodes(document);
suggest();
