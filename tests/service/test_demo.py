import re

from tests.support.postgres import fresh_database
from tests.support.server import ok, running_server
from tests.web.console import Forms


def test_the_demos_key_links_and_games_survive_a_restart(cluster, tmp_path):
    database, seen = fresh_database(cluster), []
    for _ in range(2):
        with running_server(database, tmp_path, "--games", 1, command="demo", admin_key=None) as demo:
            admin = demo.client(re.search(r"Admin key: (\S+)", demo.output)[1])
            [link] = re.findall(r'href="(/open#.*?)"', Forms(demo, admin).http.get("/").text)
            seen.append((admin.credential, link, [game["id"] for game in ok(admin.get("/v1/games"))["games"]]))
    assert seen[0] == seen[1]
    assert (tmp_path / "demo.key").stat().st_mode & 0o077 == 0
