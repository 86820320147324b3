# A confident summary is approved only if the check agrees.
# shellcheck shell=sh
either 42 41 >answer
echo "answer $(cat answer)"
approved 'grep -qx 42 answer'
