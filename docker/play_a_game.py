"""Runs inside the image: starts the server as the image would, plays a game over HTTP, and checks what it left."""

import json
import os
import secrets
import subprocess
import tempfile
from typing import Any
from urllib.request import ProxyHandler, Request, build_opener

KEY = secrets.token_urlsafe(32)


def call(url: str, credential: str, body: object = None) -> Any:
    headers = {"Authorization": f"Bearer {credential}", "Content-Type": "application/json"}
    request = Request(url, None if body is None else json.dumps(body).encode(), headers)
    with build_opener(ProxyHandler({})).open(request) as response:
        return json.load(response)


def play(url: str) -> None:
    wanted = {"game": "immunity", "players": ["Ana", "Bo"], "dealing": "server", "options": {"rounds": 1}}
    created = call(f"{url}/v1/games", KEY, wanted)
    game, view = f"{url}/v1/games/{created['id']}", created["view"]
    while view["status"] == "playing":
        token = created["seat_tokens"][view["to_act"][0]]
        view = call(f"{game}/moves", token, {"move": call(game, token)["legal_moves"][0]})["view"]
    assert view["status"] == "finished"
    assert call(f"{game}/audit", KEY)["ok"]
    assert call(f"{url}/v1/stats/immunity/immunity-rate?fresh=true", KEY)["games"] == 1
    assert call(f"{url}/v1/rules/immunity", KEY)
    print(f"User {os.getuid()} played {view['version']} events. The game passes its audit, and statistics count it.")


assert os.getuid() != 0, "The image must not run as root."
settings = {**os.environ, "TABLELOG_ADMIN_KEY": KEY, "TABLELOG_PORT": "0"}
with subprocess.Popen(["tablelog", "serve"], env=settings, stdout=subprocess.PIPE, text=True) as server:
    try:
        assert server.stdout is not None
        play(next(line.split()[3] for line in server.stdout if line.startswith("tablelog is at ")))
        with tempfile.TemporaryDirectory() as folder:
            subprocess.run(["tablelog", "backup", f"{folder}/tablelog.dump"], check=True)
    finally:
        server.terminate()
