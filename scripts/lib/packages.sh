# Sourced by the scripts that install tools. All but `from_apt` write only into the folder they are given.

fail() {
    printf 'error: %s\n' "$1" >&2
    exit 1
}

as_root() {
    if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

# from_apt PACKAGE...
# Installs those of the system's packages that are missing.
from_apt() {
    local package missing=()
    command -v apt-get >/dev/null ||
        fail "this script needs apt; docs/development.md lists what to install by hand"
    for package in "$@"; do
        dpkg-query --show --showformat '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' ||
            missing+=("$package")
    done
    [ ${#missing[@]} = 0 ] && return
    echo "Installing ${missing[*]}" >&2
    as_root apt-get update -qq
    as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq --yes --no-install-recommends "${missing[@]}" >/dev/null
}

# install_once FOLDER INSTALLER ARGUMENT...
# Runs `INSTALLER FOLDER ARGUMENT...` on a folder that does not exist, unless it has already
# succeeded there with the same arguments.
install_once() {
    local folder=$1 installer=$2
    shift 2
    grep --quiet --no-messages --fixed-strings --line-regexp -- "$*" "$folder/complete" && return
    echo "Installing $*" >&2
    rm -rf "$folder"
    "$installer" "$folder" "$@" >&2
    echo "$*" >"$folder/complete"
}

# from_conda_forge FOLDER ARGUMENT...
from_conda_forge() {
    command -v micromamba >/dev/null ||
        fail "micromamba is needed to install ${*:2}; see https://mamba.readthedocs.io"
    micromamba create --quiet --yes --override-channels --channel conda-forge --prefix "$@" >/dev/null
}

# Debian's backports have a far newer Rust and Mesa than any release of Debian.
NEWER_DEBIAN=trixie

# backports_apt_get FOLDER ARGUMENT...
# Runs apt-get on the newer Debian and its backports, with all state in FOLDER. The mirror is the one in
# this machine's apt settings.
backports_apt_get() {
    local apt=$1 mirror suite kind
    mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI) $(RELEASE)' |
        awk -v release="$(. /etc/os-release && echo "$VERSION_CODENAME")" \
            '$2 == release && !found { found = 1; print $1 }')
    [ -n "$mirror" ] || fail "apt's settings name no mirror for this release of Debian"
    mkdir -p "$apt"/{etc/sources.list.d,state/lists/partial,cache/archives/partial}
    touch "$apt/state/status"
    [ "$2" = source ] && kind=deb-src || kind=deb
    for suite in "$NEWER_DEBIAN" "$NEWER_DEBIAN-backports"; do
        echo "$kind [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $suite main"
    done >"$apt/etc/sources.list"
    # apt keeps the machine's proxy settings, and takes all else from the folder.
    local apt_get=(apt-get -qq --option APT::Sandbox::User="$(id -un)"
        --option Dir::Etc::SourceList="$apt/etc/sources.list"
        --option Dir::Etc::SourceParts="$apt/etc/sources.list.d"
        --option Dir::State="$apt/state" --option Dir::State::status="$apt/state/status"
        --option Dir::Cache="$apt/cache")
    "${apt_get[@]}" update --error-on=any
    "${apt_get[@]}" --download-only --target-release "$NEWER_DEBIAN-backports" "${@:2}"
}

# from_debian_backports FOLDER PACKAGE...
# Unpacks the packages with all that they depend on, the C library included.
from_debian_backports() {
    local folder=$1 package
    backports_apt_get "$folder/apt" install --yes --no-install-recommends "${@:2}"
    for package in "$folder"/apt/cache/archives/*.deb; do
        dpkg-deb --extract "$package" "$folder"
    done
    rm -rf "$folder/apt"
}
