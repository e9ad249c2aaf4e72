"""`mem web` holds private notes: who is answered, which files are served, and what a note can do."""
# ruff: noqa: F811  (fixtures are imported)

import json
import os
import queue
import re
import signal
import socket
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest

from ai_memory_cli.features.web.commands import _in_browser

from .notes import MEM
from .web import PIXEL, Served, browser, expect, serving, tab, web  # noqa: F401

GETS = [
    "/",
    "/map.json",
    "/backtest.json",
    "/triage",
    "/preview",
    "/page",
    "/file",
    "/search",
    "/trash",
    "/archive",
    "/notice.json",
    "/static/shared.js",
    "/nowhere",
]
POSTS = ["/read", "/choose", "/undo", "/unpin", "/restore", "/half-life"]
TRASH_IT = {"choice": "trash", "pages": ["old.md"], "days": 5}


@pytest.fixture
def elsewhere():
    """Another local server, which records the requests that reach it."""
    seen = []

    class Recorder(BaseHTTPRequestHandler):
        def do_GET(self):
            seen.append(f"{self.path}\n{self.headers}")
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            self.wfile.write(b"<p>Elsewhere</p>")

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Recorder) as server:
        server.seen, server.origin = seen, f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        yield server
        server.shutdown()


def test_nothing_is_answered_without_the_token(notes, web):
    notes.page("old.md", "A private thing.", age=200)
    assert "Set-Cookie" not in web.get("/").headers
    for token in ("", "é", web.token[:-1], web.token + "x"):
        for view in GETS:
            response = web.get(view, token=token, path="old.md")
            assert (response.status, web.token in response.text) == (403, False), view
        for view in POSTS:
            assert (
                web.send("POST", view, json.dumps(TRASH_IT), {"Origin": web.origin}, token=token).status
                == 403
            )
    assert notes.has("old.md")


def test_the_host_and_the_origin_are_checked(notes, web):
    notes.page("old.md", age=200)
    port = web.host.partition(":")[2]
    assert web.send("GET", "/", headers={"Host": f"localhost:{port}"}).status == 200
    for host in (f"notes.example:{port}", f"localhost.example:{port}", f"127.0.0.1:{port}.example", ""):
        assert web.send("GET", "/", headers={"Host": host}).status == 403
    for origin in ("http://notes.example", "http://127.0.0.1:1", "null"):
        assert web.send("GET", "/map.json", headers={"Origin": origin}).status == 403
        assert web.send("POST", "/choose", json.dumps(TRASH_IT), {"Origin": origin}).status == 403
    assert web.send("POST", "/choose", json.dumps(TRASH_IT)).status == 403
    assert notes.has("old.md")
    assert web.post("/choose", **TRASH_IT).status == 200
    assert not notes.has("old.md")


def test_a_get_changes_nothing(notes, web):
    notes.page("old.md", "Boiler.", age=200)
    before = notes.snapshot()
    for view in GETS + POSTS:
        response = web.get(view, path="old.md", q="boiler", half_life=5, **TRASH_IT)
        assert response.status == 405 if view in POSTS else response.status < 500
    assert notes.snapshot() == before
    assert notes.info("old.md").access_count == 0


def test_read_only_refuses_every_change(notes):
    notes.page("old.md", age=200)
    before = notes.snapshot()
    with serving(notes.vault, read_only=True) as web:
        assert {web.post(view, **TRASH_IT).status for view in POSTS} == {403}
        assert "data-choice" not in web.get("/triage").text + web.get("/page", path="old.md").text
    assert notes.snapshot() == before
    assert notes.info("old.md").access_count == 0


@pytest.mark.parametrize(
    "body",
    ["", "[]", "{", '{"pages": "old.md"}', '{"pages": [1]}', '{"choice": "purge", "pages": ["old.md"]}'],
)
def test_a_malformed_change_is_refused(notes, web, body):
    notes.page("old.md", age=200)
    before = notes.snapshot()
    for view in ("/choose", "/half-life"):
        assert web.send("POST", view, body, {"Origin": web.origin}).status == 400
    assert notes.snapshot() == before


def test_only_the_vaults_own_files_are_served(notes, web, tmp_path):
    for name in ("outside.png", "outside.md"):
        (tmp_path / name).write_text("SECRET", encoding="utf-8")
    hidden = [".git/config", ".obsidian/a.png", ".obsidian/a.md", "a/.b/c.png", ".env", ".trash/.git/config"]
    for path in hidden:
        notes.write(path, "SECRET")
    refused = [
        *hidden,
        "../outside.png",
        "../outside.md",
        "a/../../outside.png",
        "..\\outside.png",
        "a",
        "",
        "\0",
    ]
    refused += [str(tmp_path / "outside.png"), str(tmp_path / "outside.md"), ".trash/../.env"]
    if sys.platform != "win32":
        for link, target in {
            "l.png": "../outside.png",
            "l.md": "../outside.md",
            "up": "..",
            "g": ".git",
        }.items():
            (notes.root / link).symlink_to(target)
        os.mkfifo(notes.root / "pipe.png")
        refused += ["l.png", "l.md", "up/outside.png", "up/outside.md", "g/config", "pipe.png"]
    for path in refused:
        for view in ("/file", "/page", "/preview"):
            response = web.get(view, path=path)
            assert 400 <= response.status < 500 and "SECRET" not in response.text, (view, path)
    assert web.get("/static/../server.py").status == 404
    for path in ("a/plan é.png", ".trash/gone.png"):
        notes.write(path, PIXEL)
        assert web.get("/file", path=path).data == PIXEL


def test_only_a_plain_picture_opens_in_place(notes, web):
    for name in ("a.svg", "a.html", "a.js", "a.xml", "a.png"):
        notes.write(name, "<script>1</script>")
        headers = web.get("/file", path=name).headers
        assert headers["Content-Disposition"].startswith("inline" if name == "a.png" else "attachment")
        assert headers["Content-Security-Policy"].startswith("sandbox;")
        assert headers["Content-Type"].startswith(("image/", "application/octet-stream"))


def hostile(notes, origin):
    """A page that tries each way to run a script or load from `origin`, and its path."""
    run = "window.ran=1"
    notes.write(
        "drawing.svg",
        f'<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9" onload="{run}">'
        f'<script>{run}</script><image href="{origin}/in-svg.png"/></svg>',
    )
    body = f"""boiler <script>{run}</script> <img src=x onerror="{run}"> <svg onload="{run}"></svg>

[one](javascript:{run}) <a href=" JaVa&#9;Script:{run}">two</a> [[javascript:{run}]] <javascript:{run}>
[three](data:text/html,x) <a title='<a href="' href='#"><img src=x onerror={run}>'>four</a>

![remote]({origin}/a.png) ![]({origin.removeprefix("http:")}/b.png) <img srcset="{origin}/c.png">
![[drawing.svg]]
<iframe src="{origin}/d"></iframe><link rel=stylesheet href="{origin}/e"><video poster="{origin}/f"></video>
<style>@import "{origin}/g";</style><p style="background:url({origin}/h)">x</p><base href="{origin}/">
<meta http-equiv=refresh content="0;{origin}/i"><input type=image src="{origin}/j">
<object data="{origin}/k"></object>

$\\href{{javascript:{run}}}{{x}} \\style{{background:url({origin}/l)}}{{y}}$
$\\text{{<img src=x onerror={run}>}}$
$\\unknown <script>{run}</script>$ ==<script>{run}</script>== {origin}/"onfocus="{run}

> [!note" onclick="{run}] <img src=x onerror={run}>

```ad-note
title: <img src=x onerror={run}>
```

<img alt="<h1>x</h1><script>{run}</script><p>
"><blockquote data-kind='"><script>'></blockquote>
<div id="toast" class="row"><button data-choice="trash">five</button></div>
"""
    name = f"<img src=x onerror={run}>\"'" if sys.platform != "win32" else "x'&amp;"
    markup = json.dumps(f"</title><img src=x onerror={run}>")
    notes.page(path := f"{name}/{name}.md", body, age=200, title=markup, tags=f"[{markup}]", author=markup)
    return path


def test_a_note_is_cleaned_even_with_no_policy_to_stop_it(notes, web, elsewhere):
    html = web.get("/preview", path=hostile(notes, elsewhere.origin)).text
    tags = re.findall(r"<(\w+)([^>]*)>", html)
    assert not {name for name, _ in tags} & {
        "script",
        "svg",
        "iframe",
        "link",
        "style",
        "meta",
        "base",
        "button",
    }
    for name, attributes in tags:
        for key, value in re.findall(r'([\w-]+)="([^"]*)"', attributes):
            assert not key.startswith(("on", "data-", "style", "srcset")), (name, key)
            assert key != "src" or value.startswith("/file?")
            assert key != "href" or value.startswith(("/page?", "/file?", "#note-", elsewhere.origin))
            assert key != "id" or value.startswith("note-")


def test_a_note_runs_no_script_and_loads_nothing(notes, web, tab, elsewhere):
    path = hostile(notes, elsewhere.origin)
    asked = []
    tab.on("request", lambda request: asked.append(request.url))

    def visit(view, shown, **query):
        tab.goto(web.url(view, **query))
        tab.locator(shown).first.wait_for()
        assert tab.evaluate("window.ran") is None

    visit("/", "#going a")
    visit("/search", ".hit", q="boiler")
    visit("/triage", "#preview .note")
    visit("/page", ".note img", path=path)
    for word in ("one", "two", "three", "four"):
        tab.locator(".note a", has_text=word).first.click()
    assert tab.evaluate("window.ran") is None
    assert tab.locator(".note img").evaluate("img => img.decode().then(() => img.naturalWidth)") == 9
    notes.vault.forget(path)
    visit("/trash", "td a")
    assert elsewhere.seen == []
    assert all(url.startswith(f"{web.origin}/") for url in asked)


def test_following_a_link_out_gives_away_no_token(notes, web, tab, elsewhere):
    notes.page("a.md", f'<a href="{elsewhere.origin}/out" referrerpolicy="unsafe-url" rel="opener">out</a>')
    tab.goto(web.url("/page", path="a.md"))
    with tab.context.expect_page() as opened:
        tab.click(".note a")
    opened.value.get_by_text("Elsewhere").wait_for()
    assert opened.value.evaluate("[document.referrer, document.cookie, window.opener]") == ["", "", None]
    assert elsewhere.seen and web.token not in "".join(elsewhere.seen)


@pytest.mark.skipif(sys.platform == "win32", reason="it needs a shell script for a browser, and SIGINT")
@pytest.mark.parametrize("flags", [[], ["--no-open", "--read-only"]])
def test_the_command_prints_its_address_opens_it_and_stops(notes, tmp_path, flags):
    opener = tmp_path / "opener"
    opener.write_text('#!/bin/sh\necho "opened $1"\n', encoding="utf-8")
    opener.chmod(0o755)
    Path.home().mkdir(exist_ok=True)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(
        [*MEM, "web", *flags], cwd=notes.root, env=notes.env(BROWSER=str(opener)), **pipes
    ) as mem:
        try:
            address = mem.stdout.readline().strip()
            assert re.fullmatch(r"http://127\.0\.0\.1:\d+/\?token=[\w-]{32}", address)
            if not flags:
                opened = mem.stdout.readline().removeprefix("opened ").strip()
                assert Served(address).token not in opened  # any account can read a command line
                launcher = Path(unquote(urlsplit(opened).path))
                assert launcher.stat().st_mode & 0o077 == 0
                assert address in launcher.read_text(encoding="utf-8")
            assert ("Read-only" in Served(address).get("/").text) == bool(flags)
        finally:
            mem.send_signal(signal.SIGINT)
        out, errors = mem.communicate(timeout=30)
    assert (mem.returncode, out) == (0, "")
    assert "Traceback" not in errors and "token" not in errors
    assert not list(Path.home().glob("mem-web-*"))


def test_the_file_that_opens_the_browser_leads_to_the_map(web, tab, monkeypatch):
    opened = queue.Queue()
    monkeypatch.setattr("webbrowser.open", opened.put)
    with _in_browser(web.url("/")):
        tab.goto(opened.get(), wait_until="commit")
        expect(tab.locator("#no-pages")).to_be_visible()


def test_a_port_in_use_is_a_clear_error(notes):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"Cannot listen on port {port}" in notes.mem("web", "--no-open", "--port", port, code=1).stderr
