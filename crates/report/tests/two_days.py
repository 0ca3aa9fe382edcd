"""A log in seconds, with a night in it: zooming, gaps, units, partners and long tables."""

from __future__ import annotations

import io
import itertools
import random
import re
from pathlib import Path

from playwright.sync_api import Browser, Locator, Page, expect
from pypdf import PdfReader
from reading import check_layout, opened, run

BIN, DAY, NOON = 1200, 86400, 43200
PUPILS = 90


def write_log(path: Path) -> Path:
    """Three classes, which are mixed anew at noon on the second day. Pupil p0 is away on the first."""
    draw, rows = random.Random(0), ["time,source,target"]
    for time in [day * DAY + time for day in (0, 1) for time in range(28800, 61200, BIN)]:
        room = (lambda pupil: pupil % 3) if time < DAY + NOON else (lambda pupil: pupil // 30)
        for a, b in itertools.combinations(range(time < DAY, PUPILS), 2):
            if draw.random() < (0.3 if room(a) == room(b) else 0.01):
                rows.append(f"{time + draw.randrange(BIN)},p{a},p{b}")
    path.write_text("\n".join(rows))
    return path


def left_of(part: Locator) -> float:
    return float(part.evaluate("(part) => part.getBoundingClientRect().left"))


def check_zooming(page: Page) -> None:
    figure = page.locator("[data-name=timeline]")
    chart, square = figure.locator(".wide svg").all()
    marks = [plot.locator(".event[data-tip*='at 129600'] line").first for plot in (chart, square)]
    ticks, at = chart.locator(".ruler text").all_text_contents(), left_of(marks[0])
    assert "day 1, 12:00" in ticks and abs(left_of(marks[1]) - at) < 1
    image, box = square.locator("[data-heat]"), chart.locator(".strips").bounding_box()
    assert box

    page.mouse.move(at - 15, box["y"] + 5)
    page.mouse.down()
    page.mouse.move(at + 45, box["y"] + 5, steps=3)
    page.mouse.up()
    for mark in marks:
        assert abs(left_of(mark) - (box["x"] + box["width"] / 4)) < 8
    closer = chart.locator(".ruler text").all_text_contents()
    assert len(closer) > 1 and all(tick.startswith("day 2") for tick in closer) and closer != ticks
    assert square.locator(".ruler text").all_text_contents() == closer
    page.mouse.move(left_of(marks[0]) + 12, box["y"] + 5)
    expect(page.locator("#tip")).to_contain_text("129600\n")
    cross = square.locator(".event[data-tip*='at 129600'] circle").bounding_box()
    assert cross and left_of(image) < box["x"]
    page.mouse.move(cross["x"] + 16, cross["y"] - 10)
    expect(page.locator("#tip")).to_contain_text("128400 × 129600")

    figure.get_by_role("button", name="Zoom out").click()
    assert abs(left_of(marks[0]) - at) < 0.5 and chart.locator(".ruler text").all_text_contents() == ticks
    chart.press("+")
    expect(figure.get_by_role("button", name="Zoom out")).to_be_visible()
    chart.press("-")
    expect(figure.get_by_role("button", name="Zoom out")).to_be_hidden()


def check_node(page: Page) -> None:
    page.fill("#search", "p0")
    page.press("#search", "Enter")
    story = page.locator("#node")
    assert (story.locator(".curve").get_attribute("d") or "").count("M") == 2
    expect(story.locator("tr", has_text="no tie")).to_contain_text("28800 to 60000")
    expect(story.locator("g[data-tip*=Community]").first).to_have_attribute("data-tip", re.compile("^115200"))
    partners = story.locator("ul", has=page.locator("button")).last
    more = int(partners.locator("button").inner_text().split()[1])
    listed = partners.element_handle()
    partners.locator("button").click()
    assert len(listed.query_selector_all(".node")) == 6 + more


def check_phone(page: Page) -> None:
    page.set_viewport_size({"width": 320, "height": 700})
    assert page.locator("#search").evaluate("""(input) => {
      const pen = document.createElement("canvas").getContext("2d");
      pen.font = getComputedStyle(input).font;
      return pen.measureText(input.placeholder).width < input.clientWidth - 50;
    }""")
    frame = page.locator("#turn-1 .scroll").first
    assert frame.evaluate("(frame) => frame.scrollWidth > frame.clientWidth")
    shaded = frame.screenshot()
    frame.evaluate("(frame) => (frame.style.background = 'none')")
    assert frame.screenshot() != shaded


def check_print(page: Page) -> None:
    """A table that runs over a sheet has its headings on the next one too."""
    table = page.locator("#turn-1 table", has_text="divergence").first
    table.evaluate("""(table) => {
      table.tBodies[0].rows[0].cells[0].textContent = "again";
      for (let row = 0; row < 150; row++) table.tBodies[0].append(table.tBodies[0].rows[0].cloneNode(true));
    }""")
    page.emulate_media(media="print")
    sheets = [sheet.extract_text() for sheet in PdfReader(io.BytesIO(page.pdf(format="A4"))).pages]
    sheets = [sheet for sheet in sheets if re.search(r"^again \d", sheet, re.MULTILINE)]
    assert len(sheets) > 2 and all("divergence" in sheet for sheet in sheets)


def check(program: str, browser: Browser, folder: Path) -> None:
    log = str(write_log(folder / "two-days.csv"))
    with opened(browser, run(program, ["analyze", log, "--bin", str(BIN)], folder / "no-unit")) as page:
        expect(page.locator("#timeline")).to_contain_text("in the file's own unit")
        expect(page.locator(".findings")).to_contain_text("--bin 20m")
    with opened(browser, run(program, ["analyze", log, "--bin", "20m"], folder / "two-days")) as page:
        expect(page.locator(".events .largest")).to_contain_text("day 2, 12:00")
        for step in (check_zooming, check_node, check_phone, check_layout, check_print):
            step(page)
