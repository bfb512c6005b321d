"""`claimdesk serve`."""

import logging
import signal
import socket
import sys
from contextlib import nullcontext

import click
lazy import waitress

from claimdesk.cli.context import open_desk, tell
from claimdesk.domain import ClaimdeskError
lazy from claimdesk.services.demo import add_sample_reports, remove_sample_reports
lazy from claimdesk.services.signin import owner_link_token
lazy from claimdesk.web.app import create_app
lazy from claimdesk.worker.child import worker_process
lazy from claimdesk.worker.logs import configure_logging

WEB_THREADS = 8


@click.command()
@click.option("--demo", is_flag=True, help="Add fictional sample reports to try claims against.")
@click.option("--host", default="127.0.0.1", show_default=True)
@click.option("--port", default=8000, show_default=True, type=click.IntRange(0, 65535))
def serve(demo: bool, host: str, port: int) -> None:
    """Run the site and, in embedded mode, its worker."""
    desk = open_desk()
    configure_logging(desk.settings)
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        raise ClaimdeskError(
            f"Cannot listen on {host} port {port}: {error.strerror}. Try another --port."
        ) from error
    if demo:
        add_sample_reports(desk)
    elif remove_sample_reports(desk):
        tell("The demo's sample reports were removed; --demo brings them back.")
    app = create_app(desk)

    shown_host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    authority = f"[{shown_host}]" if ":" in host else shown_host
    site = desk.settings.public_url or f"http://{authority}:{listener.getsockname()[1]}"
    if token := owner_link_token(desk):
        link = f"{site.rstrip('/')}/signin/{token}"
        tell(f"claimdesk is running. This link signs you in, once:\n\n  {link}\n")
    else:
        tell(f"claimdesk is running at {site}")

    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    with worker_process() if desk.settings.embedded else nullcontext():
        waitress.serve(
            app,
            sockets=[listener],
            threads=WEB_THREADS,
            ident="claimdesk",
            # The app decides which proxies to believe.
            clear_untrusted_proxy_headers=False,
            _quiet=True,
        )
