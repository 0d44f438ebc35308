"""With no argument, lists the scenarios. With a scenario's name, runs it; `run` provides the namespaces for that."""

import shutil
import socket
import sys
import tempfile
import time
import traceback
from collections.abc import Callable
from pathlib import Path

from scenarios import (
    autopilot,
    claude_only,
    codex_daemon,
    every_host,
    host_settings,
    pane_chat,
    questions,
    relaunch,
    remote,
    sent_back,
    session_state,
    steering,
    subagents,
    transcripts,
    work_loop,
)
from support.assertions import Failure
from support.hosts import HOSTS, Host
from support.scratch import Scratch

Scenario = Callable[[Host], None]

OWN_SCENARIOS: dict[str, tuple[Scenario, ...]] = {
    "claude": (
        questions.question,
        *claude_only.SCENARIOS,
        remote.ssh,
        pane_chat.pane,
        subagents.subagent,
        subagents.nested,
    ),
    "gemini": (subagents.subagent, host_settings.reads_in_plan_mode, host_settings.moved_home),
    "droid": (host_settings.own_hooks,),
    "codex": codex_daemon.SCENARIOS,
    "copilot": (host_settings.beside_claude, pane_chat.pane, subagents.subagent),
    "opencode": (questions.question, host_settings.wake),
}

SCENARIOS: dict[str, tuple[type[Host], Scenario]] = {
    f"{host.name}-{scenario.__name__.replace('_', '-')}": (host, scenario)
    for host in HOSTS
    for scenario in (
        *every_host.SCENARIOS,
        *transcripts.scenarios_of(host),
        *steering.SCENARIOS.get(host.name, ()),
        *session_state.SCENARIOS.get(host.name, ()),
        *work_loop.SCENARIOS.get(host.name, ()),
        *sent_back.SCENARIOS.get(host.name, ()),
        *relaunch.SCENARIOS.get(host.name, ()),
        *autopilot.SCENARIOS.get(host.name, ()),
        *OWN_SCENARIOS.get(host.name, ()),
    )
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
