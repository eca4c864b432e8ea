# What the scripts of this folder share. Sourced, not run.
source "$(dirname "${BASH_SOURCE[0]}")/../../installer/common.sh"

scratch=$(mktemp -d)
trap 'rm -rf --one-file-system "$scratch"' EXIT

fail() {
    say "FAILED: $*"
    exit 1
}

# Makes a git repository of the checkout's files as they are now, committed or not, in the given new folder.
snapshot() {
    mkdir -p "$1"
    tar -C "$root" --exclude=./.git --exclude='./build*' -c . | tar -C "$1" -x --no-same-owner
    git -C "$1" init -q -b main
    git -C "$1" add -A
    git -C "$1" -c user.name=snapshot -c user.email=snapshot commit -q -m Snapshot
}
