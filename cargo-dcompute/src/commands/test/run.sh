#!/bin/sh
# cargo-dcompute test archive, format 1
#
# Usage: run [ARGUMENTS FOR LIBTEST]
# Runs the tests on each back end that is present. It reads these variables:
#   DCOMPUTE_BACKEND        the one back end to use, which must be present
#   DCOMPUTE_TEST_TIMEOUT   the seconds for which a test may run
#   DCOMPUTE_SANITIZE       1 turns the sanitizer of the CPU back end on
here=$(dirname -- "$0")
forced=$DCOMPUTE_BACKEND
passed='' failed='' skipped=''
[ -n "$forced" ] || skipped='@SKIPPED@'
for backend in ${forced:-@BUILT@}; do
    export DCOMPUTE_BACKEND="$backend"
    if ! device=$("$here/supervisor" 2>&1); then
        [ -z "$forced" ] || { printf 'error: cannot use %s: %s\n' "$backend" "$device" >&2; exit 1; }
        skipped="${skipped}warning: skipped $backend: $device
"
        continue
    fi
    printf '     Testing on %s (%s)\n' "$backend" "$device" >&2
    is_good=yes
    for program in "$here"/kernel-tests/*; do
        [ ! -e "$program" ] || "$program" "$@" || is_good=
    done
    for program in "$here"/tests/*; do
        [ ! -e "$program" ] || "$here/supervisor" "$program" "$@" || is_good=
    done
    if [ -n "$is_good" ]; then passed="$passed, $backend"; else failed="$failed, $backend"; fi
done
printf '%s' "$skipped" >&2
[ -z "$passed" ] || echo "      Passed on ${passed#, }" >&2
[ -z "$failed" ] || echo "error: tests failed on ${failed#, }" >&2
[ -n "$passed" ] && [ -z "$failed" ]
