# Sourced by the other scripts: where the checkout and the test tools are.
ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
TOOLS="${XDG_CACHE_HOME:-$HOME/.cache}/dcompute/tools"
PATH="$PATH:$TOOLS/bin:/usr/lib/llvm-22/bin"
