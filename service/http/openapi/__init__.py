"""The OpenAPI document, made from the routes' own types, the registry of games and the catalogue of statistics.

It is hand-written because Litestar's generator cannot say that a body's type depends on the game. A new route, game,
statistic or filter needs no change here. tests/clients/ runs two generators' clients against it.
"""

from service.http.openapi.paths import document

__all__ = ["document"]
