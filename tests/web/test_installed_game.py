"""The console plays a game from an installed package, with the package's table, styles and taps or without."""

from playwright.sync_api import expect

from tests.support.packages import DARE, install
from tests.web.console import offered, play, reaches


def start_in_console(visit, server):
    page = visit()
    page.goto(f"{server.url}/open#{server.admin.credential}", wait_until="commit")
    page.click("text=Start a game")
    page.click("text=Dare")
    page.click("text=Start Dare")
    page.click("#go")
    reaches(page, 1)
    return page


def test_it_has_its_own_table_styles_and_taps(visit, start_server, tmp_path):
    server = start_server(site=install(DARE, tmp_path), bot_pace_s=0)
    page = start_in_console(visit, server)
    expect(page.locator("#board .die-tray")).to_have_css("border-top-style", "dotted")
    moves = offered(page)
    assert moves
    assert [move["taps"] for move in moves] == [[f"hand:{move['move']['card']}", "die"] for move in moves]
    assert play(page, lambda moves: moves[0])
    expect(page.locator(".badge.finished")).to_be_visible()
    page.close()


def test_it_needs_none_of_them(visit, start_server, tmp_path):
    site = install(DARE, tmp_path)
    for name in ("table.html", "table.css", "taps.py", "analysis.py", "analysis.sql", "lake.sql", "rules.md"):
        (site / "tablelog_dare" / name).unlink()
    page = start_in_console(visit, start_server(site=site, bot_pace_s=0))
    assert play(page, lambda moves: moves[0])
    expect(page.locator("#board")).to_contain_text("Points")
    page.close()
