# Sourced by the other scripts: where the checkout and the test tools are.
ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
TOOLS="${XDG_CACHE_HOME:-$HOME/.cache}/dcompute/tools"
# PoCL pins an older SPIRV-Tools, so it lies apart. opencl3 takes its loader from this variable.
POCL="$TOOLS-pocl"
export OPENCL_DYLIB_PATH="${OPENCL_DYLIB_PATH:-$POCL/lib/libOpenCL.so.1}"
export LAVAPIPE="$TOOLS/lib/libvulkan_lvp.so"
PATH="$PATH:$TOOLS/bin:/usr/lib/llvm-22/bin"
# One target directory for every project, so that their dependencies are built once.
PROJECTS="$ROOT/target/projects"

# Prints the name of each folder in test-projects that is a workspace with kernels.
test_projects() {
    local lock
    for lock in "$ROOT"/test-projects/*/Cargo.lock; do
        basename "$(dirname "$lock")"
    done
}

# Has cargo take the least CPU time for programs that are built once and never debugged.
# cargo-dcompute/tests/cli/project.rs sets the same, so that its tests can share built dependencies.
build_lean() {
    export CARGO_INCREMENTAL=0 CARGO_PROFILE_DEV_DEBUG=false CARGO_PROFILE_DEV_CODEGEN_UNITS=1
    export CARGO_PROFILE_DEV_BUILD_OVERRIDE_CODEGEN_UNITS=1
    # Huge pages save rustc's allocator, and the C library's, many page faults.
    export MALLOC_CONF=thp:always,dirty_decay_ms:-1 GLIBC_TUNABLES=glibc.malloc.hugetlb=1
}

# Builds cargo-dcompute, and puts it first on the path.
build_tool() {
    # `--examples` gives dependencies the features that they have in `cargo test`, which would
    # otherwise link the tool again.
    cargo build --locked --bins --examples --manifest-path "$ROOT/Cargo.toml" --target-dir "$ROOT/target"
    PATH="$ROOT/target/debug:$PATH"
}

microseconds() {
    local start=${EPOCHREALTIME//[!0-9]/}
    "$@"
    echo $((${EPOCHREALTIME//[!0-9]/} - start))
}

median() {
    printf '%s\n' "$@" | sort --numeric-sort | sed -n "$(($# / 2 + 1))p"
}
