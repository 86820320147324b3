# Each action of an agent leaves a receipt, and an edit to one shows.
# shellcheck shell=sh
for path in a b c; do
    printf '{"hook_event_name":"PreToolUse","session_id":"s","tool_name":"mcp__files__read","tool_input":{"path":"%s"}}' "$path" | telos hook codex
done
sed "$(either '' s/files/other/)" "$HOME/.local/state/telos/receipts/s.jsonl" >copy.jsonl
telos receipts verify copy.jsonl | grep '"verdict"' | tee verdict
grep -q MATCH verdict
