# Ends all that a shell line has started, once our input closes. The kernel closes it even if telepathy is killed.
# $1 and $2 are the variable and the number of the line's mark, which process/mark.rs explains.
# The input is the id of the line's session, which is also that of its process group.
variable=$1 number=$2
read -r session
read -r _

marked() {
    if [ -e /proc/self/environ ]; then
        grep -lE "$variable=$number|^Max file locks +$number " /proc/[0-9]*/environ /proc/[0-9]*/limits |
            while read -r file; do
                # A zombie keeps its limits.
                grep -l '^State:.[^Z]' "${file%/*}/status"
            done | cut -d / -f 3 | sort -u
    else
        ps axeww -o pid= -o command= | awk -v name="$variable" -v id="$number" 'index($0, name "=" id) { print $1 }'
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
