"""Saved figures look the same in Chromium and in librsvg."""

from __future__ import annotations

import base64
import io
import subprocess
from pathlib import Path
from xml.etree import ElementTree

from PIL import Image, ImageChops, ImageStat
from playwright.sync_api import Page

SCALE = 2


def check_second_renderer(page: Page, report: Path) -> None:
    for figure in report.parent.glob("*.svg"):
        png = subprocess.run(
            ["rsvg-convert", f"--zoom={SCALE}", figure], check=True, capture_output=True
        ).stdout
        theirs = Image.open(io.BytesIO(png)).convert("RGB")
        assert page.context.browser
        viewer = page.context.browser.new_page(device_scale_factor=SCALE)
        viewer.set_content(f"<body style='margin: 0'>{figure.read_text()}")
        ours = Image.open(io.BytesIO(viewer.locator("svg").screenshot())).convert("RGB")
        viewer.close()
        assert ours.size == theirs.size, figure
        # Letters are smoothed differently, which blocks of 8 pixels average out.
        difference = ImageChops.difference(ours.reduce(8), theirs.reduce(8))
        assert max(ImageStat.Stat(difference).mean) < 2, figure
        check_sharpness(figure)


def check_sharpness(figure: Path) -> None:
    """A heat map has a pixel for each that it covers, so a viewer has nothing to blur."""
    for image in ElementTree.parse(figure).findall(".//{*}image"):
        data = image.attrib["{http://www.w3.org/1999/xlink}href"].split(",")[1]
        width, height = Image.open(io.BytesIO(base64.b64decode(data))).size
        is_colour_key = height == 1
        assert is_colour_key or width >= float(image.attrib["width"]), figure
