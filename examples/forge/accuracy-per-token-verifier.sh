# A small context pack must hold the answer.
# shellcheck shell=sh
seq -f 'unrelated_%g = 0' 500 >settings.py
either 'retry_limit = 7' 'attempts = 7' >>settings.py
telos context-pack 'retry limit' --budget 300 >../pack.json
grep '"tokens"' ../pack.json
grep -q '= 7' ../pack.json
