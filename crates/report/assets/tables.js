// Sorting tables, explaining their headings, and linking their dates.

const inNaturalOrder = new Intl.Collator("en", { numeric: true }).compare;

// Empty cells stay last in either direction.
function sortBy(heading) {
  const body = heading.closest("table").tBodies[0];
  const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  for (const other of heading.parentNode.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  const key = ({ cells: { [heading.cellIndex]: cell } }) => cell.dataset.key ?? cell.textContent;
  const compare = (a, b) => (a === "") - (b === "") || sign * (Number.isNaN(a - b) ? inNaturalOrder(a, b) : a - b);
  body.append(...[...body.rows].sort((a, b) => compare(key(a), key(b))));
}

const terms = [...document.querySelectorAll("#terms dt")];
const meanings = new Map(terms.map((term) => [term.textContent.toLowerCase(), term.nextElementSibling.textContent]));
for (const word of document.querySelectorAll("th, .kind, .tests td:first-child")) {
  const meaning = meanings.get(word.textContent.replace(/^(95%|adjusted|drift) /, ""));
  if (meaning) word.dataset.tip = meaning;
}

for (const heading of document.querySelectorAll(".sortable th")) {
  const name = heading.textContent;
  heading.replaceChildren();
  button(heading, name, () => sortBy(heading));
}

const cards = new Map([...document.querySelectorAll("details[id] > summary b")].reverse().map((time) => [time.textContent, time.closest("details").id]));
for (const cell of document.querySelectorAll("main:has(#timeline) td.time")) {
  const [text, start] = [cell.textContent, cell.textContent.split(" to ")[0]];
  cell.replaceChildren();
  element("a", cell, text).href = `#${cards.get(text) ?? `timeline=${encodeURIComponent(start)}`}`;
}

