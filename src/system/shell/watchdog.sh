# Ends all that a shell line has started, once our input closes. The kernel closes it even if telepathy is killed.
# $1 is the line's SHELL_RUN_ID. The input is the id of the line's session, which is also that of its process group.
run_id=$1
read -r session
read -r _

# A process keeps its environment when it leaves the session, and no other has this variable.
marked() {
    if [ -e /proc/self/environ ]; then
        grep -lF "SHELL_RUN_ID=$run_id" /proc/[0-9]*/environ | cut -d / -f 3
    else
        ps axeww -o pid= -o command= | awk -v id="$run_id" 'index($0, "SHELL_RUN_ID=" id) { print $1 }'
    fi
}

signal() {
    kill -s "$1" -- ${session:+"-$session" $(pgrep -s "$session")} $(marked)
}

# Asks first, so that programs remove their lock files.
signal TERM
for _ in 1 2 3 4 5 6 7 8 9 10; do
    [ -n "$(marked)" ] || break
    sleep 0.1
done

# Again, for any that was forked meanwhile.
for _ in 1 2 3 4 5 6 7 8 9 10; do
    signal KILL
    [ -n "$(marked)" ] || break
    sleep 0.1
done
