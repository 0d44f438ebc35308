# The shop's check: every migration can be rolled back. The pauses only make it slow enough to watch.
pause() { sleep 1 2>/dev/null; }
failed=0

echo 'checking the migrations'
pause
for file in migrations/*.sql; do
    [ -f "$file" ] || continue
    if git grep -q --no-index '^-- rollback' -- "$file"; then
        echo "ok      $file"
    else
        echo "FAILED  $file has no '-- rollback' section"
        failed=1
    fi
done
pause
[ $failed = 0 ] && echo 'all checks passed'
