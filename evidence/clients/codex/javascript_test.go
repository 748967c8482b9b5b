package codex

import (
	"encoding/json"
	"math/rand/v2"
	"strings"
	"testing"
)

func TestCommandsAreFollowedThroughLiteralsAndConstants(t *testing.T) {
	for source, want := range map[string]string{
		`await tools.exec_command({cmd: "go test"})`:                                                                "go test",
		`const cmd = 'it\'s'; tools.exec_command({cmd, yield_time_ms: 5})`:                                          "it's",
		"const dir = 'api'\ntools.exec_command({'cmd': `cd ${dir} && echo \\${HOME}`})":                             "cd api && echo ${HOME}",
		`tools.exec_command({cmd: ["a", "b"].join(" && ") + "\u00e9\ud83c\udf0a"})`:                                 "a && bé🌊",
		`Promise.all([tools.exec_command({cmd: "a"}), tools.exec_command({cmd: "b"})])`:                             "a|b",
		`// tools.exec_command({cmd: "a"})` + "\n" + `text("tools.exec_command({cmd: 'b'})")`:                       "",
		"tools.exec_command({cmd: `rm ${pick()}`})":                                                                 "",
		`tools.exec_command({cmd: ok ? "a" : "b"})`:                                                                 "",
		`const args = {cmd: "a"}; args.cmd = "b"; tools.exec_command(args)`:                                         "",
		`const cmd = "a"; other.cmd = "b"; tools.exec_command({cmd})`:                                               "a",
		`const all = Promise.all([tools.exec_command({wait: 2 * f(1), cmd: "a"}), tools.exec_command({cmd: "b"})])`: "a|b",
		`let cmd = "a"; cmd += "b"; tools.exec_command({cmd})`:                                                      "",
	} {
		var commands []string
		for _, call := range parseScript(source).Calls {
			commands = append(commands, call.Argument.Field("cmd").Text)
		}
		if got := strings.Join(commands, "|"); got != want {
			t.Errorf("%s: got %q, want %q", source, got, want)
		}
	}
}

func TestAPlanIsReadOnlyWhileItIsALiteral(t *testing.T) {
	const plan = `const plan = [ /* first */ {step: 'A', status: "completed"}, {"step": "B", status: 'pending',}, ];`
	for source, want := range map[string]int{
		plan + `tools.update_plan({plan})`:                               2,
		plan + `plan[1].status = "completed"; tools.update_plan({plan})`: 0,
		plan + `tools.update_plan({plan: plan.map(s => s)})`:             0,
	} {
		if got := parseScript(source).Calls[0].Argument.Field("plan").Items; len(got) != want {
			t.Errorf("%s: got %+v", source, got)
		}
	}
}

func roundTrip(t *testing.T, text string) {
	t.Helper()
	quoted, _ := json.Marshal(text)
	var want string
	if err := json.Unmarshal(quoted, &want); err != nil {
		t.Fatal(err)
	}
	if calls := parseScript("tools.update_plan({plan: [{step: " + string(quoted) + "}]})").Calls; calls[0].Argument.Field("plan").Items[0].Field("step").Text != want {
		t.Errorf("%s: got %+v", quoted, calls)
	}
}

func TestAnyJSONStringIsReadBack(t *testing.T) {
	random, alphabet := rand.New(rand.NewPCG(3, 4)), []rune("ab \"'`\\${}/*\n\t\x01é🌊<")
	for range 2000 {
		text := make([]rune, random.IntN(12))
		for i := range text {
			text[i] = alphabet[random.IntN(len(alphabet))]
		}
		roundTrip(t, string(text))
	}
}

func FuzzParse(f *testing.F) {
	f.Add("const a = `x${b}`; tools.update_plan({plan: [{step: a + '\\u{1F30A}', status}]})")
	f.Add(strings.Repeat("a=[", 200))
	f.Fuzz(func(t *testing.T, source string) {
		parseScript(source)
		roundTrip(t, source)
	})
}
