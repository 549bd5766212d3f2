import pytest

from tests.support.server import running_server


@pytest.fixture(scope="session")
def second_server(server, tmp_path_factory):
    """Another process on the shared server's database. It takes five wrong codes a minute, and trusts a proxy."""
    settings = {"heartbeat_s": 0.3, "wrong_codes_per_minute": 5, "trusted_proxies": "127.0.0.1"}
    with running_server(server.database_url, tmp_path_factory.mktemp("data"), **settings) as running:
        yield running
