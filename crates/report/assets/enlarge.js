// Enlarging a figure. A heat map is drawn again, with room for the name of every row.

const ROW = 13;
const LETTER = 7;

function namedMap(parent, image) {
  const { rows, columns, width, height } = heatMap(image);
  const room = 10 + LETTER * Math.max(...[...rows, ...(columns ?? [])].map((name) => name.length));
  const [across, down] = [width, height].map((count) => room + ROW * count);
  const svg = shape("svg", parent, { width: across, height: down, viewBox: `0 0 ${across} ${down}`, "font-size": 11 });
  const { x, y, width: side } = image.getBBox();
  const scale = `scale(${(ROW * width) / side} ${(ROW * height) / image.getBBox().height})`;
  const map = shape("g", svg, { transform: `translate(${room} ${room}) ${scale} translate(${-x} ${-y})` });
  for (const part of [image, ...image.parentNode.querySelectorAll(".dots")]) map.append(part.cloneNode(true));
  const at = (place) => room + ROW * place + 10;
  rows.forEach((name, row) => shape("text", svg, { x: room - 5, y: at(row), "text-anchor": "end", fill: INK }, name));
  (columns ?? rows).forEach((name, column) => {
    shape("text", svg, { transform: `translate(${at(column)} ${room - 5}) rotate(-90)`, fill: INK }, name);
  });
}

function enlarge(figure, pressed) {
  const isLarge = figure.classList.toggle("large");
  pressed.textContent = isLarge ? "Shrink" : "Enlarge";
  figure.querySelectorAll(".named").forEach((map) => map.remove());
  for (const image of isLarge ? figure.querySelectorAll("[data-heat]") : []) {
    const frame = element("div", figure, "", "named");
    figure.querySelector("figcaption").before(frame);
    element("h4", frame, image.ownerSVGElement.querySelector("[font-weight=bold]")?.textContent ?? "");
    namedMap(element("div", frame, "", "scroll"), image);
  }
}

for (const figure of document.querySelectorAll("figure:has(.panels)")) {
  button(figure.querySelector(".tools"), "Enlarge", (pressed) => enlarge(figure, pressed));
}

