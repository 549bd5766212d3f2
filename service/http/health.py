from msgspec import Struct

from service.http.call import Call
from service.http.reply import Reply, answer
from service.http.route import route

TAG = "Operations"


class Health(Struct):
    status: str


@route("GET", "/healthz", TAG, {200: Health}, public=True)
async def liveness(call: Call) -> Reply:
    """Whether the process is alive"""
    return answer(Health("alive"))


@route("GET", "/readyz", TAG, {200: Health}, public=True)
async def readiness(call: Call) -> Reply:
    """Whether moves can be taken"""
    await call.runtime.database.rows("log/last_position")
    return answer(Health("ready"))


ROUTES = [liveness, readiness]
