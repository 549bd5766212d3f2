"""Which other sites' pages may read an answer."""

from functools import lru_cache

from litestar.config.cors import CORSConfig

EXPOSED_HEADERS = [
    "Content-Disposition",
    "ETag",
    "Location",
    "Retry-After",
    "Tablelog-As-Of",
    "Tablelog-Excluded",
    "Tablelog-Mixed",
    "Tablelog-Games",
    "X-Request-Id",
]


def cors_config(origins: list[str]) -> CORSConfig | None:
    """Never with cookies: another site's page must bring a token of its own, and cannot use the console's.

    Any request header is allowed, since browsers and tracing libraries add their own. Only a token gives access.
    """
    if not origins:
        return None
    return CORSConfig(
        allow_origins=origins,
        allow_methods=["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE"],
        allow_headers=["*"],
        expose_headers=EXPOSED_HEADERS,
    )


class CorsHeaders:
    """The headers that Litestar adds to a route's answer, for those sent ahead of it. Its middleware is private."""

    def __init__(self, config: CORSConfig | None) -> None:
        self._config = config
        self._cached = lru_cache(256)(self._for_origin)

    def for_request(self, headers: dict[bytes, bytes]) -> list[tuple[bytes, bytes]]:
        origin = headers.get(b"origin")
        return self._cached(origin, b"cookie" in headers) if origin else []

    def _for_origin(self, origin: bytes, has_cookie: bool) -> list[tuple[bytes, bytes]]:
        if (cors := self._config) is None:
            return []
        headers, site = dict(cors.simple_headers), origin.decode("latin-1")
        if has_cookie if cors.is_allow_all_origins else cors.is_origin_allowed(site):
            headers |= {"Access-Control-Allow-Origin": site, "Vary": "Origin"}
        headers["Access-Control-Allow-Headers"] = ", ".join(sorted(cors.allow_headers))
        headers["Access-Control-Allow-Methods"] = ", ".join(sorted(cors.allow_methods))
        return [(name.lower().encode(), value.encode("latin-1")) for name, value in headers.items()]
