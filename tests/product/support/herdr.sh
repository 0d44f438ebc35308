#!/usr/bin/env bash
# Stands in for herdr 0.8, on top of a tmux server: workspace w1 is its session `work`.
# Files in $HOME steer it: agent_status, agent (the name that it recognises), scrolled, closed,
# agents (the entries of `agent list`), moved (the present id of the caller's pane),
# stuck (scrolling fails) and elsewhere (its process ids mean nothing here, as in a sandbox).
echo "$*" >>"$HOME/herdr.log"
mux() { tmux -u -S "$HERDR_SOCKET_PATH" "$@"; }
setting() { cat "$HOME/$1" 2>/dev/null || echo "$2"; }
fail() { echo '{"id":"1","error":{"code":"'"$1"'","message":"'"$2"'"}}' >&2 && exit 1; }
pane=%${3#w1:p}
[ ! -e "$HOME/closed" ] || fail workspace_not_found "no such workspace"

case "$1 $2" in
"pane list")
    entry='{"pane_id":"w1:p#{s/%//:pane_id}","terminal_id":"t#{pane_pid}","workspace_id":"w1","tab_id":"w1:t1",'
    entry+='"agent":'$(setting agent null)',"scroll":{"offset_from_bottom":'$(setting scrolled 0)'},'
    entry+='"focused":false,"revision":1,"agent_status":"'$(setting agent_status unknown)'"}'
    echo '{"id":"1","result":{"type":"pane_list","panes":['"$(mux list-panes -s -t work -F "$entry" | paste -sd, -)"']}}'
    ;;
"agent list") echo '{"result":{"type":"agent_list","agents":['"$(setting agents '')"']}}' ;;
"pane current")
    id=$(setting moved "$HERDR_WORKSPACE_ID:${HERDR_PANE_ID#*:}")
    echo '{"result":{"pane":{"pane_id":"'"$id"'","workspace_id":"'"${id%:*}"'"}}}'
    ;;
"pane process-info")
    [ -e "$HOME/elsewhere" ] && pid=2147483647 || pid='#{pane_pid}'
    info='{"shell_pid":'$pid',"foreground_process_group_id":'$pid','
    info+='"foreground_processes":[{"pid":'$pid',"name":"#{pane_current_command}"}]}'
    mux display-message -p -t "%${4#w1:p}" '{"result":{"process_info":'"$info"' } }' || fail pane_not_found "no such pane"
    ;;
"pane read")
    # A recognised agent keeps its history to itself, until a read as text scrolls through it.
    if [ ! -e "$HOME/agent" ]; then
        from=-
    elif [[ $* == *"--format ansi"* || $* == *"--source visible"* ]]; then
        from=0
    else
        from=-
        echo "$3" >>"$HOME/scrolls.log"
        [ ! -e "$HOME/stuck" ] || fail timeout "the agent did not scroll"
    fi
    [[ $* == *"--format ansi"* ]] && flags=-peJ || flags=-pJ
    mux capture-pane "$flags" -S "$from" -t "$pane" | tail -n 1000
    ;;
"pane send-text") mux send-keys -t "$pane" -l -- "$4" ;;
"pane send-keys")
    case $4 in
    C-[!c] | M-*) fail invalid_key "unknown key $4" ;;
    *) mux send-keys -t "$pane" "${4/ctrl+/C-}" ;;
    esac
    ;;
"pane run")
    # sh does not redraw a line typed ahead, so its prompt would end up in front of the program's.
    until mux capture-pane -p -t "$pane" | grep -q .; do sleep 0.01; done
    mux send-keys -t "$pane" -l -- "$4" && mux send-keys -t "$pane" Enter
    ;;
"pane split") mux split-window -d -t "$pane" -P -F '{"result":{"pane":{"pane_id":"w1:p#{s/%//:pane_id}"}}}' sh ;;
"pane close") mux kill-pane -t "$pane" ;;
"agent focus") [ -e "$HOME/agent" ] || fail agent_not_found "no agent is in that pane" ;;
*) exit 2 ;;
esac
