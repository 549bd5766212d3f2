"""The console as a person uses it: in a browser, or as plain forms."""

import html
import json
import re

import httpx
from playwright.sync_api import expect

from tests.support.server import NO_TLS

DESKTOP, PHONE = {"width": 1280, "height": 860}, {"width": 390, "height": 780}
PATIENCE_MS = 60_000
expect.set_options(timeout=PATIENCE_MS)


class Visitor:
    """One browser, with its own cookies."""

    def __init__(self, chromium, url, size):
        self.url, self.faults, self.requests = url, [], []
        self.context = chromium.new_context(
            viewport=size, base_url=url, reduced_motion="reduce", has_touch=size is PHONE
        )
        self.context.set_default_timeout(PATIENCE_MS)
        self.context.on("weberror", lambda error: self.faults.append(str(error.error)))
        self.context.on("console", self._heard)
        self.context.on("request", self._asked)
        self.context.on("response", self._answered)

    def _heard(self, message):
        if "Content Security Policy" in message.text:
            self.faults.append(message.text)

    def _asked(self, request):
        self.requests.append(request)
        if not request.url.startswith(("http://127.0.0.1:", "data:")):
            self.faults.append(f"asked for {request.url}")

    def _answered(self, response):
        if response.status >= 500:
            self.faults.append(f"{response.status} from {response.url}")

    def open(self, credential=None):
        """In a new tab."""
        page = self.context.new_page()
        page.visitor = self
        if credential:
            page.goto(f"/open#{credential}", wait_until="commit")
            page.wait_for_url(lambda url: "/open" not in url)
        return page


def version(page):
    return int(page.get_attribute("#game", "data-version"))


def reaches(page, at_least):
    """Wait until the page shows that version or a later one, and is at rest."""
    page.wait_for_selector(f"xpath=/html[@data-ready]/body[not(@aria-busy)]//*[@id='game'][@data-version>={at_least}]")


def confirm(page):
    """Press the button of the preview that is open, and return the preview's text."""
    text = " ".join(page.inner_text("dialog[open] #confirm").split())
    page.click("#confirm button")
    return text


def piece(page, key):
    return page.locator(f"#board [data-key~={json.dumps(key)}]").first


def offered(page):
    """The page's moves, each with its taps."""
    found = page.eval_on_selector_all(
        ".move", "forms => forms.map(form => [form.id, form.elements.move.value, form.dataset.taps])"
    )
    return [
        {"id": id_, "move": json.loads(move), "taps": [key for key, _ in json.loads(taps)]} for id_, move, taps in found
    ]


# Playwright's own waits and clicks poll, which would make a whole game several times slower.
_APPEARS = """([selector, patience]) => new Promise((resolve, reject) => {
    const look = () => document.querySelector(selector) && (observer.disconnect(), resolve(true));
    const observer = new MutationObserver(look);
    observer.observe(document, {subtree: true, childList: true, attributes: true});
    setTimeout(() => reject(new Error(`no ${selector}`)), patience);
    look();
}).then(() => [Number(game.dataset.version), !!document.querySelector(".badge.finished")])"""
_UPPERMOST_POINT = """([selectors, version]) => {
    if (document.body.ariaBusy || game.dataset.version != version) return "made";
    const element = selectors.map(each => document.querySelector(each)).find(Boolean);
    if (!element) return "absent";
    document.getElementById("tap-shield").hidden = true; // no need to wait for it: this is no double tap
    const point = () => {
        const {left, top, width, height} = element.getBoundingClientRect();
        const points = [0.5, 0.15, 0.85].map(down => [left + width / 2, top + height * down]);
        return points.find(each => !element.disabled && element.contains(document.elementFromPoint(...each)));
    };
    return point() ?? (element.scrollIntoView({block: "center"}), point());
}"""


def make(page, choice, shown=None):
    """With the mouse: the move's card, then its target, then its button if a choice is still left."""
    shown = shown or version(page)
    quoted = map(json.dumps, choice["taps"])
    taps = [[f"#board [data-key~={key}]", f"[data-chip={key}]"] for key in quoted]

    def click(selectors):
        point = page.evaluate(_UPPERMOST_POINT, [selectors, shown])
        assert point, f"{selectors} cannot be clicked"
        if point not in ("made", "absent"):
            page.mouse.click(*point)
        return point

    for selectors in taps:
        if click(selectors) == "absent":  # so few moves are left that each has a button
            break
    click([f"#{choice['id']} button"])
    page.evaluate(_APPEARS, [f"body:not([aria-busy]) #game:not([data-version='{shown}'])", PATIENCE_MS])


def play(page, choose, moves=None):
    """Take this page's turns, to the end or that many, and return the moves that were made."""
    made = []
    reaches(page, 1)
    while len(made) != moves:
        shown, finished = page.evaluate(_APPEARS, ["body:not([aria-busy]) :is(.yours, .badge.finished)", PATIENCE_MS])
        if finished:
            break
        choice = choose(offered(page))
        make(page, choice, shown)
        made.append(choice["move"])
    return made


class Forms:
    """A signed-in browser with no script, for what needs no real one."""

    def __init__(self, server, *clients):
        headers = {"Origin": server.url}
        self.http = httpx.Client(base_url=server.url, headers=headers, trust_env=False, timeout=120, verify=NO_TLS)
        for client in clients:
            signed_in = self.http.post("/open", data={"credential": client.credential})
            assert signed_in.status_code == 303, signed_in.text
            self.home = signed_in.headers["location"]

    def page(self, name="", **query):
        path, _, holder = self.home.partition("?as=")
        response = self.http.get(path + name, params={"as": holder, **query})
        assert response.status_code == 200, response.text
        return response.text

    def do(self, action, **fields):
        """As if its preview had been confirmed."""
        return self.preview(action, confirmed="yes", **fields)

    def preview(self, action, **fields):
        path, _, query = self.home.partition("?")
        return self.http.post(f"{path}/do/{action}?{query}", data=fields, headers={"X-Console": "1"})


def text_of(source):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", source)).split())
