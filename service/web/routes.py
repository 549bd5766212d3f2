from service.web import actions, disputes, entrance, lobby, page, stats, table

ROUTES = [
    page.static_file,
    *entrance.ROUTES,
    *lobby.ROUTES,
    *table.ROUTES,
    *disputes.ROUTES,
    *actions.ROUTES,
    *stats.ROUTES,
]
