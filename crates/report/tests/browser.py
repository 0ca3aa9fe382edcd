"""Opens the fixtures' reports in the system's Chromium, and uses them as a reader would.

Usage: python browser.py PATH_TO_BLOCKSHIFT
"""

from __future__ import annotations

import csv
import json
import re
import shlex
import shutil
import sys
import tempfile
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

import pictures
import two_days
from playwright.sync_api import Browser, Page, expect, sync_playwright
from reading import CONTACTS, FIXTURES, check_layout, opened, run, saved

MARKUP = "<script>alert('&')</script>"
JOBS = [
    ["analyze", str(FIXTURES / "recording.csv"), "--samples"],
    ["detect", CONTACTS, "--kinds", "membership,ties", "--from", "2024-01-08"],
    ["communities", CONTACTS],
    ["communities", CONTACTS, "--method", "mfm", "--to", "2024-01-01"],
    ["analyze", CONTACTS, "--at", "2024-02-12", "2024-04-29"],
    ["analyze", CONTACTS, "--from", "2024-03-04", "--to", "2024-04-22"],
    ["outliers", CONTACTS],
    ["trend", CONTACTS, "--permutations", "199"],
    ["compare", str(FIXTURES / "cohort.csv"), "--manifest", "--samples", "--adjust", "motion"],
    ["inspect", CONTACTS, "--bin", "1mo"],
]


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

    timeline.locator("[data-heat]").hover(position={"x": 3, "y": 3})
    expect(tip).to_contain_text("2024-01-01 × 2024-01-01\nDistance")

    change = page.locator("details", has=page.locator("summary", has_text="2024-03-04"))
    change.evaluate("(fold) => (fold.open = false)")
    timeline.locator(".event[data-tip*='at 2024-03-04'] text").click()
    expect(change.locator(".groups li", has_text=MARKUP)).to_be_visible()

    page.locator(".wide .flow[data-tip*=stayed]").last.click()
    expect(page.locator(".roll h4")).to_contain_text("stayed in community")
    expect(page.locator(".roll")).to_be_in_viewport(ratio=0.99)
    # A thin flow is too fine a target for the pointer.
    page.locator(".wide .flow[data-tip*=moved][data-nodes*='<script>']").dispatch_event("click")
    expect(page.locator(".roll li", has_text=MARKUP)).to_be_visible()


def check_search(page: Page) -> None:
    page.fill("#search", "ALERT")
    expect(page.locator(".matches button")).to_have_text([MARKUP])
    page.press("#search", "Enter")
    story = page.locator("#node")
    expect(story.locator("h3")).to_contain_text(MARKUP)
    expect(story.locator("tr", has_text="Moved from community")).to_contain_text("2024-03-04")
    story.locator(".strips rect").first.hover()
    with open(CONTACTS, newline="") as file:
        edges = sum(row[0] == "2024-01-01" and "44" in row[1:3] for row in csv.reader(file))
    expect(page.locator("#tip")).to_have_text(f"2024-01-01\nEdges: {edges}")

    with open(CONTACTS, newline="") as file:
        ties = [row[1:3] for row in csv.reader(file) if row[0] < "2024-03-04" and "44" in row[1:3]]
    weeks = Counter(node for tie in ties for node in tie if node != "44")
    partner = story.locator("tr", has_text="2024-01-01 to 2024-02-26").locator("span.node").first.inner_text()
    assert weeks[partner] == max(weeks.values())

    fellow = story.locator("li.node").first
    name = fellow.inner_text()
    fellow.click()
    expect(story.locator("h3")).to_have_text(re.compile(f"^{name}Save"))
    page.go_back()
    expect(story.locator("h3")).to_contain_text(MARKUP)
    page.fill("#search", "nobody")
    expect(page.locator(".matches")).to_have_text("No node has such a name.")


def check_saving(page: Page, report: Path) -> None:
    def texts(svg: bytes) -> list[str | None]:
        return [text.text for text in ElementTree.fromstring(svg).findall(".//{*}text")]

    timeline = page.locator("figure[data-name=timeline]")
    assert texts(saved(page, timeline, "Save SVG")) == texts(report.with_name("timeline.svg").read_bytes())
    png = saved(page, timeline, "Save PNG")
    assert png.startswith(b"\x89PNG") and int.from_bytes(png[16:20]) == 3 * 540
    table = saved(page, page.locator("#tables [data-name=communities]"), "Save CSV")
    assert table == report.with_name("communities.csv").read_bytes()

    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.locator("[data-copy^='.methods'] button").click()
    expect(page.locator("[data-copy^='.methods'] button")).to_have_text("Copied")
    assert page.evaluate("navigator.clipboard.readText()").startswith(page.locator(".methods").inner_text())


def check_sorting(page: Page) -> None:
    page.locator("#turn-1").evaluate("(fold) => (fold.open = true)")
    table = page.locator("#turn-1 table.sortable", has_text="divergence").first
    for descending in (False, True):
        table.get_by_role("button", name="after").click()
        amounts = [float(text) for text in table.locator("td:nth-child(3)").all_inner_texts()]
        assert len(set(amounts)) > 1 and amounts == sorted(amounts, reverse=descending), amounts


def check_keyboard(page: Page) -> None:
    tip, press = page.locator("#tip"), page.keyboard.press
    page.locator("nav a[href='#communities']").press("Enter")
    for _ in ("Save SVG", "Save PNG", "the plot"):
        press("Tab")
    expect(page.locator("[data-name=flows] .wide svg")).to_be_focused()
    press("ArrowRight")
    expect(tip).to_contain_text("2024-01-01\nCommunity")
    press("ArrowRight")
    press("Enter")
    expect(page.locator(".roll h4")).to_contain_text("2024-01-01 → 2024-03-04")

    page.locator("[data-name=timeline] .wide svg").last.press("ArrowDown")
    expect(tip).to_contain_text("2024-01-08 × 2024-01-01")
    page.locator("nav a[href='#methods']").press("Enter")
    page.go_back()
    expect(page.locator("#communities")).to_be_focused()


def check_focus(page: Page) -> None:
    """Enter leaves a mark's card open, and names can be reached without a pointer."""
    chart, card = page.locator("[data-name=timeline] .wide svg").first, page.locator("#turn-1")
    for _ in range(30):
        chart.press("ArrowRight")
        if page.locator("#tip").inner_text().startswith("Size"):
            break
    page.keyboard.press("Enter")
    expect(card.locator("summary")).to_be_focused()
    expect(card).to_have_attribute("open", "")

    names = card.locator(".groups li.node")
    assert names.first.evaluate("(name) => name.tabIndex") == 0
    cells = card.locator("td.node")
    cells.first.press("ArrowDown")
    expect(cells.nth(1)).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.locator("#node h3")).to_contain_text(cells.nth(1).inner_text())


def check_first_screen(page: Page) -> None:
    for part in ("h1", "[data-name=timeline] .wide svg", ".events"):
        expect(page.locator(part).first).to_be_in_viewport(ratio=1)
    assert page.locator(".events a").all_inner_texts() == ["2024-03-04", "2024-04-29"]
    expect(page.locator(".events .largest")).to_contain_text("2024-03-04")

    page.locator("[data-name=timeline] .wide .event[data-tip^=Outlier] circle").click()
    expect(page.locator("details[id^=outlier][open] summary")).to_contain_text("2024-01-29")
    page.locator("#segments td.time a").first.click()
    expect(page.locator(".wide .strips .shown")).to_be_in_viewport()
    page.locator("#turn-1 circle.node[data-tip^='25\\a']").first.click()
    expect(page.locator("#node h3")).to_have_text(re.compile("^25Save"))


def check_doubt(program: str, browser: Browser, folder: Path) -> None:
    """The search gives the Bayesian model's own probabilities, and its terms are those of that page."""
    report = run(
        program, ["communities", CONTACTS, "--method", "mfm", "--to", "2024-01-01"], folder / "doubt"
    )
    [partition] = json.loads(report.with_name("result.json").read_text())["partitions"]
    name, chance = min(partition["stability"].items(), key=lambda item: item[1])
    names, together = (partition["posterior"][field] for field in ("names", "co_clustering"))
    chances = dict(zip(names, together[names.index(name)], strict=True)) | {name: 0}
    with opened(browser, report) as page:
        page.fill("#search", name)
        page.press("#search", "Enter")
        expect(page.locator("#node")).to_contain_text(f"with probability {chance:.2f}")
        listed = [chances[other] for other in page.locator("#node .node").all_inner_texts()]
        assert listed == sorted(chances.values(), reverse=True)[:6], listed
        expect(page.locator("#terms")).to_contain_text("A group of nodes in a block model")
        expect(page.locator("#terms")).to_contain_text("The number of nodes in a community")


def check_comparison(program: str, browser: Browser, folder: Path) -> None:
    report = run(
        program, ["compare", str(FIXTURES / "cohort.csv"), "--manifest", "--samples"], folder / "cohort"
    )
    result = json.loads(report.with_name("result.json").read_text())
    with opened(browser, report) as page:
        assert result["nodes"] and result["pairs"]
        for node in result["nodes"]:
            expect(page.locator(".findings")).to_contain_text(node["name"])
        maps = page.locator("figure[data-name=networks]")
        expect(maps).to_contain_text("blue pairs are stronger in “patient” than in “control”")
        difference = maps.locator("svg", has_text="patient − control")
        expect(difference).to_contain_text("Community 0")
        dots = difference.locator(".dots path").first.get_attribute("d") or ""
        assert dots.count("M") == 2 * len(result["pairs"])
        table = saved(page, page.locator("#differences [data-name=pairs]"), "Save CSV")
        assert table == report.with_name("pairs.csv").read_bytes()
        maps.get_by_role("button", name="Enlarge").click()
        expect(maps.locator(".named").last.locator("text")).to_have_count(2 * 16)
        check_layout(page)
        pictures.check_second_renderer(page, report)


def check_theme(page: Page) -> None:
    def colours() -> list[str]:
        return page.evaluate("""[getComputedStyle(document.body).backgroundColor,
            getComputedStyle(document.querySelector("svg text")).fill]""")

    light = colours()
    page.emulate_media(color_scheme="dark")
    expect(page.locator("html")).to_have_class("dark")
    assert all(dark != usual for dark, usual in zip(colours(), light, strict=True))
    page.get_by_role("button", name="Light or dark").click()
    assert colours() == light


def check_command(program: str, page: Page, report: Path, folder: Path) -> None:
    """The command on the page, run in the input's folder, gives the same result again."""
    assert str(folder) not in report.read_text()
    command = shlex.split(page.locator(".command").inner_text())
    again = run(program, command[1:], report.parent / "again", folder)
    results = [json.loads(one.with_name("result.json").read_text()) for one in (report, again)]
    for result in results:
        del result["input"]["paths"]
    assert results[0] == results[1], command


def check_groups(program: str, browser: Browser, folder: Path) -> None:
    """The user's own names for nodes and their groups are those in the figures."""
    rows = [f"{node},{['left side', 'right side'][node // 8]},region {node}" for node in range(16)]
    (folder / "groups.csv").write_text("\n".join(["node,group,label", *rows]))
    job = ["compare", str(FIXTURES / "cohort.csv"), "--manifest", "--samples", "--groups", "groups.csv"]
    with opened(browser, run(program, job, folder / "groups", folder)) as page:
        expect(page.locator("[data-name=rates] svg").first).to_contain_text("left side")
        expect(page.locator("[data-name=networks] svg").first).to_contain_text("region 10")
        check_layout(page)


def main(program: str) -> None:
    chromium = shutil.which("chromium") or sys.exit("chromium is not installed")
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        browser, folder = playwright.chromium.launch(executable_path=chromium), Path(scratch)
        report = run(
            program, ["analyze", str(with_markup_as_a_name(folder / "a b.csv"))], folder / "contacts"
        )
        with opened(browser, report) as page:
            check_hovering_and_clicking(page)
            check_search(page)
            check_saving(page, report)
            check_sorting(page)
            check_theme(page)
            check_command(program, page, report, folder)
            check_layout(page)
        with opened(browser, report) as page:
            check_first_screen(page)
            check_keyboard(page)
            check_focus(page)
            pictures.check_second_renderer(page, report)
        with opened(browser, report, scripts=False) as page:
            expect(page.locator(".events")).to_contain_text("2024-03-04")
            expect(page.locator("[data-name=timeline] .wide svg").first).to_be_visible()
        for check in (check_groups, check_doubt, check_comparison, two_days.check):
            check(program, browser, folder)
        for number, job in enumerate(JOBS):
            report = run(program, job, folder / str(number))
            with opened(browser, report) as page:
                check_command(program, page, report, FIXTURES)
                page.locator(".matches button").first.click()
                expect(page.locator("#node svg")).to_be_visible()
                check_layout(page)


if __name__ == "__main__":
    main(str(Path(sys.argv[1]).resolve()))
