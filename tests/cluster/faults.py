"""The fault run: claims keep arriving while each part of the platform is broken in turn."""

import re
import signal
import threading
import time
from contextlib import suppress

import redis
import requests

from claimdesk.domain import Claim
from claimdesk.services import signin, submission
from claimdesk.services.results import result_of
from claimdesk.storage import workers
from claimdesk.storage.broker import WORK_TASK, celery_app
from claimdesk.storage.jobs import MAX_ATTEMPTS, Stage
from deploy.local.servers import free_port
from tests.cluster.rig import PATIENCE_SECONDS, town_claim, wait_for
from tests.cluster.standin_cli import POISON


def kill_worker(rig, claims, stage):
    trap = rig.catch(stage, claims)
    victim = rig.process_of(trap.pid)
    victim.kill()
    killed_at = time.monotonic()
    trap.open()
    victim.start()
    rig.wait_until_ended(trap.ids)
    return f"its {len(trap.ids)} claims were done {time.monotonic() - killed_at:.0f} s later"


def kill_retrieval_worker(rig, claims):
    return kill_worker(rig, claims, Stage.RETRIEVAL)


def kill_model_worker(rig, claims):
    return kill_worker(rig, claims, Stage.MODELS)


def kill_scheduler(rig, claims):
    scheduler = next(process for process in rig.processes if "scheduler" in process.command)
    rig.feed(claims)
    scheduler.kill()
    scheduler.start()


def freeze_model_worker(rig, claims):
    """It wakes after another worker has finished its claims, and tries to store them too."""
    trap = rig.catch(Stage.MODELS, claims)
    victim = rig.process_of(trap.pid)
    victim.signal_all(signal.SIGSTOP)
    rig.wait_until_ended(trap.ids)
    trap.open()
    victim.signal_all(signal.SIGCONT)
    trap.wait_until_left()


def repeat_messages(rig, claims):
    rig.feed(claims)
    with celery_app(rig.desk.settings) as app:
        for stage in list(Stage) * 50:
            app.send_task(WORK_TASK, queue=stage.value)


def flush_redis(rig, claims):
    rig.feed(claims)
    with redis.Redis.from_url(rig.redis.url) as client:
        for _ in range(20):
            client.flushall()
            time.sleep(0.02)


def restart_redis(rig, claims):
    """These claims are accepted with no broker to tell, so only beat can get them worked on."""
    rig.wait_until_ended()
    rig.redis.kill()
    rig.feed(claims)
    rig.redis.start()


def restart_postgres(rig, claims):
    """It goes down under a worker that holds a batch, and stays down past that lease."""
    trap = rig.catch(Stage.MODELS, claims)
    rig.postgres.kill()
    trap.open()
    time.sleep(rig.desk.settings.lease_seconds)
    rig.postgres.start()


def restart_search_server(rig, claims):
    def noticed():
        with rig.desk.database.read() as connection:
            return any("search server" in problem for problem in workers.problems(connection))

    rig.search.kill()
    rig.feed(claims)
    wait_for(noticed, "a worker to report the outage")
    rig.search.start()


def kill_web_process(rig, claims):
    """A claim counts as accepted once the form has answered with its page's address."""
    site = f"http://127.0.0.1:{(port := free_port())}"
    web = rig.start("serve", "--port", str(port))
    browser = requests.Session()
    browser.trust_env = False
    accepted = []

    def answers():
        with suppress(requests.ConnectionError):
            return browser.get(f"{site}/healthz").ok

    def post_until_refused():
        with suppress(requests.RequestException):
            while True:
                fields = {"claim": town_claim(len(accepted)).text, "csrf_token": token}
                reply = browser.post(site, fields, allow_redirects=False)
                accepted.append(reply.headers["Location"].rpartition("/")[2])

    wait_for(answers, "the site")
    browser.get(f"{site}/signin/{signin.owner_link_token(rig.desk)}")
    token = re.search(r'name="csrf_token" value="([^"]+)"', browser.get(site).text)[1]
    poster = threading.Thread(target=post_until_refused)
    poster.start()
    wait_for(lambda: len(accepted) >= claims // 5, "the form to accept claims")
    web.kill()
    poster.join()
    rig.accepted += accepted
    rig.feed(max(0, claims - len(accepted)))


def poison(rig, claims):
    with rig.desk.database.write() as connection:
        submission.accept(connection, [Claim(POISON, "poison")], urgent=False)
    rig.feed(claims)
    deaths = MAX_ATTEMPTS * rig.desk.settings.lease_seconds
    rig.wait_until_ended(["poison"], deaths + PATIENCE_SECONDS)
    result = result_of(rig.desk, "poison")
    return f"it is {result['status']}: {result['error']}"


FAULTS = [
    kill_retrieval_worker,
    kill_model_worker,
    kill_scheduler,
    kill_web_process,
    freeze_model_worker,
    repeat_messages,
    flush_redis,
    restart_redis,
    restart_postgres,
    restart_search_server,
    poison,
]


def run_faults(rig, claims, faults=FAULTS, **environment):
    rig.add_town_reports()
    for kind in ("retrieval", "models", "models", "scheduler"):
        rig.start_worker(kind, **environment)
    for number, fault in enumerate(faults):
        share = (claims - len(rig.accepted)) // (len(faults) - number)
        started = time.monotonic()
        remark = fault(rig, max(1, share))
        print(
            f"{fault.__name__:<24}{time.monotonic() - started:4.0f} s  {remark or ''}", flush=True
        )
    rig.wait_until_ended()
