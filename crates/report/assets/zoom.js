// Zooming in on time. All plots of a figure zoom together, by moving their shapes; nothing is drawn anew but the ticks.

const LEAST_DRAG = 6;
const DEEPEST_ZOOM = 48;
const originals = new WeakMap();
// The part of the axis that each figure shows, as shares of the whole.
const views = new WeakMap();
const viewOf = (figure) => views.get(figure) ?? [0, 1];
let clips = 0;

function drawTicks(parent, ticks, x, y, [freeFrom, end]) {
  for (const [share, label] of ticks) {
    const half = 3.6 * label.length;
    if (x(share) - half < freeFrom || x(share) + half > end) continue;
    freeFrom = x(share) + half + 4;
    shape("line", parent, { x1: x(share), x2: x(share), y1: y, y2: y + 4, stroke: GREY });
    shape("text", parent, { x: x(share), y: y + 18, "text-anchor": "middle", fill: MUTED }, label);
  }
}

function moveShape(part, move, factor, isSquare) {
  if (!originals.has(part)) originals.set(part, Object.fromEntries([...part.attributes].map(({ name, value }) => [name, value])));
  for (const [name, value] of Object.entries(originals.get(part))) {
    if (/^c?x\d?$/.test(name) || (isSquare && /^c?y\d?$/.test(name))) part.setAttribute(name, move(Number(value)));
    else if (name === "width" || (isSquare && name === "height")) part.setAttribute(name, factor * value);
    else if (name === "points") part.setAttribute(name, value.replace(/[\d.]+(?=,)/g, (x) => move(Number(x))));
  }
}

function zoomPlot(plot, [from, to]) {
  const { ends: [left, right], ticks } = JSON.parse(plot.dataset.zoom);
  const [svg, isSquare, factor] = [plot.ownerSVGElement, plot.matches(".square"), 1 / (to - from)];
  const x = (share) => left + (share - from) * factor * (right - left);
  const move = (pixel) => x((pixel - left) / (right - left));
  // The strip that catches clicks on a mark would widen over its neighbours.
  plot.querySelectorAll(".event rect").forEach((strip) => strip.remove());
  for (const part of plot.querySelectorAll(":not(g, a, clipPath, clipPath *)")) moveShape(part, move, factor, isSquare);
  plot.querySelector("clipPath")?.remove();
  const clip = shape("clipPath", plot, { id: `clip-${++clips}` });
  const [y, height] = isSquare ? [left, right - left] : [0, svg.viewBox.baseVal.height];
  shape("rect", clip, { x: left, width: right - left, y, height });
  plot.setAttribute("clip-path", factor > 1 ? `url(#${clip.id})` : "none");
  const ruler = svg.querySelector(".ruler");
  const level = ticks[within(Math.log2(factor), ticks.length)].filter(([share]) => from <= share && share <= to);
  ruler.replaceChildren();
  drawTicks(ruler, level, x, ...JSON.parse(ruler.dataset.place));
}

function zoom(figure, [from, to]) {
  const width = Math.min(1, Math.max(to - from, 1 / DEEPEST_ZOOM));
  const start = Math.max(0, Math.min(1 - width, (from + to - width) / 2));
  views.set(figure, [start, start + width]);
  figure.querySelectorAll("[data-zoom]").forEach((plot) => zoomPlot(plot, viewOf(figure)));
  figure.querySelector(".unzoom").hidden = width === 1;
}

// The share of the whole axis that lies at a horizontal place on the screen.
function shareAt(svg, clientX) {
  const [left, right] = JSON.parse(svg.querySelector("[data-zoom]").dataset.zoom).ends;
  const [box, [from, to]] = [svg.getBoundingClientRect(), viewOf(svg.closest("figure"))];
  const pixel = ((clientX - box.left) / box.width) * svg.viewBox.baseVal.width;
  return from + (to - from) * Math.max(0, Math.min(1, (pixel - left) / (right - left)));
}

function drag(svg, down) {
  if (down.button) return;
  const [band, done] = [element("div", document.body, "", "band"), new AbortController()];
  const ends = ({ clientX }) => [down.clientX, clientX].sort((a, b) => a - b);
  const listen = (name, act) => addEventListener(name, act, { signal: done.signal });
  const stop = () => (band.remove(), done.abort());
  listen("pointermove", (event) => {
    const [[left, right], { top, height }] = [ends(event), svg.getBoundingClientRect()];
    band.style.cssText = `left:${left}px;width:${right - left}px;top:${top}px;height:${height}px`;
  });
  listen("pointercancel", stop);
  listen("pointerup", (event) => {
    stop();
    const [left, right] = ends(event);
    if (right - left >= LEAST_DRAG) zoom(svg.closest("figure"), [left, right].map((end) => shareAt(svg, end)));
  });
}

// Plus and minus zoom about the mark that the arrow keys have reached.
function zoomByKey(svg, key) {
  const factor = { "+": 0.5, "=": 0.5, "-": 2 }[key];
  if (!factor) return;
  const [figure, box] = [svg.closest("figure"), (svg.querySelector(".current") ?? svg).getBoundingClientRect()];
  const [[from, to], middle] = [viewOf(figure), shareAt(svg, box.left + box.width / 2)];
  zoom(figure, [-0.5, 0.5].map((side) => middle + side * factor * (to - from)));
}

for (const figure of document.querySelectorAll("figure:has([data-zoom])")) {
  button(figure.querySelector(".tools"), "Zoom out", () => zoom(figure, [0, 1]), "unzoom").hidden = true;
  for (const svg of figure.querySelectorAll("svg:has([data-zoom])")) {
    svg.addEventListener("pointerdown", (event) => drag(svg, event));
    svg.addEventListener("dragstart", (event) => event.preventDefault());
    svg.addEventListener("dblclick", () => zoom(figure, [0, 1]));
    svg.addEventListener("keydown", ({ key, ctrlKey, metaKey }) => ctrlKey || metaKey || zoomByKey(svg, key));
  }
}

// A date that is no event's leads to its place on the timeline.
function showTime(label) {
  const figure = document.querySelector("figure:has([data-zoom])");
  const strips = [...figure.querySelectorAll(".strips rect")].filter((strip) => strip.dataset.tip.startsWith(`${label}\n`));
  zoom(figure, [0, 1]);
  figure.querySelectorAll(".shown").forEach((strip) => strip.classList.remove("shown"));
  strips.forEach((strip) => strip.classList.add("shown"));
}

