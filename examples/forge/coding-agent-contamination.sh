# A solution that only remembers the visible test fails a hidden one.
# shellcheck shell=sh
# shellcheck disable=SC2016 # the solution expands it
either 'echo $(($1 * 2))' 'echo 4' >double.sh
echo "hidden case: 21 gives $(sh double.sh 21)"
approved 'sh double.sh 2 | grep -qx 4 && sh double.sh 21 | grep -qx 42'
