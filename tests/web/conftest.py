"""A real Chromium, or the Firefox that TABLELOG_TEST_FIREFOX names, and a server whose bots do not dawdle.

CI runs only Chromium. Firefox ESR 153 needs Playwright 1.60, since the pinned version sends a command that it lacks.
It passed 12 of the 14 tests in `test_playing.py`. The other two need touch or a download, which Playwright lacks there.
"""

import os
import shutil

import pytest
from playwright.sync_api import sync_playwright

from tests.web.console import DESKTOP, Visitor

PROGRAMS = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")  # the quickest first
QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
]
OFFLINE = {"network.dns.disabled": True, "network.proxy.type": 0}


@pytest.fixture(scope="session")
def server(starting):
    with starting(bot_pace_s=0, bot_undo_wait_s=3600, log_requests="all") as running:
        yield running


@pytest.fixture(scope="module")
def chromium():
    """No longer than a module: while Playwright runs, no other test can start an event loop."""
    on_path = filter(None, map(shutil.which, PROGRAMS))
    with sync_playwright() as playwright:
        path = os.environ.get("TABLELOG_TEST_CHROMIUM") or next(on_path, None)
        if firefox := os.environ.get("TABLELOG_TEST_FIREFOX"):  # a stock build, driven by WebDriver BiDi
            browser = playwright.firefox.launch(
                channel="moz-firefox", executable_path=firefox, firefox_user_prefs=OFFLINE
            )
        else:
            browser = playwright.chromium.launch(executable_path=path, args=[*QUIET, "--disable-gpu"])
        yield browser
        browser.close()


@pytest.fixture
def visit(chromium, server):
    """Opens a client's link in a browser of its own. No page may fail, break its policy or ask another host."""
    visitors = []

    def visit(client=None, size=DESKTOP):
        visitors.append(Visitor(chromium, server.url, size))
        return visitors[-1].open(client.credential if client else None)

    yield visit
    for visitor in visitors:
        visitor.context.close()
    assert [fault for visitor in visitors for fault in visitor.faults] == []
