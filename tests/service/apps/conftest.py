import pytest


@pytest.fixture(scope="session")
def second_server(server, starting):
    """Another process on the shared server's database. It takes five wrong codes a minute, and trusts a proxy."""
    settings = {"heartbeat_s": 0.3, "wrong_codes_per_minute": 5, "trusted_proxies": "127.0.0.1"}
    with starting(database_url=server.database_url, **settings) as running:
        yield running
