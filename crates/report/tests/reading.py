"""Making a report, opening it, and what every page must satisfy."""

from __future__ import annotations

import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from xml.etree import ElementTree

from playwright.sync_api import Browser, Locator, Page

FIXTURES = Path(__file__).resolve().parents[3] / "fixtures"
CONTACTS = str(FIXTURES / "contacts.csv")

# The texts of figures that reach beyond their figure or run into another text.
FAULTY_LABELS = """() => [...document.querySelectorAll("svg")].flatMap((svg) => {
  const frame = svg.getBoundingClientRect();
  const labels = [...svg.querySelectorAll("text")]
    .map((text) => [text.textContent, text.getBoundingClientRect()]);
  const beyond = (box) =>
    Math.max(frame.left - box.left, box.right - frame.right,
      frame.top - box.top, box.bottom - frame.bottom) > 1;
  const meet = (a, b) =>
    Math.min(a.right - b.left, b.right - a.left) > 1 && Math.min(a.bottom - b.top, b.bottom - a.top) > 3;
  return labels
    .filter(([, box], i) => beyond(box) || labels.slice(0, i).some(([, other]) => meet(box, other)))
    .map(([text]) => text);
})"""

# Numbers that break across lines, and tables that do not fit their frames. On a phone those scroll.
FAULTY_CELLS = """() => [
  ...[...document.querySelectorAll("td.number")].filter((cell) => {
    const range = document.createRange();
    range.selectNodeContents(cell);
    return range.getClientRects().length > 1;
  }),
  ...[...document.querySelectorAll(".scroll")]
    .filter((frame) => innerWidth > 400 && frame.scrollWidth > frame.clientWidth),
].map((part) => part.textContent.slice(0, 80))"""
# The width between Chromium's margins, in pixels.
A4 = 718


def run(program: str, arguments: list[str], out: Path, folder: Path | None = None) -> Path:
    subprocess.run([program, *arguments, "--out", out], check=True, stdout=subprocess.DEVNULL, cwd=folder)
    for figure in out.glob("*.svg"):
        ElementTree.parse(figure)
    return out / "report.html"


@contextmanager
def opened(browser: Browser, report: Path, scripts: bool = True) -> Iterator[Page]:
    """Fails if the page logs an error, opens a dialog or asks for anything but itself."""
    page = browser.new_page(viewport={"width": 1280, "height": 900}, java_script_enabled=scripts)
    faults: list[str] = []
    page.on("console", lambda message: faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(error.message))
    page.on("dialog", lambda dialog: faults.append(dialog.message))
    requests: list[str] = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(report.as_uri())
    yield page
    page.close()
    assert not faults, faults
    assert {url for url in requests if not url.startswith(("data:", "blob:"))} == {report.as_uri()}, requests


def check_layout(page: Page) -> None:
    page.evaluate("document.querySelectorAll('details').forEach((fold) => (fold.open = true))")
    for width in (1280, 390, A4):
        page.emulate_media(media="print" if width == A4 else "screen")
        page.set_viewport_size({"width": width, "height": 900})
        assert page.evaluate("document.documentElement.scrollWidth") <= width, (page.url, width)
        faulty = page.evaluate(FAULTY_LABELS) + page.evaluate(FAULTY_CELLS)
        assert not faulty, (page.url, width, faulty)


def saved(page: Page, part: Locator, label: str) -> bytes:
    with page.expect_download() as download:
        part.get_by_role("button", name=label).click()
    return Path(download.value.path()).read_bytes()
