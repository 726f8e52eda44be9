"""A LIMS's end of a webhook, on loopback."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from standardwebhooks import Webhook, WebhookVerificationError

from tests.services import expect


class Receiver(ThreadingHTTPServer):
    """Answers a wrong signature with 401, and others with each of `statuses` and then 204."""

    def __init__(self, tls=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.port = self.server_address[1]
        self.url = f"http://127.0.0.1:{self.port}/hook"
        self.secret, self.statuses = None, []
        self.requests, self.bodies, self.accepted = [], [], []
        self.answering = threading.Event()
        self.answering.set()

    def subscribe(self, api, **fields):
        webhook = expect(201, api.post("/v1/webhooks", json={"url": self.url, **fields}))
        self.secret = webhook["secret"]
        return webhook

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.answering.set()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        receiver = self.server
        body = self.rfile.read(int(self.headers["content-length"]))
        receiver.bodies.append(body)
        receiver.requests.append(self.headers)
        receiver.answering.wait()
        try:
            message = Webhook(receiver.secret).verify(body, dict(self.headers))
            status = receiver.statuses.pop(0) if receiver.statuses else 204
        except WebhookVerificationError:
            status = 401
        if status == 204:
            receiver.accepted.append(message)
        self.send_response(status)
        self.send_header("Location", receiver.url)
        self.send_header("Content-Length", "0")
        self.end_headers()

    def log_message(self, *_):
        pass
