#!/usr/bin/env bash
# Stands in for herdr 0.8, on top of a tmux server: workspace w1 is its session `work`.
echo "$*" >>"$HOME/herdr.log"
mux() { tmux -u -S "$HERDR_SOCKET_PATH" "$@"; }
pane=%${3#w1:p}

case "$1 $2" in
"pane list")
    status=$(cat "$HOME/agent_status" 2>/dev/null || echo unknown)
    entry='{"pane_id":"w1:p#{s/%//:pane_id}","terminal_id":"t#{pane_pid}","workspace_id":"w1","tab_id":"w1:t1",'
    entry+='"focused":false,"revision":1,"agent_status":"'$status'"}'
    echo '{"id":"1","result":{"type":"pane_list","panes":['"$(mux list-panes -s -t work -F "$entry" | paste -sd,)"']}}'
    ;;
"pane read") mux capture-pane -p -J -S - -t "$pane" ;;
"pane send-text") mux send-keys -t "$pane" -l -- "$4" ;;
"pane send-keys") mux send-keys -t "$pane" "$4" ;;
"pane run") mux send-keys -t "$pane" -l -- "$4" && mux send-keys -t "$pane" Enter ;;
"pane split") mux split-window -d -t "$pane" -P -F '{"result":{"pane":{"pane_id":"w1:p#{s/%//:pane_id}"}}}' sh ;;
"pane close") mux kill-pane -t "$pane" ;;
*) exit 2 ;;
esac
