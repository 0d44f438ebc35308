"""With no argument, lists the scenarios. With a scenario's name, runs it; `run` provides the namespaces for that."""

import shutil
import socket
import sys
import tempfile
import time
import traceback
from pathlib import Path

from scenarios import (
    autopilot,
    codex_daemon,
    every_host,
    host_settings,
    launch,
    pane_chat,
    permissions,
    plan_mode,
    questions,
    remote,
    sent_back,
    session_state,
    stopping,
    subagents,
    transcripts,
    waking,
    work_loop,
)
from support.assertions import Failure
from support.hosts import HOSTS, Host, Scenario
from support.scratch import Scratch

TOPICS = (
    every_host,
    autopilot,
    codex_daemon,
    host_settings,
    launch,
    pane_chat,
    permissions,
    plan_mode,
    questions,
    remote,
    sent_back,
    session_state,
    stopping,
    subagents,
    transcripts,
    waking,
    work_loop,
)


def name_of(host: type[Host], scenario: Scenario) -> str:
    """For Codex, `stop_one` is codex-stop-one and `codex_wake` is codex-wake."""
    function = scenario.__name__.removeprefix(f"{host.name}_")
    return f"{host.name}-{function.replace('_', '-')}"


SCENARIOS: dict[str, tuple[type[Host], Scenario]] = {
    name_of(host, scenario): (host, scenario)
    for host in HOSTS
    for topic in TOPICS
    for scenario in topic.SCENARIOS.get(host.name, ())
}


def run(name: str) -> bool:
    if [interface for _, interface in socket.if_nameindex()] != ["lo"]:
        sys.exit("Hosts run only in a network namespace with loopback alone. Use tests/hosts/run.")
    host, scenario = SCENARIOS[name]
    started = time.monotonic()
    scratch = Scratch(Path(tempfile.mkdtemp(prefix="telepathy-")))
    try:
        scenario(host(scratch))
    except Failure as failure:
        (scratch.logs / "failure.log").write_text(traceback.format_exc())
        print(f"FAIL {name}: {failure} (see {scratch.logs})")
        return False
    print(f"pass {name} ({time.monotonic() - started:.1f} s)")
    shutil.rmtree(scratch.root, ignore_errors=True)
    return True


if __name__ == "__main__":
    if len(sys.argv) == 1:
        print("\n".join(SCENARIOS))
    else:
        sys.exit(0 if run(sys.argv[1]) else 1)
