// Hovering and clicking. The page reads well without this, and users' text only ever goes in as text.
"use strict";

function element(tag, parent, text = "") {
  const child = parent.appendChild(document.createElement(tag));
  child.textContent = text;
  return child;
}

const tip = element("div", document.body);
tip.id = "tip";
tip.hidden = true;

// The browser would show these late, and on top of ours.
for (const title of document.querySelectorAll("svg title")) {
  title.parentNode.dataset.tip = title.textContent;
  title.remove();
}

const heatMaps = new Map();

// A large heat map is an image, and carries its values as 256 levels.
function heatTip(image, event) {
  if (!heatMaps.has(image)) {
    const data = JSON.parse(image.dataset.heat);
    heatMaps.set(image, { ...data, levels: atob(data.levels) });
  }
  const { quantity, low, high, power, rows, columns, height, levels } = heatMaps.get(image);
  const box = image.getBoundingClientRect();
  const width = levels.length / height;
  const place = (share, count) => Math.max(0, Math.min(count - 1, Math.floor(share * count)));
  const row = place((event.clientY - box.top) / box.height, height);
  const column = place((event.clientX - box.left) / box.width, width);
  const level = levels.charCodeAt(row * width + column);
  const value = low + (high - low) * (level / 255) ** power;
  const relation = level === 255 ? "≥" : level === 0 && low !== 0 ? "≤" : "≈";
  // No more digits are shown than a level can tell.
  const decimals = Math.max(0, -Math.floor(Math.log10((high - low) / 50)));
  const shown = power === 1 ? value.toFixed(decimals) : value.toPrecision(2);
  return `${rows[row]} × ${(columns ?? rows)[column]}\n${quantity} ${relation} ${Number(shown)}`;
}

function showTip(event) {
  const target = event.target.closest("[data-tip], [data-heat]");
  tip.hidden = !target;
  if (!target) return;
  tip.textContent = target.dataset.tip ?? heatTip(target, event);
  const below = event.clientY + 16;
  const right = document.documentElement.clientWidth - tip.offsetWidth - 6;
  tip.style.left = `${Math.max(6, Math.min(event.clientX + 14, right))}px`;
  tip.style.top = `${below + tip.offsetHeight < innerHeight ? below : event.clientY - tip.offsetHeight - 10}px`;
}

function listNodes(flow) {
  const figure = flow.closest("figure");
  const wasChosen = flow.classList.contains("chosen");
  figure.querySelector(".chosen")?.classList.remove("chosen");
  figure.querySelector(".roll")?.remove();
  if (wasChosen) return;
  flow.classList.add("chosen");
  const roll = element("div", figure);
  roll.className = "roll";
  figure.querySelector("figcaption").before(roll);
  element("h4", roll, flow.dataset.tip.replace("\n", ": "));
  const list = element("ul", roll);
  list.className = "names";
  for (const name of flow.dataset.nodes.split("\n")) element("li", list, name);
}

// Links are followed here, because inside a notebook's frame they would load the notebook itself.
function reveal(id) {
  const target = document.getElementById(id);
  if (target instanceof HTMLDetailsElement) target.open = true;
  target?.scrollIntoView();
}

document.addEventListener("pointermove", showTip);
document.addEventListener("pointerdown", showTip);
document.addEventListener("wheel", () => (tip.hidden = true), { passive: true });
document.addEventListener("pointercancel", () => (tip.hidden = true));
document.addEventListener("click", (event) => {
  const flow = event.target.closest(".flow");
  if (flow) listNodes(flow);
  const link = event.target.closest("a[href^='#']");
  if (link) {
    event.preventDefault();
    tip.hidden = true;
    reveal(link.getAttribute("href").slice(1));
  }
});
addEventListener("beforeprint", () => document.querySelectorAll("details").forEach((fold) => (fold.open = true)));
reveal(location.hash.slice(1));
