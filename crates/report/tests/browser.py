"""Opens the fixtures' reports in the system's Chromium, hovers and clicks.

Usage: python browser.py PATH_TO_BLOCKSHIFT
"""

from __future__ import annotations

import csv
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from xml.etree import ElementTree

from playwright.sync_api import Browser, Page, expect, sync_playwright

FIXTURES = Path(__file__).resolve().parents[3] / "fixtures"
CONTACTS = str(FIXTURES / "contacts.csv")
MARKUP = "<script>alert('&')</script>"
JOBS = [
    ["analyze", str(FIXTURES / "recording.csv"), "--samples"],
    ["detect", CONTACTS, "--kinds", "membership,ties", "--from", "2024-01-08"],
    ["communities", CONTACTS],
    ["communities", CONTACTS, "--method", "mfm", "--to", "2024-01-01"],
    ["outliers", CONTACTS],
    ["trend", CONTACTS, "--permutations", "199"],
    ["compare", str(FIXTURES / "cohort.csv"), "--manifest", "--samples", "--adjust", "motion"],
    ["inspect", CONTACTS, "--bin", "1mo"],
]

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


def run(program: str, arguments: list[str], out: Path) -> Path:
    subprocess.run([program, *arguments, "--out", out], check=True, stdout=subprocess.DEVNULL)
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
    assert [url for url in requests if not url.startswith("data:")] == [report.as_uri()], requests


def check_layout(page: Page) -> None:
    page.evaluate("document.querySelectorAll('details').forEach((fold) => (fold.open = true))")
    for width in (1280, 400):
        page.set_viewport_size({"width": width, "height": 900})
        assert page.evaluate("document.documentElement.scrollWidth") <= width, (page.url, width)
        faulty = page.evaluate(FAULTY_LABELS)
        assert not faulty, (page.url, width, faulty)


def with_markup_as_a_name(path: Path) -> Path:
    """The contacts, with node 44 renamed. It changes community at 2024-03-04."""
    with open(CONTACTS, newline="") as source, path.open("w", newline="") as copy:
        csv.writer(copy).writerows(
            [MARKUP if cell == "44" else cell for cell in row] for row in csv.reader(source)
        )
    return path


def check_hovering_and_clicking(page: Page) -> None:
    tip, timeline = page.locator("#tip"), page.locator("[data-name=timeline] .wide")
    timeline.locator(".strips rect").first.hover()
    edges = Path(CONTACTS).read_text().count("2024-01-01")
    expect(tip).to_contain_text(f"2024-01-01\nEdges: {edges}")

    page.locator("[data-name=distances] [data-heat]").hover(position={"x": 3, "y": 3})
    expect(tip).to_contain_text("2024-01-01 × 2024-01-01\nDistance")

    change = page.locator("details", has=page.locator("summary", has_text="2024-03-04"))
    change.evaluate("(fold) => (fold.open = false)")
    timeline.locator(".event[data-tip*='at 2024-03-04'] text").click()
    expect(change.locator(".names li", has_text=MARKUP)).to_be_visible()

    page.locator(".wide .flow[data-tip*=stayed]").last.click()
    expect(page.locator(".roll h4")).to_contain_text("stayed in community")
    # A thin flow is too fine a target for the pointer.
    page.locator(".wide .flow[data-tip*=moved][data-nodes*='<script>']").dispatch_event("click")
    expect(page.locator(".roll li", has_text=MARKUP)).to_be_visible()


def check_command(program: str, page: Page, report: Path) -> None:
    """The command on the page gives the same result again."""
    command = shlex.split(page.locator(".command").inner_text())
    again = run(program, command[1:], report.parent / "again")
    assert again.with_name("result.json").read_bytes() == report.with_name("result.json").read_bytes(), (
        command
    )


def main(program: str) -> None:
    chromium = shutil.which("chromium") or sys.exit("chromium is not installed")
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        browser, folder = playwright.chromium.launch(executable_path=chromium), Path(scratch)
        report = run(
            program, ["analyze", str(with_markup_as_a_name(folder / "a b.csv"))], folder / "contacts"
        )
        with opened(browser, report) as page:
            check_hovering_and_clicking(page)
            check_command(program, page, report)
            check_layout(page)
        with opened(browser, report, scripts=False) as page:
            expect(page.locator(".findings")).to_contain_text("At 2024-03-04")
            expect(page.locator("[data-name=timeline] .wide svg").first).to_be_visible()
        for number, job in enumerate(JOBS):
            report = run(program, job, folder / str(number))
            with opened(browser, report) as page:
                check_command(program, page, report)
                check_layout(page)


if __name__ == "__main__":
    main(sys.argv[1])
