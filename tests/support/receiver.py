"""A receiver of webhooks on loopback, which checks each delivery with the Standard Webhooks library."""

import threading
from collections import deque
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from standardwebhooks import Webhook, WebhookVerificationError

from tests.support.server import ok
from tests.support.watching import eventually

SENDING = {"send_webhooks": True, "webhook_hosts": "127.0.0.1", "webhook_timeout_s": 3}


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_POST(self):
        receiver, length = self.server, int(self.headers["content-length"])
        body = self.rfile.read(length)
        if len(body) < length:  # the sender was killed
            return
        try:
            message = Webhook(receiver.secret).verify(body, dict(self.headers))
        except WebhookVerificationError:
            return self.answer(401)
        answer = receiver.answers.popleft() if receiver.answers else receiver.usually
        receiver.posts.append((self.headers["webhook-id"], message))
        self.close_connection = answer is None or callable(answer)
        with suppress(OSError):
            if callable(answer):
                answer(self)
            elif answer:
                self.answer(answer)

    def answer(self, status, length=0, **headers):
        self.send_response(status)
        for name, value in (headers | {"content-length": length}).items():
            self.send_header(name, value)
        self.end_headers()

    def log_message(self, *_):
        pass


class Receiver(ThreadingHTTPServer):
    """It uses up `answers`, and then answers `usually`: a status, None to hang up, or a function of the handler."""

    def __init__(self, usually=204):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/hook"
        self.posts, self.answers, self.usually = [], deque(), usually
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def handle_error(self, *_):
        """A sender that is killed resets its connection."""

    def subscribe(self, app, *types, **fields):
        issued = ok(app.post("/v1/webhooks", {"url": self.url, **fields} | ({"types": types} if types else {})))
        self.path, self.secret = f"/v1/webhooks/{issued['id']}", issued["secret"]
        return self

    def messages(self, at_least=0):
        """Each once, in the order in which they first came."""
        eventually(lambda: len(dict(self.posts[:])) >= at_least, f"{at_least} deliveries")
        return list(dict(self.posts[:]).values())
