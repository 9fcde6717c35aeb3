"""Driving the page in a real browser, and running the explorer as a user does."""

import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

FLAGS = ["--disable-quic", "--disable-gpu", "--disable-background-networking", "--disable-component-update"]
LAPTOP = {"viewport": {"width": 1024, "height": 768}}
PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True, "is_mobile": True}


def chromium():
    return next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)


def problem_file(name):
    return Path(__file__).parent.parent / "problems" / f"{name}.csn"


@contextmanager
def explorer(file, **options):
    """The command's process and its address."""
    command = [sys.executable, "-m", "csnc", "explore", file, "--port", "0", "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **options) as process:
        try:
            yield process, process.stdout.readline().strip()
        finally:
            process.send_signal(signal.SIGINT)
            process.wait()


def new_page(browser, address, faults, **options):
    """`faults` gathers its errors, and its requests for anything else."""
    page = browser.new_page(**LAPTOP | options)
    page.set_default_timeout(120_000)  # The first search may have to compile its kernels.
    page.on("pageerror", lambda error: faults.append(error.stack))
    page.on("console", lambda message: faults.append(message.text))
    page.on("request", lambda asked: asked.url.startswith((address, "data:", "blob:")) or faults.append(asked.url))
    page.goto(address)
    return page


def titles(page, selector):
    return page.locator(selector).evaluate_all("all => all.map(element => element.dataset.title)")


def is_in_view(page, selector, within=None):
    box = page.locator(selector).bounding_box()
    frame = page.locator(within).bounding_box() if within else {"x": 0, "y": 0, **page.viewport_size}
    sides = (("x", "width"), ("y", "height"))
    return all(frame[at] - 1 <= box[at] <= frame[at] + frame[size] - box[size] + 1 for at, size in sides)


def label_pixels(page):
    """The size on the screen of the first node's label."""
    return page.eval_on_selector(".node text", "text => text.getAttribute('font-size') * text.getScreenCTM().a")


def pinch(page, x, y, first, last):
    """Two fingers move from `first` to `last` pixels either side of a point."""
    device = page.context.new_cdp_session(page)
    for kind, reach in (("touchStart", first), ("touchMove", (first + last) / 2), ("touchMove", last)):
        fingers = [{"x": x + side * reach, "y": y, "id": side + 1} for side in (-1, 1)]
        device.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
    device.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    page.evaluate("new Promise(requestAnimationFrame)")
