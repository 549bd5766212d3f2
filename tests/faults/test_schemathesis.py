"""Requests made from the OpenAPI document, valid and not. `FUZZ_TIMES=20 FUZZ_SEED=2` makes a longer run."""

import random
from collections import Counter, defaultdict

import hypothesis
import requests
import schemathesis
from hypothesis import HealthCheck, Phase
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.core.failures import FailureGroup
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    response_schema_conformance,
    status_code_conformance,
)

from domain.registry import GAMES
from tests.support.server import ok

CHECKS = [not_a_server_error, status_code_conformance, content_type_conformance, response_schema_conformance]
EXAMPLES = 4
ENDLESS = ("stream_events", "stream_feed")


class Door:
    """Gives a case what no generator could guess: a game that exists, and a credential that may do the thing."""

    def __init__(self, server, seed):
        self.server, self.luck = server, random.Random(seed)
        self.app = server.admin.new_key("app")
        self.statistics = [each["name"] for each in ok(self.app.get("/v1/stats"))["statistics"]]
        self.app.new_game(options={"rounds": 1}).play()

    def new_game(self):
        kind = self.luck.choice(list(GAMES))
        dealing = self.luck.choice(["server", "server", "table"])
        self.game = self.app.new_game(kind, 3, dealing)
        if dealing == "server":
            self.game.play(3)

    def open_for(self, case, first):
        """The first case gets the credential that is likeliest to be let in."""
        luck, game, path = self.luck, self.game, case.operation.path
        known = {"id": game.id, "game": luck.choice(list(GAMES)), "statistic": luck.choice(self.statistics)}
        known |= {"table": "games.parquet", "proposal": str(luck.randint(1, 8))}
        for name in case.path_parameters or {}:
            if name in known and (first or luck.random() < 0.95):
                case.path_parameters[name] = known[name]
        if isinstance(case.body, dict) and luck.random() < 0.7:
            case.body.pop("expected_version", None)
        callers = [self.server.admin]
        if "{id}" in path:
            callers = [self.app, self.app, game.referee, game.referee, *game.seats, game.spectator]
        elif path == "/v1/keys/rotate":  # which ends the key that calls it
            callers = [self.server.admin.new_key("app")]
        elif not path.startswith(("/v1/keys", "/v1/signing-keys", "/metrics")):
            callers = [self.app, self.app, self.server.admin]
        return {"Authorization": f"Bearer {(callers[0] if first else luck.choice(callers)).credential}"}


def test_no_request_gets_a_500_and_every_answer_fits_the_document(own_server, fuzz):
    server, (times, seed) = own_server, fuzz
    schema = schemathesis.openapi.from_dict(ok(server.http.get("/openapi.json")))
    schema.config.generation.update(with_security_parameters=False)
    door, statuses, failures = Door(server, seed), defaultdict(Counter), []
    session = requests.Session()
    session.trust_env = False

    def attempt(case):
        seen = statuses[case.operation.label]
        if "{id}" in case.operation.path and seen.total() % 8 == 0:
            door.new_game()
        headers = door.open_for(case, first=not seen)
        response = case.call(server.url, session=session, headers=headers, timeout=60, allow_redirects=False)
        seen[response.status_code] += 1
        try:
            case.validate_response(response, checks=CHECKS)
        except FailureGroup as group:
            sent = f"{response.request.method} {response.request.url} {response.request.body!r}"
            failures.append(f"{sent[:600]}\n  {response.status_code} {str(group.exceptions[0])[:600]}")

    door.new_game()
    with session:
        for operation in (result.ok() for result in schema.get_all_operations()):
            if operation.definition.raw["operationId"] in ENDLESS:
                continue
            takes_input = operation.body or operation.query
            for mode in (GenerationMode.POSITIVE, GenerationMode.NEGATIVE)[: 1 + bool(takes_input)]:
                limits = hypothesis.settings(
                    max_examples=EXAMPLES * times,
                    database=None,
                    deadline=None,
                    phases=[Phase.generate],
                    suppress_health_check=list(HealthCheck),
                )
                cases = hypothesis.given(case=operation.as_strategy(generation_mode=mode))
                hypothesis.seed(seed)(limits(cases(lambda case: attempt(case))))()
    total = sum(statuses.values(), Counter())
    print(f"{total.total()} requests to {len(statuses)} operations: {sorted(total.items())}")
    assert not failures, "\n".join(failures[:30])
    assert [label for label, seen in statuses.items() if seen.keys() <= {401, 403}] == []
    assert sum(min(seen) < 300 for seen in statuses.values()) > len(statuses) / 2
