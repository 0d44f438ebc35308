"""With no argument, lists the scenarios. With a scenario's name, runs it; `run` provides the namespaces for that."""

import shutil
import socket
import sys
import tempfile
import time
import traceback
from collections.abc import Callable
from pathlib import Path

import backlog
import claude_only
import codex_only
import coming_back
import delegates
import every_host
import other_hosts
import panes
import questions
import remote
import repairs
import steering
import transcripts
import true_state
import work_loop
from expect import Failure
from hosts import HOSTS, Host
from world import World

Scenario = Callable[[Host], None]

OWN_SCENARIOS: dict[str, tuple[Scenario, ...]] = {
    "claude": (
        questions.question,
        *claude_only.SCENARIOS,
        remote.ssh,
        panes.pane,
        delegates.subagent,
        delegates.nested,
    ),
    "gemini": (delegates.subagent, other_hosts.reads_in_plan_mode, other_hosts.moved_home),
    "droid": (other_hosts.own_hooks,),
    "codex": codex_only.SCENARIOS,
    "copilot": (other_hosts.beside_claude, panes.pane, delegates.subagent),
    "opencode": (questions.question, other_hosts.wake),
}

SCENARIOS: dict[str, tuple[type[Host], Scenario]] = {
    f"{host.name}-{scenario.__name__.replace('_', '-')}": (host, scenario)
    for host in HOSTS
    for scenario in (
        *every_host.SCENARIOS,
        *transcripts.scenarios_of(host),
        *steering.SCENARIOS.get(host.name, ()),
        *true_state.SCENARIOS.get(host.name, ()),
        *work_loop.SCENARIOS.get(host.name, ()),
        *repairs.SCENARIOS.get(host.name, ()),
        *coming_back.SCENARIOS.get(host.name, ()),
        *backlog.SCENARIOS.get(host.name, ()),
        *OWN_SCENARIOS.get(host.name, ()),
    )
}


def run(name: str) -> bool:
    if [interface for _, interface in socket.if_nameindex()] != ["lo"]:
        sys.exit("Hosts run only in a network namespace with loopback alone. Use tests/hosts/run.")
    host, scenario = SCENARIOS[name]
    started = time.monotonic()
    world = World(Path(tempfile.mkdtemp(prefix="telepathy-")))
    try:
        scenario(host(world))
    except Failure as failure:
        (world.logs / "failure.log").write_text(traceback.format_exc())
        print(f"FAIL {name}: {failure} (see {world.logs})")
        return False
    print(f"pass {name} ({time.monotonic() - started:.1f} s)")
    shutil.rmtree(world.root, ignore_errors=True)
    return True


if __name__ == "__main__":
    if len(sys.argv) == 1:
        print("\n".join(SCENARIOS))
    else:
        sys.exit(0 if run(sys.argv[1]) else 1)
