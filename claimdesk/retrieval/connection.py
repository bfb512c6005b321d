"""JSON over HTTP to Elasticsearch or OpenSearch.

Elasticsearch's client refuses OpenSearch, so this uses the transport beneath that client.
"""

import dataclasses
import ssl
from collections.abc import Collection
from typing import Any

from elastic_transport import NodeConfig, TlsError, Transport, TransportError
from elastic_transport.client_utils import basic_auth_to_header, url_to_node_config

from claimdesk.domain import Unavailable
from claimdesk.settings import Settings

TIMEOUT_SECONDS = 60


class Missing(Unavailable):
    """The server has no index under the name that was used."""


class Connection:
    def __init__(self, settings: Settings) -> None:
        node = _node(settings)
        self.address = f"{node.host}:{node.port}"
        self._transport = Transport(
            [node], max_retries=2, retry_backoff_base=0.2, retry_backoff_cap=2, meta_header=False
        )

    def send(self, method: str, path: str, body: Any = None, accept: Collection[int] = ()) -> Any:
        """Return the reply's JSON. A list is sent as one JSON document a line."""
        kind = "application/x-ndjson" if isinstance(body, list) else "application/json"
        headers = {"accept": "application/json", "content-type": kind}
        try:
            meta, reply = self._transport.perform_request(method, path, body=body, headers=headers)
        except TlsError as error:
            raise Unavailable(
                f"No trusted TLS connection could be made to the search server at {self.address}. "
                "Check CLAIMDESK_SEARCH_URL, and set CLAIMDESK_SEARCH_CA to its CA certificate."
            ) from error
        except TransportError as error:
            raise Unavailable(
                f"The search server at {self.address} cannot be reached. "
                "Start it, or correct CLAIMDESK_SEARCH_URL."
            ) from error
        self.check(meta.status, reply, accept)
        if not isinstance(reply, dict):
            raise Unavailable(f"{self.address} is no search server. Correct CLAIMDESK_SEARCH_URL.")
        return reply

    def check(self, status: int, reply: Any, accept: Collection[int] = ()) -> None:
        """Raise for a failed reply, or for a failed item of a bulk reply.

        The engines name their errors differently, so only the status counts.
        """
        if status < 300 or status in accept:
            return
        server = f"The search server at {self.address}"
        if status == 401:
            raise Unavailable(
                f"{server} refused our credentials. Check CLAIMDESK_SEARCH_USER and "
                "CLAIMDESK_SEARCH_PASSWORD, or CLAIMDESK_SEARCH_API_KEY."
            )
        problem = reply.get("error") if isinstance(reply, dict) else None
        reason = problem.get("reason") if isinstance(problem, dict) else problem
        # No claim can cause a 400, but a closed index or a proxy can. So claims wait for that too.
        error_type = Missing if status == 404 else Unavailable
        raise error_type(f"{server} answered {status}: {reason or 'no reason given'}.")

    def check_complete(self, reply: dict[str, Any]) -> None:
        """Refuse an answer that left out part of the index, which still has status 200."""
        if reply.get("timed_out") or reply["_shards"]["failed"]:
            raise Unavailable(f"The search server at {self.address} gave only part of an answer.")


def _node(settings: Settings) -> NodeConfig:
    assert settings.search_url
    try:
        node = url_to_node_config(
            settings.search_url.get_secret_value(), use_default_ports_for_scheme=True
        )
    except ValueError:
        # The library's message quotes the URL, with any password in it.
        raise Unavailable("CLAIMDESK_SEARCH_URL must look like https://host:9200.") from None

    headers = dict(node.headers)
    if settings.search_api_key:
        headers["authorization"] = f"ApiKey {settings.search_api_key.get_secret_value()}"
    elif settings.search_password:
        credentials = (settings.search_user, settings.search_password.get_secret_value())
        headers["authorization"] = basic_auth_to_header(credentials)

    context = None
    if settings.search_ca:
        if node.scheme != "https":
            raise Unavailable("CLAIMDESK_SEARCH_CA is set, so CLAIMDESK_SEARCH_URL needs https.")
        try:
            context = ssl.create_default_context(cafile=settings.search_ca)
        except OSError as error:
            raise Unavailable(
                f"CLAIMDESK_SEARCH_CA must name a PEM certificate file ({error.strerror})."
            ) from None
        # Python's strict mode refuses the CA that Elasticsearch makes for itself.
        context.verify_flags &= ~ssl.VERIFY_X509_STRICT
    return dataclasses.replace(
        node, headers=headers, ssl_context=context, request_timeout=TIMEOUT_SECONDS
    )
