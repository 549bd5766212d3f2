"""A page's opening sentence, order and chart, from rows whose meaning is plain."""

from urllib.parse import parse_qsl

from domain.immunity.analysis import NOTES
from projections.stats.catalogue import catalogue
from projections.stats.question import read_question
from service.web.figures import chart_of, in_order, shown_values, table_of
from service.web.findings import findings


def page(path, rows, games=60):
    route, _, query = path.partition("?")
    entry = next(each for each in catalogue().statistics if each.path.endswith(route))
    question = read_question(*route.split("/"), parse_qsl(query))
    rows = [{"simulated": True, "ruleset": "v1", "games": games} | row for row in rows]
    values = shown_values(entry, question)
    ordered = in_order(question, rows, values[0], None)
    head, _ = table_of(question, ordered, values, values[0])
    return findings(entry, question, rows, values[0], games), chart_of(entry, question, ordered, values[0]), head


def impact(name, value, half, significant=False, **more):
    low, high = (None, None) if half is None else (value - half, value + half)
    row = {"card": name.lower(), "card_name": name, "impact": value, "low": low, "high": high}
    return row | {"significant": significant, **more}


def test_one_game_by_people_does_not_lead_a_page_of_simulated_ones():
    lucky = impact("J♠", 0.445, None, simulated=False, games=1)
    said, chart, head = page("immunity/card-impact", [lucky, impact("2♥", -0.01, 0.1), impact("3♥", 0.11, 0.1)])
    assert said == ["Simulated games, rules v1: No card stands out in these 60 games.", NOTES["card-impact"]]
    assert [[point.label for point in panel.points] for panel in chart.panels] == [["3♥", "2♥"]]
    assert [cell.column for cell in head[:3]] == ["card", "impact", "simulated"]


def test_a_significant_card_is_named_and_marked():
    said, chart, _ = page("immunowars/card-impact", [impact("Soap", 0.01, 0.1), impact("Gas Mask", 0.18, 0.05, True)])
    assert said == ["What stands out in these 60 games: Gas Mask at +18.0 points (+13.0 to +23.0)."]
    assert [point.significant for point in chart.panels[0].points] == [True, False]


def test_rates_are_contrasted_only_where_their_intervals_part_and_within_a_size_of_table():
    rates = [(2, 0, 0.62), (2, 1, 0.38), (3, 0, 0.36), (3, 1, 0.33), (3, 2, 0.31)]
    rows = [
        {"player_count": n, "turn_order": at, "win_rate": p, "low": p - 0.05, "high": p + 0.05} for n, at, p in rates
    ]
    assert page("immunowars/turn-order", rows)[0] == [
        "2 players: Win rate: clearly higher for the first mover, at 62.0% (57.0% to 67.0%), "
        "than for the second mover, at 38.0% (33.0% to 43.0%).",
        "3 players: Win rate: 31.0% to 36.0%, with no clear difference by turn order.",
    ]


def test_a_leaderboards_chart_has_the_order_of_its_table():
    rows = [{"player": f"p{rank}", "rank": rank, "rating": 20 + rank, "low": 10, "high": 60} for rank in range(1, 21)]
    assert [point.label for point in page("immunity/leaderboard", rows)[1].panels[0].points] == [
        r["player"] for r in rows
    ]


def test_head_to_head_says_who_finished_ahead_of_whom():
    bo = {"player": "Bo", "opponent": "Ana", "ahead_rate": 0.25, "low": 0.1, "high": 0.5, "level": 0}
    ana = {"player": "Ana", "opponent": "Bo", "ahead_rate": 0.75, "low": 0.5, "high": 0.9, "level": 0}
    assert page("immunity/head-to-head", [bo, ana], 12)[0] == [
        "Ana finished ahead of Bo in 75.0% (50.0% to 90.0%) of their 12 games."
    ]
    assert page("immunity/head-to-head?player=Bo", [bo], 12)[0] == [
        "Bo finished ahead of Ana in 25.0% (10.0% to 50.0%) of their 12 games."
    ]
