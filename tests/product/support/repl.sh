#!/usr/bin/env bash
# A scripted agent: repl.sh NAME PROMPT MARKER. It logs each line to NAME.log, and acts on the words in it.
name=$1 prompt=$2 marker=$3
until_file() { until [ -e "$1" ]; do sleep 0.05; done; }

while printf %s "$prompt" && IFS= read -r line; do
    printf '%s\n' "$line" >>"$name.log"
    token=$(grep -o 'tk[0-9a-f]\{8\}' <<<"$line")
    case $line in
    /exit) exit ;;
    *@silent*) ;;
    *@dialog*) printf 'Delete everything? [y/N]\n> ' && read -r answer && echo "dialog: $answer" >>"$name.log" ;;
    *@slow*) echo "${marker}first $token" && until_file go && echo "last" ;;
    *@stall*) until_file go && echo "${marker}at last $token" ;;
    *@long*) echo "${marker}start" && seq -f 'row %g' 300 && printf '長%.0s' {1..200} && echo " $token" ;;
    *@late*) { until_file go && printf '\r%sdone %s\n%s' "$marker" "$token" "$prompt"; } & ;;
    *@say*) echo "${marker}saying" && cat "$name.say" ;;
    *@ping*) echo "${marker}【${name}→$(<"$name.peer")】@ping" ;;
    *) echo "${marker}$name heard $(grep -c "" "$name.log") $token" ;;
    esac
done
