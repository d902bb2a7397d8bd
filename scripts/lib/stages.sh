# Sourced by the scripts that run stages side by side, and print each stage's time.
#
#     lane stage build cargo build     # runs in the background
#     lane stage lint cargo clippy
#     join_lanes                       # waits for both, and fails if either failed

LOGS="$ROOT/target/logs"
LANES=()

# The outermost script prints the times of all stages, those of the scripts that it calls included.
if [ -z "${STAGE_TIMES:-}" ]; then
    mkdir -p "$LOGS"
    export STAGE_TIMES="$LOGS/times"
    printf '%-32s %8s %8s\n' stage 'wall (s)' 'CPU (s)' >"$STAGE_TIMES"
    trap 'printf "\n%s\n%-32s %8s\n" "$(cat "$STAGE_TIMES")" total "$SECONDS"' EXIT
fi

# stage NAME COMMAND...
# Runs a command or a function. Its output goes to target/logs/NAME.log, and is printed in one piece
# when it ends, so that lanes do not mix their lines. Never call it in a condition or before `||`,
# where bash would ignore `set -e` in a function.
stage() {
    local name=$1 log="$LOGS/$1.log" status wall user system verdict=ok TIMEFORMAT='%0R %0U %0S'
    echo "==> $name has started"
    set +e
    # `time` counts all children of its shell that end meanwhile, so it gets a shell of its own.
    (time { (set -e; "${@:2}") >"$log" 2>&1 </dev/null; }) 2>"$log.time"
    status=$?
    set -e
    read -r wall user system <"$log.time"
    [ $status = 0 ] || verdict=FAILED
    printf '%-32s %8s %8s  %s\n' "$name" "$wall" $((user + system)) $verdict >>"$STAGE_TIMES"
    flock "$LOGS" sh -c 'echo "==> $1"; cat "$2"; echo "==> $1: $3 after $4 s"' - \
        "$name" "$log" $verdict "$wall"
    return $status
}

# lane COMMAND...
lane() {
    "$@" &
    LANES+=($!)
}

join_lanes() {
    local process status=0
    for process in "${LANES[@]}"; do
        wait "$process" || status=1
    done
    LANES=()
    return $status
}
