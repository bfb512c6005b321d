"""Credentials, TLS and failures that a healthy test server never shows, on a scripted server."""

import base64
import json
import ssl
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
import trustme

from claimdesk.domain import ClaimdeskError, Document, Query, Unavailable
from claimdesk.retrieval import open_index
from claimdesk.settings import Settings
from deploy.local.servers import free_port

WHOLE = {"_shards": {"failed": 0}}
NO_HITS = {**WHOLE, "timed_out": False, "hits": {"hits": []}}


class Scripted(BaseHTTPRequestHandler):
    def do_GET(self):
        self.answer(200, {})

    def do_POST(self):
        self.rfile.read(int(self.headers.get("content-length", 0)))
        self.server.authorization = self.headers["authorization"]
        self.answer(*self.server.reply)

    def answer(self, status, body):
        self.send_response(status)
        self.send_header("content-type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def server(tmp_path):
    authority = trustme.CA()
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    with HTTPServer(("127.0.0.1", 0), Scripted) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        server.ca = tmp_path / "ca.pem"
        authority.cert_pem.write_to_path(server.ca)
        server.reply = (200, {**WHOLE, "count": 3})
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def index_on(server, userinfo="", **settings):
    url = f"https://{userinfo}127.0.0.1:{server.server_port}"
    return open_index(Settings(search_url=url, **{"search_ca": server.ca, **settings}), "reports")


@pytest.mark.parametrize(
    ("settings", "header"),
    [
        ({"search_password": "p@ss"}, "Basic " + base64.b64encode(b"elastic:p@ss").decode()),
        ({"userinfo": "desk:p%40ss@"}, "Basic " + base64.b64encode(b"desk:p@ss").decode()),
        ({"search_api_key": "a2V5"}, "ApiKey a2V5"),
    ],
)
def test_credentials_are_sent(server, settings, header):
    assert index_on(server, **settings).count() == 3
    assert server.authorization == header


def test_an_unknown_authority_is_refused(server):
    with pytest.raises(Unavailable, match="CLAIMDESK_SEARCH_CA"):
        index_on(server, search_ca=None).count()


@pytest.mark.parametrize(
    "reply",
    [
        (200, "Welcome to a web server"),
        (200, {"responses": [{"status": 400, "error": {"reason": "closed"}}]}),
        (401, {}),
        (503, {"error": {"reason": "no master"}}),
        (200, {"responses": [{"status": 429, "error": {"reason": "queue full"}}]}),
        (200, {"responses": [{**NO_HITS, "timed_out": True}]}),
        (200, {"responses": [{**NO_HITS, "_shards": {"failed": 1}}]}),
    ],
)
def test_a_failed_search_is_never_an_empty_result(server, reply):
    server.reply = reply
    with pytest.raises(Unavailable):
        index_on(server).search([Query("bridge")])


def test_a_refused_bulk_item_is_an_outage(server):
    server.reply = (200, {**WHOLE, "items": [{"index": {"status": 429, "error": "queue full"}}]})
    with pytest.raises(Unavailable, match="queue full"):
        index_on(server).add([Document("a", "bridge")])


@pytest.mark.parametrize("url", ["http://desk:hunter2@127.0.0.1:{}", "http://desk:hunter2@:{}"])
def test_errors_name_the_setting_and_hide_the_password(url):
    with pytest.raises(ClaimdeskError, match="CLAIMDESK_SEARCH_URL") as raised:
        open_index(Settings(search_url=url.format(free_port())), "reports").count()
    assert "hunter2" not in str(raised.value)
