"""Asking which player is meant, when a typed name fits several.

A handler catches the `Problem` and returns `ask_which`, a dialog whose button sends the form again with the answer.
"""

from litestar.response import Template

from domain.names import clean_name
from service.access.callers import Caller
from service.club.players import OfApp, Players
from service.games.queries.known_players import Known
from service.problems import Problem
from service.web.requests import Fields
from service.web.responses import render

_NAME, _WHICH = "name-", "which-"


async def ask_which(
    problem: Problem, form: Fields, players: Players, caller: Caller, of: OfApp | None = None
) -> Template:
    """Raises any other problem again.

    The answer replaces the text of the input `name-N` that holds the name. For a name in a file, it is one of `chosen`.
    """
    if problem.code != "ambiguous_player":
        raise problem
    name = problem.extra["name"]
    typed_in = next((key for key, text in form.items() if key.startswith(_NAME) and clean_name(text) == name), None)
    choices = []
    for each in problem.extra["players"]:
        answer = Known(each["id"], each["name"], "").spelled_out if typed_in else each["id"]
        choices.append((answer, await players.read(caller, each["id"], of or OfApp())))
    field = typed_in or f"{_WHICH}{len(chosen(form))}"
    others = {key: text for key, text in form.items() if key != field}
    return render("namesakes.html", name=name, choices=choices, field=field, fields=others, in_file=not typed_in)


def chosen(form: Fields) -> list[str]:
    """The ids that were picked for the names in a file."""
    return [text for key, text in form.items() if key.startswith(_WHICH)]
