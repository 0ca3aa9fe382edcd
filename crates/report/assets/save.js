// Saving figures and tables, and copying text.

const SVG = "http://www.w3.org/2000/svg";
const GUTTER = 12;
// Three pixels for one print a wide figure at about 400 dots per inch.
const PNG_SCALE = 3;

function shape(tag, parent, attributes, text = "") {
  const child = document.createElementNS(SVG, tag);
  for (const [name, value] of Object.entries(attributes)) child.setAttribute(name, value);
  child.textContent = text;
  parent?.append(child);
  return child;
}

function download(blob, name) {
  const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(blob), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

// The panels as one picture, light whatever the theme, and without what only the page needs.
function picture(figure) {
  const group = figure.querySelector("[data-columns]");
  const svg = shape("svg", null, {});
  const paper = shape("rect", svg, { fill: "#fff" });
  const size = { width: 0, height: 0 };
  let [x, y] = [0, 0];
  [...group.children].forEach((panel, place) => {
    if (place % group.dataset.columns === 0) [x, y] = [0, place && size.height + GUTTER];
    const copy = svg.appendChild(panel.cloneNode(true));
    copy.setAttribute("x", x);
    copy.setAttribute("y", y);
    const { width, height } = panel.viewBox.baseVal;
    Object.assign(size, { width: Math.max(size.width, x + width), height: Math.max(size.height, y + height) });
    x += width + GUTTER;
  });
  svg.querySelectorAll("[fill=transparent]").forEach((unseen) => unseen.remove());
  svg.querySelectorAll("a").forEach((link) => link.replaceWith(...link.childNodes));
  for (const part of svg.querySelectorAll("*")) {
    for (const name of part.getAttributeNames()) if (/^(data-|aria-|role|tabindex|class)/.test(name)) part.removeAttribute(name);
  }
  for (const [name, value] of Object.entries(size)) [svg, paper].forEach((box) => box.setAttribute(name, value));
  svg.setAttribute("viewBox", `0 0 ${size.width} ${size.height}`);
  return { ...size, text: new XMLSerializer().serializeToString(svg) };
}

async function asPng({ width, height, text }) {
  const image = new Image();
  image.src = `data:image/svg+xml,${encodeURIComponent(text)}`;
  await image.decode();
  const canvas = Object.assign(document.createElement("canvas"), { width: PNG_SCALE * width, height: PNG_SCALE * height });
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  return new Promise((resolve) => canvas.toBlob(resolve));
}

function offerFigure(figure) {
  const [tools, { name }] = [figure.querySelector(".tools"), figure.dataset];
  button(tools, "Save SVG", () => download(new Blob([picture(figure).text], { type: "image/svg+xml" }), `${name}.svg`));
  button(tools, "Save PNG", async () => download(await asPng(picture(figure)), `${name}.png`));
}
document.querySelectorAll("figure").forEach(offerFigure);

for (const tools of document.querySelectorAll("[data-csv]")) {
  const { csv, name } = tools.dataset;
  button(tools, "Save CSV", async () => download(new Blob([await unpacked(csv).blob()], { type: "text/csv" }), `${name}.csv`));
}

for (const tools of document.querySelectorAll("[data-copy]")) {
  const parts = [...document.querySelectorAll(tools.dataset.copy)];
  button(tools, "Copy", async (pressed) => {
    try {
      await navigator.clipboard.writeText(parts.map((part) => part.textContent.trim()).join("\n\n"));
      pressed.textContent = "Copied";
    } catch {
      getSelection().selectAllChildren(parts[0]);
      pressed.textContent = "Selected: press Ctrl-C";
    }
    setTimeout(() => (pressed.textContent = "Copy"), 3000);
  });
}

