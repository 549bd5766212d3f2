"""Through a real server, each statistic equals a plain count over the same games, whatever is done to them."""

from collections import defaultdict
from contextlib import closing
from functools import partial
from math import sqrt
from statistics import mean

import pytest
from msgspec.structs import replace
from openskill.models import PlackettLuce

from domain.immunity import analysis as immunity
from domain.match import commands
from domain.match.facts import Drawn, Finished
from projections.stats import general
from projections.stats.catalogue import statistics_of
from tests.projections.by_game import plain_counts as plain
from tests.projections.stats.plain_counts import added_up, story, win
from tests.support.cards import starter_set
from tests.support.logs import Log
from tests.support.server import ok

ULTRA = "/difficulty=ultra/pathogen_numbers=5_10_15_20"
EVERY_GAME = {"head-to-head": plain.head_to_head, "player-history": plain.history, "draw-fairness": plain.draw_fairness}


def counts_for(kind, games):
    def impact(game):
        alike = [other for other in games if (board(other), other.rules.seats) == (board(game), game.rules.seats)]
        return plain.pathogen_impact(game, mean(map(plain.won, alike)))

    def by_cure(game):
        used = {case["cure"] for other in games if board(other) == board(game) for case in plain.cases(other)}
        return plain.cures(game, used - {None})

    own = {
        "immunity": {},
        "domination": {
            "power-cards": plain.power_cards,
            "power-cards?by=dealt,player": partial(plain.power_cards, by_dealt=True),
            "jacks?by=player": plain.jacks,
            "carried-cards": plain.carried_cards,
        },
        "immunowars": {
            "infections": plain.infections,
            "infections?by=type,player": partial(plain.infections, trait="type"),
            "infections?by=ability,atp": partial(plain.infections, by_ability=True),
            "co-infection": plain.co_infection,
            "cures": plain.cures,
            "cures?by=cure": by_cure,
            "vaccine-blocks?by=cause,player": partial(plain.vaccine_blocks, by_cause=True),
            "immunity-rate": plain.vaccine_blocks,
            "mass-mutation": plain.mass_mutation,
            "dice-fairness?by=player": plain.dice_fairness,
        },
        "immunomon": {
            "win-rate": plain.win_rate,
            "pathogens": plain.pathogens,
            "pathogen-impact": impact,
            "offensive": plain.offensive,
            "offensive?by=start": partial(plain.offensive, by_start=True),
            "dice-fairness": plain.dice_fairness,
        },
    }
    return own[kind] | EVERY_GAME


def test_no_statistic_goes_uncounted():
    counted_elsewhere = {statistic.name for statistic in general.STATISTICS} | {"leaderboard", "strength"}
    counted_elsewhere.add("luck-and-play")
    for kind in ("immunity", "domination", "immunowars", "immunomon"):
        own = {statistic.name for statistic in immunity.STATISTICS} if kind == "immunity" else set()
        counted = {path.partition("?")[0] for path in counts_for(kind, [])}
        assert statistics_of(kind).keys() - counted_elsewhere - own <= counted


def board(game):
    """What keeps rows apart: `simulated` and `ruleset`."""
    pin, difficulty = game.rules.setup.card_set, game.rules.setup.options.get("difficulty", "normal")
    ruleset = f"v{game.rules.setup.rules_version}" + (f"/{pin.name}@{pin.version}~{pin.hash[:8]}" if pin else "")
    return any(game.rules.setup.bots), ruleset + {"normal": "", "ultra": ULTRA}[difficulty]


def ratings(games):
    """OpenSkill, called game by game."""
    model, boards = PlackettLuce(), defaultdict(dict)
    ended = {game: next(e.recorded_at for e, fact, _ in story(game) if isinstance(fact, Finished)) for game in games}
    for game in sorted(games, key=ended.get):
        known, seats = boards[board(game)], game.rules.seats
        if game.rules.cooperative:
            team = [game.players[seat] for seat in game.match.state.winners or range(seats)]
            known.setdefault(seats, model.rating(25 * seats, 25 / 3 * sqrt(seats)))
            sides, ranks = [team, [seats]], [1, 2] if plain.won(game) else [2, 1]
        else:
            sides, ranks = [[player] for player in game.players], plain.places(game)
        rated = model.rate([[known.get(name) or model.rating() for name in side] for side in sides], ranks=ranks)
        for side, results in zip(sides, rated, strict=True):
            known |= {name: result for name, result in zip(side, results, strict=True) if name}
    return boards


def check(app, log):
    """Returns the rows of each answer, by its path."""
    answers = {}
    for kind in {game.rules.name for game in log.games}:
        games = [game for game in log.games if game.rules.name == kind and game.match.status == "finished"]
        for path, count in counts_for(kind, games).items():

            def by_ruleset(game, count=count):
                return ((seat, row | {"ruleset": board(game)[1]}, amounts) for seat, row, amounts in count(game))

            expected = added_up(games, by_ruleset, by_player=path.endswith("player"))
            answer = ok(app.request("GET", f"/v1/stats/{kind}/{path}{'&' if '?' in path else '?'}fresh=true"))
            answers[f"{kind}/{path}"] = answer["rows"]
            names = [name for name, _ in next(iter(expected))]
            rows = {tuple((name, row[name]) for name in names): row for row in answer["rows"]}
            assert (answer["games"], len(answer["rows"]), rows.keys()) == (len(games), len(rows), expected.keys()), path
            for key, values in expected.items():
                assert {name: rows[key][name] for name in values} == pytest.approx(values, abs=1e-6), (path, key)

        rated, rows = ratings(games), ok(app.get(f"/v1/stats/{kind}/leaderboard"))["rows"]
        answers[f"{kind}/leaderboard"], wins = rows, defaultdict(list)
        for game in games:
            for seat, player in enumerate(game.players):
                if player:
                    wins[*board(game), player].append(win(game, seat))
        assert sorted((row["simulated"], row["ruleset"], row["player"]) for row in rows) == sorted(wins)
        for row in rows:
            own = wins[row["simulated"], row["ruleset"], row["player"]]
            rating = rated[row["simulated"], row["ruleset"]].get(row["player"], PlackettLuce().rating())
            found = [row[name] for name in ("games", "wins", "rating", "sigma", "cautious_rating")]
            assert found == pytest.approx([len(own), sum(own), rating.mu, rating.sigma, rating.ordinal()]), row
    return answers


def thin_set():
    """One copy of each card, so that the decks run out."""
    whole = starter_set("immunowars")
    return replace(whole, name="thin", cards=tuple(replace(card, copies=1) for card in whole.cards))


def undo_and_play_on(game, moves):
    """The moves are made again, so the same cards come, to players who have seen them."""
    undone = game.events[-moves:]
    game.undo(game.match.version - moves)
    for event in undone:
        game.do(event.seat, event.move)
    again = game.events[-moves:]
    game.seen_before = {(e.version, f.pile, f.card) for e in again for f in e.facts if isinstance(f, Drawn)}
    assert game.seen_before
    game.play(bot="greedy").save()


def test_after_an_undo_a_reopened_game_an_erasure_and_a_rebuild(start_server, tmp_path):
    server = start_server()
    app = server.admin.new_key("app")
    with closing(Log(server.database_url, tmp_path / "unused")) as log:
        reopened, finished_again, undone = [], [], []
        for kind, usual, other in [
            ("immunity", {"options": {"rounds": 1}}, {"options": {"rounds": 1}}),
            ("domination", {"options": {"rounds": 2}}, {"options": {"rounds": 3}}),
            ("immunowars", {}, {"card_set": thin_set()}),
            ("immunomon", {}, {"options": {"difficulty": "ultra"}}),
        ]:
            start = partial(log.start, kind, app=app.app)
            reopened.append(start(["Bo", "Cy", "Ana"], **usual).play(bot="greedy").save())
            start(4, **other).play(bot="greedy").save()
            finished_again.append(start(3, **usual).play().save())
            start(["Di", "Ana", "Robot"], bots=[None, None, "greedy"], **usual).play().save()
            left = start(4, **other).play(40)
            while left.rules.name == "domination" and left.match.state.powers:
                left.play(1)
            left.command(commands.Resign(), seat=1).play().save()
            undone.append(start(3, **usual).play(45).save())
        assert ok(app.get("/v1/stats/domination/leaderboard", fresh="true"))["games"] == 5

        for game in undone:
            undo_and_play_on(game, 25)
        for game in reopened + finished_again:
            game.undo(game.match.version // 2)
        assert ok(app.get("/v1/stats/domination/leaderboard", fresh="true"))["games"] == 4
        for game in finished_again:
            game.play().save()
        assert ok(app.request("DELETE", "/v1/players/Cy"))["lake_purged"]
        for game in log.games:
            game.players = [None if player == "Cy" else player for player in game.players]
        answers = check(app, log)
        for path, column in [
            ("domination/jacks?by=player", "raids"),
            ("domination/power-cards", "declined"),
            ("immunowars/mass-mutation", "mutated_games"),
            ("immunowars/immunity-rate", "blocks"),
            ("immunowars/cures", "cured"),
            ("immunomon/pathogens", "defeats"),
            ("immunomon/win-rate", "games_won"),
        ]:
            assert sum(row[column] for row in answers[path]), f"no game had any {column}"

        assert server.run("rebuild", "--processes", 1).returncode == 0
        assert {path: ok(app.request("GET", f"/v1/stats/{path}"))["rows"] for path in answers} == answers
