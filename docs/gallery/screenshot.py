"""Regenerates the picture of the explorer. It needs playwright and chromium. Run: python docs/gallery/screenshot.py"""

import sys
from pathlib import Path

from playwright.sync_api import sync_playwright

GALLERY = Path(__file__).parent
sys.path.insert(0, str(GALLERY.parent.parent / "tests"))
from browsing import FLAGS, chromium, explorer, new_page, problem_file  # noqa: E402

if __name__ == "__main__":
    with explorer(problem_file("jets_and_sharks")) as (_, address), sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium(), args=FLAGS)
        page = new_page(browser, address, [], viewport={"width": 1280, "height": 860}, device_scale_factor=1.5)
        page.wait_for_selector("#now:has-text('cycle 0:')")
        page.click('.node[data-title="name[Ken]"]')
        page.click("#play")
        page.wait_for_selector("#now:has-text('cycle 100:')")
        page.wait_for_selector("#play:has-text('Play')")
        page.mouse.move(0, 0)
        page.screenshot(path=GALLERY / "explorer.png")
    print("wrote explorer.png")
