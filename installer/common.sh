# What the scripts of this folder share. Sourced, not run.

set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

say() {
    printf 'stridescope: %s\n' "$*" >&2
}

# Installs those of the named Debian packages that are missing, and says so first.
install_missing() {
    if ! command -v dpkg-query >/dev/null; then
        say "This is not a Debian system, so nothing is installed. It needs the equivalents of: $*"
        return
    fi
    local package missing=() as_root=()
    for package in "$@"; do
        [[ $(dpkg-query -W -f='${db:Status-Status}\n' "$package" 2>/dev/null) == installed* ]] || missing+=("$package")
    done
    ((${#missing[@]})) || return 0

    if ((EUID != 0)); then
        if ! command -v sudo >/dev/null; then
            say "Packages are missing, and there is no sudo. As root, run: apt-get install ${missing[*]}"
            exit 2
        fi
        as_root=(sudo)
    fi
    say "Installing these Debian packages${as_root:+ through sudo}: ${missing[*]}"
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

# Installs what every build needs, and the named packages.
install_for_building() {
    local packages
    mapfile -t packages < <(grep -v '^#' "$root/installer/packages.txt")
    install_missing "${packages[@]}" "$@"
}

# Builds the named targets, or everything, in build/.
build() {
    install_for_building
    [[ -f $root/build/build.ninja ]] || (cd "$root" && cmake --preset default --fresh --log-level=WARNING)
    cmake --build "$root/build" --parallel "$(nproc)" --target "${@:-all}"
}
