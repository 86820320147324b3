# Noise averages out to the answer only with enough samples.
# shellcheck shell=sh
echo '{"A": [[4, 1], [1, 3]], "b": [1, 2]}' >system.json
telos lab sample system.json --steps "$(either 200000 100)" --tolerance 0.01 >../result.json || true
grep '"relative_error"' ../result.json
telos proof verify .telos/proofs/*.json >/dev/null
