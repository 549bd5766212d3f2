import re
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

from projections.stats.catalogue import catalogue
from service.web.charts import draw
from service.web.figures import LONG_PANEL, Chart, Panel, Point
from tests.support.postgres import fresh_database
from tests.support.server import ok, running_server
from tests.web.console import DESKTOP, Forms, Visitor, text_of


@pytest.fixture(scope="module")
def demo(cluster, tmp_path_factory):
    """Of each kind, four games at a table of the usual size and two with a seat more."""
    arguments = fresh_database(cluster), tmp_path_factory.mktemp("data"), "--games", 6
    with running_server(*arguments, command="demo", admin_key=None) as running:
        running.link = re.search(r"signed in: (\S+)", running.output)[1]
        running.admin = running.client(running.link.partition("#")[2])
        yield running


def texts(svg):
    return [each.text for each in ElementTree.fromstring(svg).iter("{http://www.w3.org/2000/svg}text")]


def test_the_demos_link_opens_signed_in_and_a_chart_is_filtered(chromium, demo):
    visitor = Visitor(chromium, demo.url, DESKTOP)
    with visitor.context:
        page = visitor.open()
        page.goto(demo.link, wait_until="commit")
        page.click("nav >> text=Statistics")
        page.click("text=Seat advantage")
        expect(page.locator("#counted")).to_have_text("6 finished games")
        page.fill("[name=player_count]", "3")
        page.click("text=Apply")

        page.wait_for_url("**/stats/immunity/seat-advantage?player_count=3*")
        expect(page.locator("#counted")).to_have_text("4 finished games")
        expect(page.locator("#result .badge")).to_have_text("Simulated")
        expect(page.locator(".definition")).to_contain_text("How often each seat wins")
        assert page.evaluate("chart.decode().then(() => chart.naturalWidth)") > 0
        rows = ok(demo.admin.get("/v1/stats/immunity/seat-advantage", player_count=3))["rows"]
        drawn = texts(page.request.get(page.get_attribute("#chart", "src")).body())
        assert [text for text in drawn if "players" in text] == [f"3 players · seat {seat}" for seat in range(3)]
        assert [text for text in drawn if text.endswith("%")] == [f"{row['win_rate']:.1%}" for row in rows]
        assert any(text.startswith("Simulated games") for text in drawn)
        expect(page.locator("#rows tbody tr")).to_have_count(3)
        with page.expect_download() as download:
            page.click("text=CSV")
        csv = demo.admin.get("/v1/stats/immunity/seat-advantage", player_count=3, format="csv").content
        assert download.value.path().read_bytes() == csv
    assert visitor.faults == []


def test_every_statistic_in_the_catalogue_has_a_page_and_a_chart(demo):
    browser = Forms(demo, demo.admin)
    for entry in {entry.name: entry for entry in catalogue().statistics}.values():
        needed = {each.name: "greedy-bot-0" for each in entry.parameters if each.required}
        response = browser.http.get(f"/stats/{entry.game}/{entry.name}", params=needed)
        assert response.status_code == 200, entry.name
        assert 'class="finding"' in response.text, entry.name
        if 0 < len(ok(demo.admin.get(entry.path, **needed))["rows"]) < LONG_PANEL and entry.values:
            assert 'id="chart"' in response.text, entry.name


def test_card_impact_from_a_few_games_claims_nothing(demo):
    browser = Forms(demo, demo.admin)
    opening, cards = (browser.http.get(f"/stats/immunity/card-impact{query}").text for query in ("", "?by=card"))
    assert re.findall(r"<tr><td>(\w+)</td>", opening) in (["joker", "plain"], ["plain", "joker"])
    assert "Too few games to say: no figure from these 6 games has an interval yet." in text_of(cards)
    assert 'id="chart"' not in cards
    assert cards.count("(no interval)") >= 53
    assert "<td>J♠</td>" in cards


def test_a_query_is_run_from_its_page_by_those_who_may(demo):
    browser = Forms(demo, demo.admin.new_key("analyst"))
    assert "abandoned_seats" in browser.http.get("/stats/sql").text
    found = browser.http.post("/stats/sql", data={"sql": "SELECT count(*) AS n, '<b>' AS text FROM games"})
    assert "<td>25</td><td>&lt;b&gt;</td>" in found.text  # 24 simulated, and the dispute
    refusal = browser.http.post("/stats/sql", data={"sql": "SELECT colour FROM games"})
    assert (refusal.status_code, "SELECT colour FROM games</textarea>" in refusal.text) == (400, True)
    assert Forms(demo, demo.admin.new_key("app")).http.get("/stats/sql").status_code == 403


def test_a_comparison_is_charted_by_a_worker_that_did_not_render_its_page(demo):
    query = {"by": "bot", "compare": "greedy,random", "drawn": "elsewhere", "narrow": "true"}
    image = Forms(demo, demo.admin).http.get("/stats/immunity/immunity-rate/chart", params=query)
    assert "greedy minus random" in " ".join(texts(image.content))


def test_a_bad_filter_is_explained_beside_its_form(demo):
    response = Forms(demo, demo.admin).http.get("/stats/immunity/seat-advantage", params={"from": "yesterday or so"})
    assert response.status_code == 400
    assert "From: write it like 2026-01-31" in text_of(response.text)
    assert 'value="yesterday or so"' in response.text


def test_an_app_counts_only_its_own_games(demo):
    source = Forms(demo, demo.admin.new_key("app")).http.get("/stats/immunity/seat-advantage").text
    assert "0 finished games" in source
    assert Forms(demo).http.get("/stats/immunity/seat-advantage/chart").status_code == 401


@pytest.mark.parametrize("lines", [False, True])
def test_a_name_stays_text_in_a_chart(lines):
    names = ["<script>$\\x$ 漢", "bell\a"]
    points = [Point(name, x, 0.5, None, None, "50%") for name in names for x in (1, 2)]
    drawn = texts(draw(Chart(lines, "Rate", "Turn", True, 0.0, [Panel("Games", points)], False), narrow=False))
    assert {"<script>$\\x$ 漢", "bell "} <= set(drawn)


def test_the_demos_first_page_leads_to_a_game_a_dispute_and_a_season(demo):
    http = Forms(demo, demo.admin).http
    tour = re.search(r'id="tour".*?</section>', http.get("/").text, re.S)[0]
    play, dispute, proof, season, *statistics = re.findall(r'href="(.*?)"', tour)
    assert "Your turn" in Forms(demo, demo.client(play.partition("#")[2])).page()
    assert "everyone saw the card kept" in http.get(dispute).text
    assert ok(demo.admin.get(f"/v1{proof.removesuffix('/check')}/audit"))["ok"]
    assert len(set(re.findall(r"\w+ \(made up\)", http.get(season).text))) == 8
    assert [http.get(each).status_code for each in statistics] == [200, 200]
    assert re.findall(r'href="/stats/immunity/(.*?)"', http.get("/stats").text)[:2] == ["immunity-rate", "card-impact"]
