// The values behind a figure, by pointer or by keyboard.

const tip = element("div", document.body);
tip.id = "tip";
tip.hidden = true;
tip.setAttribute("role", "status");

function prepareFigure(svg) {
  // The browser would show these late, and on top of ours.
  for (const title of svg.querySelectorAll("title")) {
    title.parentNode.dataset.tip = title.textContent;
    title.remove();
  }
  if (!svg.querySelector("[data-tip], [data-heat]")) return;
  svg.setAttribute("tabindex", "0");
  svg.setAttribute("role", "application");
  const name = svg.closest("figure").querySelector("h3").firstChild.textContent;
  svg.setAttribute("aria-label", `${name}. The arrow keys read its values, and Enter opens one.`);
}
document.querySelectorAll("figure svg").forEach(prepareFigure);

const heatMaps = new Map();

// A large heat map is an image, and carries its values as 256 levels.
function heatMap(image) {
  if (!heatMaps.has(image)) {
    const data = JSON.parse(image.dataset.heat);
    const levels = atob(data.levels);
    heatMaps.set(image, { ...data, levels, width: levels.length / data.height, row: 0, column: 0 });
  }
  return heatMaps.get(image);
}

const within = (place, count) => Math.max(0, Math.min(count - 1, Math.floor(place)));

function heatTip(image, row, column) {
  const { quantity, low, high, power, rows, columns, width, levels } = heatMap(image);
  const level = levels.charCodeAt(row * width + column);
  const value = low + (high - low) * (level / 255) ** power;
  const relation = level === 255 ? "≥" : level === 0 && low !== 0 ? "≤" : "≈";
  // No more digits are shown than a level can tell.
  const decimals = Math.max(0, -Math.floor(Math.log10((high - low) / 50)));
  const shown = power === 1 ? value.toFixed(decimals) : value.toPrecision(2);
  return `${rows[row]} × ${(columns ?? rows)[column]}\n${quantity} ${relation} ${Number(shown)}`;
}

function showTip(text, x, y) {
  tip.hidden = false;
  tip.textContent = text;
  const right = document.documentElement.clientWidth - tip.offsetWidth - 6;
  tip.style.left = `${Math.max(6, Math.min(x + 14, right))}px`;
  tip.style.top = `${y + 16 + tip.offsetHeight < innerHeight ? y + 16 : y - tip.offsetHeight - 10}px`;
}

function pointAt({ target, clientX: x, clientY: y }) {
  const mark = target.closest("[data-tip], [data-heat]");
  if (!mark) return void (tip.hidden = true);
  if (!mark.dataset.heat) return showTip(mark.dataset.tip, x, y);
  const [box, { width, height, edges }] = [mark.getBoundingClientRect(), heatMap(mark)];
  const cell = (share, count) => within(edges ? edges.findLastIndex((edge) => edge <= share) : share * count, count);
  showTip(heatTip(mark, cell((y - box.top) / box.height, height), cell((x - box.left) / box.width, width)), x, y);
}

function stepInHeatMap(image, [across, down]) {
  const [box, map] = [image.getBoundingClientRect(), heatMap(image)];
  map.row = within(map.row + down, map.height);
  map.column = within(map.column + across, map.width);
  const share = (cell, count) => map.edges?.[cell] ?? (cell + 0.5) / count;
  const x = box.left + share(map.column, map.width) * box.width;
  showTip(heatTip(image, map.row, map.column), x, box.top + share(map.row, map.height) * box.height);
}

// Marks are ordered by column, and within one from the top. Left and right go to the next column.
function stepAmongMarks(svg, [across, down]) {
  const middle = (box) => [Math.round(box.left + box.width / 2), box.top + box.height / 2];
  const all = [...svg.querySelectorAll("[data-tip]")].map((mark) => [...middle(mark.getBoundingClientRect()), mark]);
  const { left, right } = svg.getBoundingClientRect();
  const marks = all.filter(([x]) => left <= x && x <= right);
  if (!marks.length) return;
  marks.sort((a, b) => a[0] - b[0] || a[1] - b[1]);
  const now = marks.findIndex(([, , mark]) => mark.classList.contains("current"));
  let next = marks[within(now < 0 ? 0 : now + down, marks.length)];
  if (now >= 0 && across) {
    const [x, y] = marks[now];
    const cost = (mark) => 1e4 * Math.abs(mark[0] - x) + Math.abs(mark[1] - y);
    next = marks.filter((mark) => (mark[0] - x) * across > 0).sort((a, b) => cost(a) - cost(b))[0] ?? next;
  }
  svg.querySelector(".current")?.classList.remove("current");
  next[2].classList.add("current");
  showTip(next[2].dataset.tip, next[0], next[1]);
}

function listNodes(flow) {
  const figure = flow.closest("figure");
  const wasChosen = flow.classList.contains("chosen");
  figure.querySelector(".chosen")?.classList.remove("chosen");
  figure.querySelector(".roll")?.remove();
  if (wasChosen) return;
  flow.classList.add("chosen");
  const roll = element("div", figure, "", "roll");
  figure.querySelector("figcaption").before(roll);
  element("h4", roll, flow.dataset.tip.replace("\n", ": "));
  const list = element("ul", roll, "", "names");
  for (const name of flow.dataset.nodes.split("\n")) element("li", list, name, "node");
  offerNodes(roll);
  roll.scrollIntoView({ block: "nearest" });
}

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

document.addEventListener("keydown", (event) => {
  const { key, target: svg } = event;
  if (key === "Escape") tip.hidden = true;
  if (!(svg instanceof SVGSVGElement) || event.altKey || event.metaKey) return;
  if (key !== "Enter" && !(key in ARROWS)) return;
  // Enter would go on to the card that it opens, and close it again.
  event.preventDefault();
  if (key === "Enter") return void svg.querySelector(".current")?.dispatchEvent(new MouseEvent("click", { bubbles: true, cancelable: true }));
  const image = svg.querySelector("[data-heat]");
  if (image) stepInHeatMap(image, ARROWS[key]);
  else stepAmongMarks(svg, ARROWS[key]);
});
document.addEventListener("focusout", () => (tip.hidden = true));
document.addEventListener("pointermove", pointAt);
document.addEventListener("pointerup", pointAt);
document.addEventListener("wheel", () => (tip.hidden = true), { passive: true });
document.addEventListener("pointercancel", () => (tip.hidden = true));
document.addEventListener("click", ({ target }) => {
  if (target.closest("a")) tip.hidden = true;
  if (target.closest(".flow")) listNodes(target.closest(".flow"));
});

