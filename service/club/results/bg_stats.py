"""The JSON that the app BG Stats exports. Only what bears on a result is read."""

from collections import Counter

import msgspec
from msgspec import Struct

from domain import strict_json
from domain.match.winning import Wins
from domain.names import clean_name, plain_name
from service.club.results.plays import Play, PlayedSeat
from service.club.results.remarks import Remarks
from service.club.results.shapes import source

_Flag = bool | int | None
# A play's `scoringSetting`. With 0 it follows its game, and 3 is a play without points.
_SCORING: dict[int | None, Wins] = {1: "high", 2: "low", 4: "together", 5: "together", 6: "together"}


class _Part(Struct, rename="camel"):
    pass


class _Player(_Part):
    id: int
    name: str | None = None
    is_anonymous: _Flag = False


class _Game(_Part):
    id: int
    name: str
    cooperative: _Flag = False
    highest_wins: _Flag = True
    no_points: _Flag = False

    @property
    def wins(self) -> Wins:
        return "together" if self.cooperative else "high" if self.highest_wins or self.no_points else "low"


class _Score(_Part):
    player_ref_id: int | None = None
    score: str | int | float | None = None
    winner: _Flag = False
    rank: int | None = 0
    team: str | int | None = None


class _Play(_Part):
    game_ref_id: int | None = None
    uuid: str | None = None
    bgg_id: int | None = None  # of the same play on BoardGameGeek
    play_date: str | None = None
    entry_date: str | None = None
    ignored: _Flag = False
    uses_teams: _Flag = False  # a team may be left over from an earlier play, and counts only with this
    scoring_setting: int | None = 0
    player_scores: list[_Score] | None = None


class _Export(_Part):
    players: list[_Player]
    games: list[_Game]
    plays: list[_Play]


_DECODER = msgspec.json.Decoder(_Export)


def bg_stats_plays(text: str, remarks: Remarks) -> list[Play]:
    export = strict_json.decode(text.encode(), _DECODER)
    names, games = _names(export.players, remarks), {game.id: game for game in export.games}
    entries = {date: number for number, date in enumerate(sorted({play.entry_date or "" for play in export.plays}))}
    plays = []
    for each in export.plays:
        game, scores = games.get(each.game_ref_id or -1), each.player_scores or []
        ids = (("bg-stats", (each.uuid or "").lower()), ("bgg", str(each.bgg_id or "")))
        seats = [
            PlayedSeat(
                names.get(score.player_ref_id),
                "" if score.score is None else str(score.score),
                bool(score.winner),
                score.rank or 0,
                str(score.team) if each.uses_teams and score.team is not None else None,
            )
            for score in scores
        ]
        sources = [source(app, play_id) for app, play_id in ids if play_id]
        play = Play(sources, game.name if game else "?", each.play_date or "", seats, entries[each.entry_date or ""])
        play.wins, play.own_wins = game.wins if game else None, _SCORING.get(each.scoring_setting)
        play.left_out = "BG Stats is told to ignore it" if each.ignored else None
        if game is None or any(score.player_ref_id not in names for score in scores):
            play.fault = f"The export does not list {'one of its players' if game else 'its game'}."
        plays.append(play)
    return plays


def _names(players: list[_Player], remarks: Remarks) -> dict[int | None, str | None]:
    """Later namesakes are numbered, so that each keeps their name as the export grows."""
    names: dict[int | None, str | None] = {}
    seen: Counter[str] = Counter()
    for player in sorted(players, key=lambda each: each.id):
        name = None if player.is_anonymous else clean_name(player.name or "") or None
        if name is not None:
            seen[plain_name(name)] += 1
            if (number := seen[plain_name(name)]) > 1:
                remarks.note(
                    f"Several players are called {name[:64]}. The later ones are numbered, as {name[:64]} (2)."
                )
                name = f"{name} ({number})"
        names[player.id] = name
    return names
