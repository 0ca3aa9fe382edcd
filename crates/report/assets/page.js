// Links and the theme. The page reads well without its scripts, and users' text only ever goes in as text.
"use strict";

const [INK, MUTED, GREY, FAINT, BLUE, VERMILION] = ["#1c2530", "#5d6875", "#a9b1bb", "#e4e8ec", "#0072b2", "#d55e00"];

function element(tag, parent, text = "", className = "") {
  const child = parent.appendChild(document.createElement(tag));
  child.textContent = text;
  if (className) child.className = className;
  return child;
}

function button(parent, text, act, className = "") {
  const child = element("button", parent, text, className);
  child.type = "button";
  child.addEventListener("click", () => act(child));
  return child;
}

// The page carries its data as gzip, in base 64.
function unpacked(data) {
  const bytes = Uint8Array.from(atob(data), (character) => character.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip")));
}

// The focus moves too, so that Tab goes on from there.
function reveal(hash) {
  const [id, value] = hash.slice(1).split("=");
  if (value !== undefined) id === "node" ? showNode(Number(value)) : showTime(decodeURIComponent(value));
  const target = document.getElementById(id);
  if (!target) return;
  if (target instanceof HTMLDetailsElement) target.open = true;
  const landing = target.querySelector(":scope > summary") ?? target;
  if (landing === target) target.tabIndex = -1;
  landing.focus({ preventScroll: true });
  target.scrollIntoView();
}

// Inside a notebook's frame, a link would load the notebook itself, and the history is not ours.
function go(hash) {
  if (window === top && hash !== location.hash) history.pushState(null, "", hash);
  reveal(hash);
}

document.addEventListener("click", (event) => {
  const link = event.target.closest("a[href^='#']");
  if (!link) return;
  event.preventDefault();
  go(link.getAttribute("href"));
});
addEventListener("popstate", () => reveal(location.hash));
addEventListener("DOMContentLoaded", () => reveal(location.hash));
addEventListener("beforeprint", () => document.querySelectorAll("details").forEach((fold) => (fold.open = true)));

const setTheme = (isDark) => document.documentElement.classList.toggle("dark", isDark);
const systemIsDark = matchMedia("(prefers-color-scheme: dark)");
setTheme(systemIsDark.matches);
systemIsDark.addEventListener("change", () => setTheme(systemIsDark.matches));
button(document.querySelector("nav"), "Light or dark", () => setTheme(), "theme");

