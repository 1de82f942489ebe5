"""Makes report.png from the demo's report: python docs/pictures/report.py REPORT.html"""

import shutil
import sys
from pathlib import Path

from playwright.sync_api import sync_playwright

with sync_playwright() as playwright:
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
    page = browser.new_page(viewport={"width": 700, "height": 600})
    page.goto(Path(sys.argv[1]).resolve().as_uri())
    top = page.get_by_role("heading", name="Wiring").bounding_box()["y"] - 10
    area = {"x": 0, "y": top, "width": 700, "height": 2000}
    page.screenshot(path=Path(__file__).with_suffix(".png"), full_page=True, clip=area)
