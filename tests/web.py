"""A real `mem web` server on a vault, and a real browser."""

import json
import shutil
import threading
from contextlib import contextmanager
from http.client import HTTPConnection
from urllib.parse import parse_qs, urlencode, urlsplit

import pytest

from ai_memory_cli.features.web.note import Renderer
from ai_memory_cli.features.web.obsidian import MARK
from ai_memory_cli.features.web.server import Server

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
# The browser's own calls home would only fail, slowly.
_FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
PIXEL = bytes.fromhex(
    "89504e470d0a1a0a0000000d49484452000000010000000108060000001f15c489"
    "0000000d4944415478da63f8cfc0f01f00050001ff56c72f0d0000000049454e44ae426082"
)
SYNTAX = [  # what notes are made of
    *(
        "$",
        "$$",
        "\\frac{a}",
        "\\text{",
        "}",
        "==",
        "%%",
        " ^b",
        "`",
        "```",
        "```ad-note\n",
        "title: ",
        "> ",
        "- ",
    ),
    *(
        "[!tip]- ",
        "[[a",
        "![[a",
        "#^b",
        "]]",
        "[x](",
        ")",
        "https://a.example/",
        "# ",
        "|",
        "\n",
        "\n\n",
        "a",
        " ",
    ),
    *("<script>", "<img alt='", "'>", "<h1>", "</h1>", "<pre>", '"'),
]


def check_shown(vault, text):
    """The vault must have a page `a.md`."""
    html = Renderer(vault, lambda view, path: view).render("a.md", "a", text, {})
    assert "<script" not in html and not MARK.search(html)


class Served:
    def __init__(self, address):
        parts = urlsplit(address)
        self.host, self.origin = parts.netloc, f"http://{parts.netloc}"
        [self.token] = parse_qs(parts.query)["token"]

    def url(self, view, **query):
        return f"{self.origin}{view}?{urlencode({'token': self.token} | query)}"

    def send(self, method, view, body=None, headers=None, **query):
        """The response, with its body as `data` and `text`."""
        connection = HTTPConnection(self.host, timeout=60)
        connection.request(method, self.url(view, **query).removeprefix(self.origin), body, headers or {})
        response = connection.getresponse()
        response.data = response.read()
        response.text = response.data.decode(errors="replace")
        connection.close()
        return response

    def get(self, view, **query):
        return self.send("GET", view, **query)

    def post(self, view, **values):
        return self.send("POST", view, json.dumps(values), {"Origin": self.origin})


@contextmanager
def serving(vault, **options):
    server = Server(vault, **options)
    thread = threading.Thread(target=server.run)
    thread.start()
    try:
        yield Served(server.address)
    finally:
        server.stop()
        thread.join()


@contextmanager
def slow(vault, method):
    """The server gives no answer that needs this method of the vault until the block ends."""
    real, over = getattr(vault, method), threading.Event()
    setattr(vault, method, lambda *arguments, **options: over.wait() and real(*arguments, **options))
    try:
        yield
    finally:
        over.set()


def expect(locator):
    """Playwright's, with patience for a busy machine."""
    from playwright import sync_api

    sync_api.expect.set_options(timeout=30_000)
    return sync_api.expect(locator)


def settle(tab):
    """Wait until every change that the tab has asked for is answered and shown."""
    tab.evaluate("import('/static/shared.js').then((shared) => shared.settled())")


def open_map(tab, web, **query):
    tab.goto(web.url("/", **query))
    tab.locator("#map[data-day]").wait_for()


def painted(tab, mark):
    """How many pixels of the map have a mark's colour, and their middle on the screen."""
    return tab.evaluate(
        """async (mark) => {
          await new Promise(requestAnimationFrame);
          const canvas = document.querySelector("#map"), box = canvas.getBoundingClientRect();
          const colour = parseInt(getComputedStyle(canvas).getPropertyValue("--" + mark).slice(1), 16);
          const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
          let pixels = 0, x = 0, y = 0;
          for (let i = 0; i < data.length; i += 4) {
            if (data[i + 3] < 255 || (data[i] << 16 | data[i + 1] << 8 | data[i + 2]) !== colour) continue;
            pixels++, x += (i / 4) % canvas.width, y += Math.floor(i / 4 / canvas.width);
          }
          return { pixels, x: box.x + x / pixels, y: box.y + y / pixels };
        }""",
        mark,
    )


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=_FLAGS)


@pytest.fixture
def web(notes):
    with serving(notes.vault) as served:
        yield served


@pytest.fixture(scope="module")  # no longer: Playwright's event loop is in the way of other tests' own
def browser():
    if not CHROMIUM:
        pytest.skip("no Chromium on PATH, so `mem web` was not tested in a browser")
    pytest.importorskip("playwright")
    with chromium() as launched:
        yield launched


@pytest.fixture
def tab(browser):
    """A fresh tab. An error in one of our scripts fails the test."""
    context = browser.new_context(viewport={"width": 1200, "height": 800})
    page, errors = context.new_page(), []
    page.on("pageerror", lambda error: errors.append(error))
    yield page
    context.close()
    assert not errors
