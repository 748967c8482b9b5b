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
draft='export const slugify = (text) => text.toLowerCase();'
printf %s "export const slugify = (text) => text.toLowerCase().split(' ').join('-');" >slugify.js

count=0
# record ROLE CONTENT [MORE FIELDS]
record() {
	count=$((count + 1))
	printf '{"type":"%s","uuid":"u%d","parentUuid":"u%d","sessionId":"%s","cwd":"%s","gitBranch":"main","timestamp":"%s","message":{"role":"%s","content":%s}%s}\n' \
		"$1" "$count" "$((count - 1))" "$session" "$project" "$(date -u +%Y-%m-%dT%H:%M:%S.999Z)" "$1" "$2" "${3:-}" >>"$transcript"
}
# call TOOL ARGUMENTS OUTPUT
call() {
	record assistant '[{"type":"tool_use","id":"t'"$count"'","name":"'"$1"'","input":'"$2"'}]'
	record user '[{"type":"tool_result","tool_use_id":"t'"$((count - 1))"'","content":"'"$3"'"}]'
}
record user '"Add a slugify function to textkit and document it. No new dependencies."'
call Write '{"file_path":"'"$project"'/slugify.js","content":"'"$draft"'"}' 'File created'
call TodoWrite '{"todos":[{"content":"Write slugify.js","status":"completed"},{"content":"Get npm test passing","status":"in_progress"},{"content":"Document slugify in README.md","status":"pending"}]}' 'Todos updated'
call Bash '{"command":"npm test 2>&1 | tail"}' 'not ok 1 - joins words with a hyphen\n# pass 0\n# fail 1'
record assistant '[{"type":"text","text":"Spaces are left as they are. I will join the words with hyphens."}]'
call Edit '{"file_path":"'"$project"'/slugify.js","old_string":"toLowerCase();","new_string":"toLowerCase().split('"' '"').join('"'-'"');"}' 'File updated'
record assistant '[{"type":"text","text":"Usage limit reached"}]' ',"isApiErrorMessage":true,"error":"rate_limit","apiError":"usage_limit_reached"'
