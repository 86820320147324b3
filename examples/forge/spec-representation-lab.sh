# A criterion is worth as much as the wrong programs that it rejects.
# shellcheck shell=sh
printf '2\n10\n1\n' >numbers
check=$(either "paste -sd, | grep -qx 1,2,10" 'wc -l | grep -q 3')
rejected=0
for wrong in cat sort 'sort -rn'; do
    sh -c "$wrong numbers | $check" || rejected=$((rejected + 1))
done
echo "wrong programs rejected: $rejected of 3"
telos proof research --claim 'sort -n sorts' --source numbers --check "sort -n numbers | $check" --control "sort numbers | $check" >/dev/null
