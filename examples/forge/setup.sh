# shellcheck shell=sh
# `telos lab forge` runs this before each lab, in an empty home. CASE is "sound", or "broken" for the case that must fail.
set -eu
mkdir project && cd project
git init -q
git -c user.name=Lab -c user.email=lab@example.test commit -q --allow-empty -m Start

# Prints its first argument in the sound case, and its second in the broken one.
either() { if [ "$CASE" = sound ]; then echo "$1"; else echo "$2"; fi; }

# Succeeds if a run with this check can be approved.
approved() {
    telos run start --goal 'The lab' --criteria "It holds [check: $1]" >/dev/null
    telos verify --changed >/dev/null || true
    telos run note --module all --text 'Read it' >/dev/null
    telos run record --status approved --summary 'It works, as explained' >/dev/null 2>&1
}
