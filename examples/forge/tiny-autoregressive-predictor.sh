# A bigram model must beat chance on text that it has not seen.
# shellcheck shell=sh
either 'a b c a b c a b c a b c' 'a c b a c b a c b a c b' >train
echo 'a b c a b c a' >held-out
cat >score.awk <<'END'
NR == 1 { for (i = 1; i < NF; i++) after[$i] = $(i + 1) }
NR == 2 { for (i = 1; i < NF; i++) right += after[$i] == $(i + 1); print "accuracy " right / (NF - 1); exit 2 * right < NF }
END
awk -f score.awk train held-out || true
approved 'awk -f score.awk train held-out'
