"""Every address here is a loopback server that the test itself starts."""

import gzip
import threading

import pytest

from claimdesk.domain import InputError
from claimdesk.intake.fetch import FetchError, guarded_session
from claimdesk.intake.sources import NotModified, download
from claimdesk.settings import Settings
from tests.intake.sites import Site


def fetch(url, *allowed, **arguments):
    with (
        guarded_session(Settings(internal_hosts=",".join(allowed))) as session,
        download(session, url, **arguments) as source,
    ):
        return source, source.path.read_bytes()


def redirect(url):
    return lambda request: request.reply(status=302, headers={"Location": url})


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "2130706433", "allowed.test@127.0.0.1"])
def test_a_private_address_is_refused_before_any_request(loopback, host):
    with pytest.raises(FetchError, match="private network"):
        fetch(f"http://{host}:{loopback.server.server_port}/", "allowed.test")
    assert not loopback.requests


def test_each_redirect_passes_the_guard(loopback):
    with Site() as inner:
        inner.pages["/a.txt"] = "Inside."
        loopback.pages["/"] = redirect(f"{inner.url}/a.txt")
        with pytest.raises(FetchError, match="private network"):
            fetch(loopback.url, loopback.host)
        assert not inner.requests
        source, content = fetch(f"http://ann:secret@{loopback.host}", "127.0.0.1")
    assert (source.url, content) == (f"{inner.url}/a.txt", b"Inside.")
    assert "Authorization" not in inner.requests[0].headers


@pytest.mark.parametrize(
    ("page", "cause"),
    [
        (None, "HTTP 404"),
        (redirect("/"), "redirects more than"),
        (redirect("gopher:nothing"), "not a valid http"),
        ("x" * (2 << 20), "larger than"),
        (
            lambda r: r.reply(
                gzip.compress(b"x" * (2 << 20)), headers={"Content-Encoding": "gzip"}
            ),
            "larger than",
        ),
        (lambda r: r.reply("short", headers={"Content-Length": 99}), "broke off"),
    ],
    ids=range(6),
)
def test_a_failure_names_its_cause_and_no_password(loopback, page, cause):
    loopback.pages["/"] = page
    with pytest.raises(InputError, match=cause) as failure:
        fetch(f"http://ann:secret@{loopback.host}/", loopback.host, limit=1 << 20)
    assert "secret" not in str(failure.value)


@pytest.mark.parametrize("start", [b"HTTP/1.0 200 OK\r\n\r\n", b"HTTP/1.0 200 OK\r\nX-Slow: "])
def test_a_reply_that_trickles_is_cut_off(loopback, start):
    finished = threading.Event()

    def trickle(request):
        request.wfile.write(start)
        while not finished.wait(0.02):
            request.wfile.write(b"x")

    loopback.pages["/"] = trickle
    with pytest.raises(FetchError, match="too long"):
        fetch(loopback.url, loopback.host, seconds=0.3)
    finished.set()


def test_a_download_is_named_by_its_type_and_asked_for_conditionally(loopback):
    loopback.pages["/export"] = lambda request: (
        request.reply(status=304)
        if request.headers["If-None-Match"] == '"1"'
        else request.reply(
            "claim", headers={"ETag": '"1"', "Content-Type": "text/csv; header=present"}
        )
    )
    source, _ = fetch(f"{loopback.url}/export", loopback.host)
    assert source.name == "export.csv"
    with pytest.raises(NotModified):
        fetch(source.url, loopback.host, conditions=source.conditions)
