"""HTTP requests that cannot reach private addresses, with limits on size and time."""

import os
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from importlib.metadata import version
from typing import Any
from urllib.parse import urljoin, urlsplit

import requests
import urllib3
from requests.adapters import BaseAdapter, HTTPAdapter
from requests_hardened import Config, HTTPSession
from requests_hardened.ip_filter import InvalidIPAddress

from claimdesk.domain import InputError
from claimdesk.intake.files import too_large
from claimdesk.intake.urls import without_password
from claimdesk.settings import Settings

CONNECT_SECONDS = 10
SILENCE_SECONDS = 30
MAX_REDIRECTS = 5


class FetchError(InputError):
    """An address could not be fetched."""

    def __init__(self, message: str, status: int | None = None, retry_after: float = 0) -> None:
        super().__init__(message)
        self.status = status
        self.retry_after = retry_after


class GuardedSession(HTTPSession):
    """Refuses private addresses except on the named hosts, and follows no redirect itself."""

    def __init__(self, internal_hosts: Sequence[str], user_agent: str) -> None:
        super().__init__(
            Config(
                ip_filter_enable=True,
                ip_filter_allow_loopback_ips=False,
                never_redirect=True,
                default_timeout=(CONNECT_SECONDS, SILENCE_SECONDS),
                user_agent_override=user_agent,
            )
        )
        self.internal_hosts = {host.lower() for host in internal_hosts}
        self.unguarded = HTTPAdapter()
        # A proxy would resolve names out of the guard's sight, and .netrc would lend passwords.
        self.trust_env = False
        self.verify = os.environ.get("REQUESTS_CA_BUNDLE") or True

    def get_adapter(self, url: str) -> BaseAdapter:
        guarded = super().get_adapter(url)
        parts = urlsplit(url)
        port = parts.port or (443 if parts.scheme == "https" else 80)
        is_named = self.internal_hosts & {parts.hostname, f"{parts.hostname}:{port}"}
        return self.unguarded if is_named else guarded

    def get_redirect_target(self, resp: requests.Response) -> None:
        # Otherwise requests reads a redirect's whole body, however large.
        return None

    def close(self) -> None:
        self.unguarded.close()
        super().close()


def guarded_session(settings: Settings, *also_allowed: str) -> GuardedSession:
    contact = settings.contact or "self-hosted claim checker"
    agent = f"claimdesk-bot/{version('claimdesk')} ({contact}) requests/{requests.__version__}"
    return GuardedSession([*settings.internal_hosts, *also_allowed], agent)


@contextmanager
def exchange(
    session: GuardedSession, method: str, url: str, seconds: float, **arguments: Any
) -> Iterator[requests.Response]:
    """Make one request, whose unread reply is cut off after `seconds`. Raises FetchError."""
    shown = without_password(url)
    too_slow = FetchError(f"{shown} took too long to answer.")
    deadline = time.monotonic() + seconds
    try:
        with _start(session, method, url, arguments).result(max(seconds, 0)) as response:
            timer = threading.Timer(deadline - time.monotonic(), _cut_off, [response])
            timer.daemon = True
            timer.start()
            try:
                yield response
            finally:
                timer.cancel()
    except InvalidIPAddress:
        raise FetchError(
            f"{shown} is on a private network. An admin can allow its host in "
            "CLAIMDESK_INTERNAL_HOSTS."
        ) from None
    except TimeoutError, requests.Timeout:
        raise too_slow from None
    except requests.exceptions.SSLError:
        raise FetchError(f"{shown} has no valid certificate, or does not speak HTTPS.") from None
    except (requests.RequestException, urllib3.exceptions.HTTPError, UnicodeError) as error:
        if isinstance(error, ValueError):
            raise FetchError(f"{shown} is not a valid http or https address.") from None
        if time.monotonic() >= deadline:
            raise too_slow from None
        raise FetchError(f"{shown} could not be reached, or broke off its reply.") from None
    # A reply of no stated length looks complete when it is cut off.
    if time.monotonic() >= deadline:
        raise too_slow


def _start(
    session: GuardedSession, method: str, url: str, arguments: dict[str, Any]
) -> Future[requests.Response]:
    """Socket timeouts bound neither a name lookup nor headers sent a byte at a time."""
    reply: Future[requests.Response] = Future()

    def send() -> None:
        try:
            reply.set_result(session.request(method, url, stream=True, **arguments))
        except Exception as error:
            reply.set_exception(error)

    threading.Thread(target=send, daemon=True).start()
    return reply


def _cut_off(response: requests.Response) -> None:
    # These mean that the reply has just ended by itself.
    with suppress(OSError, RuntimeError, ValueError):
        response.raw.shutdown()


@contextmanager
def get(
    session: GuardedSession,
    url: str,
    seconds: float,
    headers: Mapping[str, str] | None = None,
    params: Mapping[str, Any] | None = None,
) -> Iterator[requests.Response]:
    """Follow redirects, each through the guard, to a reply of 200 or 304."""
    deadline = time.monotonic() + seconds
    shown = without_password(url)
    for _ in range(MAX_REDIRECTS + 1):
        left = deadline - time.monotonic()
        with exchange(session, "GET", url, left, headers=headers, params=params) as response:
            if response.status_code in (200, 304):
                yield response
                return
            if not response.is_redirect:
                status = response.status_code
                raise FetchError(f"{shown} answered HTTP {status}.", status, retry_after(response))
            try:
                url, params = urljoin(response.url, response.headers["Location"]), None
            except ValueError:
                raise FetchError(f"{shown} redirects to an invalid address.") from None
    raise FetchError(f"{shown} redirects more than {MAX_REDIRECTS} times.")


def body(response: requests.Response, limit: int) -> Iterator[bytes]:
    """Yield the reply, counting its size after any Content-Encoding is undone."""
    declared = response.headers.get("Content-Length", "")
    if declared.isdecimal() and int(declared[:20]) > limit:
        raise too_large(without_password(response.url), limit)
    size = 0
    for block in response.iter_content(1 << 16):
        size += len(block)
        if size > limit:
            raise too_large(without_password(response.url), limit)
        yield block


def retry_after(response: requests.Response) -> float:
    with suppress(urllib3.exceptions.InvalidHeader, ValueError):
        return urllib3.Retry().parse_retry_after(response.headers.get("Retry-After", ""))
    return 0
