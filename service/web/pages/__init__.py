"""The console's routes: a module for each group, each with a `ROUTER`."""

from litestar import Router
from litestar.di import Provide

from service.http.guards import check_path
from service.web import static_files
from service.web.errors import handle_error
from service.web.guards import note_key_holder, refuse_cross_site_form
from service.web.pages import (
    card_sets,
    check,
    check_record,
    commands,
    disputes,
    game_list,
    importing,
    invitations,
    links,
    log,
    manage,
    my_games,
    new_game,
    players,
    rematch,
    results,
    review,
    rules,
    shares,
    sign_in,
    sql,
    standings,
    stats,
    table,
    waivers,
)
from service.web.requests import provide_form, provide_page_params, provide_upload
from service.web.session import provide_session

_PAGES = Router(
    "/",
    route_handlers=[
        sign_in.ROUTER,
        game_list.ROUTER,
        new_game.ROUTER,
        links.ROUTER,
        invitations.ROUTER,
        my_games.ROUTER,
        rematch.ROUTER,
        card_sets.ROUTER,
        importing.ROUTER,
        results.ROUTER,
        players.ROUTER,
        standings.ROUTER,
        table.ROUTER,
        log.ROUTER,
        review.ROUTER,
        disputes.ROUTER,
        waivers.ROUTER,
        check.ROUTER,
        check_record.ROUTER,
        manage.ROUTER,
        commands.ROUTER,
        rules.ROUTER,
        shares.ROUTER,
        sql.ROUTER,
        stats.ROUTER,
    ],
    guards=[refuse_cross_site_form, check_path, note_key_holder],
    dependencies={
        "params": Provide(provide_page_params),
        "form": Provide(provide_form),
        "upload": Provide(provide_upload),
        "session": Provide(provide_session),
    },
    exception_handlers={Exception: handle_error},
    include_in_schema=False,
)
ROUTERS = [_PAGES, static_files.ROUTER]
