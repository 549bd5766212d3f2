"""Reading the forms that enter and amend a result. Each has a row for each player, with inputs such as `score-2`."""

import re
from collections.abc import Sequence
from typing import Any

from domain.match.exact_scores import Score, plus
from domain.match.views import View
from service.problems import Problem, bad_field
from service.web.fields import whole_number
from service.web.requests import Fields

MAX_ROWS = 100


def new_result_fields(form: Fields, *, cooperative: bool) -> dict[str, Any]:
    rows = [
        row for row in range(MAX_ROWS) if any(f"{what}-{row}" in form for what in ("name", "score", "place", "guest"))
    ]
    if nameless := [row for row in rows if f"name-{row}" not in form and f"guest-{row}" not in form]:
        raise bad_field(f"players[{nameless[0]}]", "it must be filled in")
    if named := [form[f"name-{row}"] for row in rows if f"name-{row}" in form and f"guest-{row}" in form]:
        raise bad_field("name", "a guest has none, so clear {name!r} or the tick beside it", name=named[0][:40])
    players = [form.get(f"name-{row}") for row in rows]
    if "bye" in form:
        return {"players": players, "bye": True}
    sides: dict[str, list[int]] = {}
    for seat, row in enumerate(rows):
        if side := form.get(f"side-{row}"):
            sides.setdefault(side.casefold(), []).append(seat)
    names = [name or "a guest" for name in players]
    fields = {"players": players, "sides": list(sides.values()), "card_set": form.get("card_set")}
    return fields | _outcome(form, rows, names, cooperative)


def amendment_fields(form: Fields, view: View, *, cooperative: bool) -> dict[str, Any]:
    """Only what differs from the result that the form showed, so that the rest can follow from it."""
    rows = range(len(view.players))
    typed = _outcome(form, rows, [player.name for player in view.players], cooperative)
    typed["disqualified"] = _ticked(form, rows, "disqualified")
    shown: dict[str, Any] = {"scores": [], "places": [], "unfinished": [], "disqualified": []}
    if result := view.result:
        shown = {"scores": result.exact_scores, "places": result.places}
        shown |= {"unfinished": list(result.unfinished), "disqualified": list(result.disqualified)}
    elif view.status == "finished":
        shown |= {"scores": view.scores if view.round_scores else [], "unfinished": sorted(view.left)}
    else:
        return typed
    return {name: value for name, value in typed.items() if value != shown.get(name)}


def _outcome(form: Fields, rows: Sequence[int], names: Sequence[str], cooperative: bool) -> dict[str, Any]:
    unfinished = _ticked(form, rows, "unfinished")
    excused = {*unfinished, *_ticked(form, rows, "disqualified")}
    scores, places = ([form.get(f"{what}-{row}") for row in rows] for what in ("score", "place"))
    fields = {"scores": [_score(text) for text in scores] if any(scores) else [], "unfinished": unfinished}
    if "blanks" not in form:  # a title's form allows them
        _check_filled("score", scores, names, excused)
    if cooperative:
        if "team" not in form:
            raise Problem(422, "invalid_result", "Say whether the team won or lost.")
        return fields | {"winners": list(range(len(rows))) if form["team"] == "won" else []}
    if "lost" in form:
        return fields | {"winners": []}
    if set(places) == {"1", None}:  # only the winners are known
        return fields | {"winners": [seat for seat, place in enumerate(places) if place]}
    if "blanks" not in form:
        _check_filled("place", places, names, excused)
    return fields | {"places": [text and whole_number("place", text) for text in places] if any(places) else []}


def _ticked(form: Fields, rows: Sequence[int], what: str) -> list[int]:
    return [seat for seat, row in enumerate(rows) if f"{what}-{row}" in form]


def _check_filled(what: str, typed: Sequence[str | None], names: Sequence[str], excused: set[int]) -> None:
    if any(typed) and (blank := [seat for seat, text in enumerate(typed) if text is None and seat not in excused]):
        raise bad_field(
            what, "it is missing for {name!r}. Give one for every player, or for none", name=names[blank[0]]
        )


def _score(text: str | None) -> Score:
    if text is None:
        return None
    if not re.fullmatch(r"[-+]?(?=\.?[0-9])[0-9]{0,12}(\.[0-9]{1,6})?", text):
        raise bad_field("score", "it must be a number with at most 6 decimals, not {text!r}", text=text[:20])
    return plus(float(text), 0)
