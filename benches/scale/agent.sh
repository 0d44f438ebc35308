# Stands in for an agent that autopilot starts. whole_loop.rs puts the variables in capitals in front of it.
prompt="$*"
number=${prompt#*tsk-}
number=${number%%[!0-9]*}
task=tsk-$number
number=${number#"${number%%[!0]*}"}

hook() {
    echo "{\"session_id\": \"$TELEPATHY_NAME\", $2}" | "$TELEPATHY" hook claude "$1"
}

# Thinks, and then runs a command as a tool call.
tool() {
    [ "$THINKING" = 0 ] || sleep $((THINKING + number % 3))
    call="\"tool_name\": \"Bash\", \"tool_input\": {\"command\": \"$1\"}"
    hook PreToolUse "$call"
    eval "$1"
    hook PostToolUse "$call"
}

# A host takes a moment to start, in which the console records where the work begins.
sleep 0.3
hook SessionStart '"source": "startup"'
"$TELEPATHY" task take "$task"
if [ $((number % CHANGING)) = 0 ]; then
    tool "echo $task > $task.txt"
    [ $((number % FAILING)) != 0 ] || tool "touch broken"
    tool "git add --all && git commit --quiet --message $task"
fi
# It exits 4 if the work is sent back.
until "$TELEPATHY" task done "$task" --wait --timeout 600; [ $? != 4 ]; do
    tool "rm broken"
done
read -r _
