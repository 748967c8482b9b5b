#!/bin/sh
# Fills an empty folder with a project, FOLDER/textkit, and a Claude Code session that a usage limit stopped there.
set -eu
mkdir -p "${1:?usage: sample-home.sh FOLDER}"
HOME=$(cd "$1" && pwd -P)
export HOME
project=$HOME/textkit
session=5a3f1c9e-7b20-4d46-9c11-0e8d2f6b4a77
transcript=$HOME/.claude/projects/$(printf %s "$project" | tr -c 'A-Za-z0-9' -)/$session.jsonl

mkdir "$project"
mkdir -p "$(dirname "$transcript")"
cd "$project"
echo '# textkit' >README.md
git init -q -b main
git add README.md
git -c user.name=sample -c user.email=sample@example.com -c commit.gpgsign=false commit -qm 'Start textkit'
code='export const slugify = (text) => text.toLowerCase();'
printf %s "$code" >slugify.js

count=0
# record ROLE CONTENT [MORE FIELDS]
record() {
	count=$((count + 1))
	printf '{"type":"%s","uuid":"u%d","parentUuid":"u%d","sessionId":"%s","cwd":"%s","gitBranch":"main","timestamp":"%s","message":{"role":"%s","content":%s}%s}\n' \
		"$1" "$count" "$((count - 1))" "$session" "$project" "$(date -u +%Y-%m-%dT%H:%M:%S.999Z)" "$1" "$2" "${3:-}" >>"$transcript"
}
record user '"Add a slugify function to textkit and document it."'
record assistant '[{"type":"text","text":"Here is my plan:\n\n1. Write slugify.js\n2. Run npm test\n3. Document slugify in README.md"}]'
record assistant '[{"type":"tool_use","id":"t1","name":"Write","input":{"file_path":"'"$project"'/slugify.js","content":"'"$code"'"}}]'
record user '[{"type":"tool_result","tool_use_id":"t1","content":"File created"}]'
record assistant '[{"type":"tool_use","id":"t2","name":"Bash","input":{"command":"npm test"}}]'
record user '[{"type":"tool_result","tool_use_id":"t2","content":"# pass 1\n# fail 0"}]'
record assistant '[{"type":"text","text":"Usage limit reached"}]' ',"isApiErrorMessage":true,"error":"rate_limit","apiError":"usage_limit_reached"'
