"""docs/guides/browser-app.md, built as it stands and played in two browsers, from an origin of its own."""

import re
import shutil
import subprocess
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect

from tests.clients.test_generated import HERE, TOOLS
from tests.support.apps import invite
from tests.support.proxy import MOVE, Proxy
from tests.support.server import ROOT, ok
from tests.web.conftest import chromium  # noqa: F401
from tests.web.console import PHONE, Visitor

PAGE = (ROOT / "docs/guides/browser-app.md").read_text()


@pytest.fixture
def site(tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as files:
        threading.Thread(target=files.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{files.server_port}"
        files.shutdown()


def build(server, folder):
    assert (TOOLS / "installed").exists(), "`./run test` installs the client generators."
    (folder / "node_modules").symlink_to(TOOLS / "node_modules")
    shutil.copy(HERE / "package.json", folder)
    (folder / "openapi.json").write_bytes(server.http.get("/openapi.json").content)
    for language, name in (("html", "index.html"), ("ts", "app.ts")):
        [code] = re.findall(rf"(?ms)^```{language}\n(.*?)^```", PAGE)
        (folder / name).write_text(code)
    for command in re.findall(r"(?m)^npx (.*)", PAGE.replace('"$URL/openapi.json"', "openapi.json")):
        ran = subprocess.run(f"node_modules/.bin/{command}".split(), cwd=folder, capture_output=True, text=True)
        assert ran.returncode == 0, ran.stdout + ran.stderr


def test_invite_join_play_lose_the_connection_and_resume(start_server, chromium, site, tmp_path):  # noqa: F811
    server = start_server(cors_origins=site)
    build(server, tmp_path)
    host = server.admin.new_key("app")
    invitation = invite(host, turn_s=600)
    with Proxy.to_server(server) as line:
        ana, bo = pages = [Visitor(chromium, site, PHONE).open() for _ in range(2)]
        for page, name, url in ((ana, "Ana", line.url), (bo, "Bo <b>", server.url)):
            page.goto(f"/?server={url}#{invitation.rpartition('/')[2]}")
            page.fill("input", name)
            page.click("text=Join")
            expect(page.locator("#status")).to_have_text(re.compile("1 of 2|Waiting for Ana"))
        game = f"/v1/games/{ok(host.get(invitation))['game_id']}"

        def move(page):
            made = ok(host.get(game))["version"]
            expect(page.locator("#log li")).to_have_count(made)
            page.locator("#moves button").first.click()
            expect(bo.locator("#log li")).to_have_count(made + 1)

        # Ana's move is stored, and her line goes dead before the answer comes.
        def go_dead():
            line.refusing = True
            line.cut_all()

        trap = line.trap(MOVE, "after", go_dead)
        move(ana)
        trap.wait()
        expect(ana.locator("#status")).to_have_text("Reconnecting…")
        ok(host.post(f"{game}/rulings", {"version": 1, "reason": "While she was away"}))
        with ana.expect_response(lambda answer: answer.url.endswith("/moves") and answer.status == 201) as retried:
            line.refusing = False
        assert (retried.value.json()["version"], ok(host.get(game))["version"]) == (2, 3)

        while ok(host.get(game))["to_act"] == [0]:
            move(ana)
        bo.reload()
        expect(bo.locator("#status")).to_have_text("Waiting for Bo <b>.")
        move(bo)
        sentences = [event["sentence"] for event in ok(host.get(f"{game}/events"))["events"]]
        for page in pages:
            expect(page.locator("#log li")).to_have_text(sentences)
            assert page.visitor.faults == []
            page.context.close()
