# shellcheck shell=sh
# Shared by the scripts: install what is missing, and build what is stale. Expects $root.
# Everything goes to stderr, so that a caller's stdout holds only the program's output.
: "${root:?}"

as_root() {
    if [ "$(id -u)" -eq 0 ]; then "$@"; else sudo "$@"; fi
}

# Prints each package of LIST that is absent. A line is "PACKAGE [PROGRAM]"; a PROGRAM on PATH
# satisfies it, however it was installed.
missing_packages() {
    installed=$(dpkg-query -W -f '${db:Status-Abbrev}${Package}\n' | sed -n 's/^ii //p' | tr '\n' ' ')
    sed 's/#.*//' "$1" | while read -r package program; do
        [ -z "$package" ] || { [ -n "$program" ] && command -v "$program" >/dev/null; } && continue
        case " $installed" in *" $package "*) ;; *) echo "$package" ;; esac
    done
}

install_packages() {
    if ! command -v apt-get >/dev/null; then
        echo "No apt here: install the equivalents of the packages in $1 if the next step fails." >&2
        return
    fi
    missing=$(missing_packages "$1" | tr '\n' ' ')
    [ -n "$missing" ] || return 0
    echo "Installing: $missing" >&2
    as_root apt-get -qq update >&2 </dev/null
    # shellcheck disable=SC2086 # one word per package
    as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=600 install -y \
        --no-install-recommends $missing >/dev/null </dev/null
}

quietly() {
    output=$("$@" 2>&1 </dev/null) || {
        printf '%s\n' "$output" | grep -Ev '^\[[0-9]+/[0-9]+\] | -MD -MT |warnings? generated' >&2
        return 1
    }
}

build_preset() { # PRESET DIRECTORY
    if [ ! -f "$2/build.ninja" ]; then
        echo "Building Telos ($1)" >&2
        quietly cmake -S "$root" --preset "$1"
    fi
    quietly cmake --build "$2" -- -k 0
}
