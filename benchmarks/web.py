"""`mem web` in Chromium: how long each view takes to be usable, and a frame while the date is dragged.

The cache is warm. The browser has no GPU, and shares the machine with the server. Figures are milliseconds,
the median of the runs, and `stat` is the time that this process takes only to stat the vault's files.
"""

import argparse
import shutil
import statistics
import subprocess
import time

from playwright.sync_api import sync_playwright
from timing import MEM, print_head, print_row, run, vault, workspace
from vaults import page_path

from ai_memory_cli.core.disk.scan import scan

# Name → the address, and what is on the screen once the view can be used.
VIEWS = {
    "map": ("/?", "#map[data-day]"),
    "map, exact": ("/?", "main:has(#map[data-day]) #rough[hidden]"),
    "map, another half-life": ("/?half_life=20&", "#map[data-day]"),
    "triage": ("/triage?", "#preview .note"),
    "page": (f"/page?path={page_path('usual', 7)}&", ".curve"),
    "search": ("/search?q=bade+kilo&", ".hit"),
    "archive": ("/archive?", "#archived"),
    "trash": ("/trash?", "#trashed"),
}
DRAG = """async () => {
  const slider = document.querySelector("#day"), start = performance.now();
  for (let day = 1; day <= 60; day++) {
    slider.value = day;
    slider.dispatchEvent(new Event("input"));
    await new Promise(requestAnimationFrame);
  }
  return (performance.now() - start) / 60;
}"""


def milliseconds(work, *arguments):
    start = time.perf_counter()
    work(*arguments)
    return 1000 * (time.perf_counter() - start)


def measure(root, tab, runs):
    run(MEM, "search", "bade", "--no-track", "--vault", root)  # fills the cache and the index
    figures = {"stat": milliseconds(scan, str(root), ())}
    command = [MEM, "web", "--no-open", "--read-only", "--quiet", "--vault", root]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            origin, _, token = server.stdout.readline().strip().partition("/?")

            def visit(address, usable):
                tab.goto(origin + address + token, wait_until="commit")
                tab.wait_for_function("usable => document.querySelector(usable)", arg=usable)

            for name, view in VIEWS.items():
                times = []
                for _ in range(runs):
                    times.append(milliseconds(visit, *view))
                    tab.wait_for_load_state("networkidle")  # or the exact map would slow the next visit
                figures[name] = statistics.median(times)
            visit(*VIEWS["map, exact"])
            figures["a frame of the drag"] = tab.evaluate(DRAG)
        finally:
            server.terminate()
    return figures


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, nargs="+", default=[10_000, 100_000])
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--folder", help="Keep the generated vaults here.")
    options = parser.parse_args()
    with workspace(options.folder) as folder, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-gpu"])
        tab = browser.new_page(viewport={"width": 1280, "height": 800})
        tab.set_default_timeout(300_000)
        columns = [measure(vault(folder, pages), tab, options.runs) for pages in options.pages]
    print_head("view", *(f"{pages:,} pages" for pages in options.pages))
    for name in columns[0]:
        print_row(name, *(f"{column[name]:,.0f}" for column in columns))


if __name__ == "__main__":
    main()
