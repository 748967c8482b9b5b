package restore_test

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"mcp-recover/evidence/restore"
	"mcp-recover/schemas"
)

func each(t *testing.T, stories map[string]func(*world), check func(*world)) {
	t.Helper()
	for name, story := range stories {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			story(w)
			check(w)
		})
	}
}

func deepen(w *world, port int) {
	w.claude.Edit("ports.txt", fmt.Sprintf("depth = %d", 100+port), fmt.Sprintf("depth = %d", 900+port))
}

func TestWorkComesBackExactly(t *testing.T) {
	each(t, map[string]func(*world){
		"edits on git's version": func(w *world) { deepen(w, 1); deepen(w, 5); w.claude.Create("new/berth.txt", "no final line break") },
		"the user's earlier work, from the copy before an edit": func(w *world) {
			w.replace("ports.txt", "port 9", "port nine")
			w.editWith("ports.txt", "port 1\n", "port one\n", `"originalFile":`+q(w.Read("ports.txt")))
		},
		"a byte order mark that the client kept": func(w *world) {
			call := w.claude.Call("Write", `{"file_path":`+q(w.Path("ports.txt"))+`,"content":"none"}`)
			w.Write("ports.txt", "\uFEFFnone")
			w.claude.Answer(call, "updated", false, `{"type":"update","filePath":`+q(w.Path("ports.txt"))+`,"content":"\ufeffnone"}`)
		},
		"a test whose name says write": func(w *world) {
			w.claude.Create("test_write_log.py", "assert True\n")
			w.claude.Run("python3 -m pytest test_write_log.py", 0, "1 passed")
		},
		"a side copy": func(w *world) {
			w.replace("ports.txt", "port 9", "port nine")
			w.Write(filepath.Join(w.Home, ".claude", "file-history", sessionID, "ab@v1"), w.Read("ports.txt"))
			w.claude.Raw(`{"type":"file-history-delta","trackingPath":"ports.txt","backup":{"backupFileName":"ab@v1","version":1,"backupTime":"` + w.Now.Format(time.RFC3339) + `"}}`)
			deepen(w, 1)
		},
		"a copy that has lost its CRLF": func(w *world) {
			w.Write("ports.txt", strings.ReplaceAll(ports, "\n", "\r\n"))
			w.Commit("Use CRLF")
			w.editWith("ports.txt", "port 3", "port three\nby the mole", `"originalFile":`+q(ports))
			w.replace("ports.txt", "three\nby", "three\r\nby")
		},
		"a script's work that was read afterwards": func(w *world) {
			deepen(w, 1)
			w.run("sed -i 's/port /harbour /' ports.txt", func() { w.Write("ports.txt", strings.ReplaceAll(w.Read("ports.txt"), "port ", "harbour ")) })
			w.read("ports.txt")
		},
		"a read whose text was left out": func(w *world) {
			deepen(w, 1)
			w.claude.Answer(w.claude.Call("Read", "{}"), "…", false,
				`{"file":{"filePath":`+q(w.Path("ports.txt"))+`,"content":"[cleared]","startLine":1,"numLines":25,"totalLines":25}}`)
		},
		"a removal that takes its line break": func(w *world) {
			w.editWith("ports.txt", "port 0", "", `"structuredPatch":[{"newStart":1,"lines":["-port 0","   depth = 100"," port 1"]}]`)
			w.replace("ports.txt", "\n", "")
		},
		"a here-document, appended to, before a failing check": func(w *world) {
			w.Write("note.txt", "$HOME\nmore\n")
			w.claude.Run("cat > note.txt <<'END'\n$HOME\nEND\necho more >> note.txt\ngo test ./...", 1, "FAIL")
		},
		"a move and a deletion": func(w *world) {
			deepen(w, 1)
			w.git("mv", "ports.txt", "harbours.txt")
			w.claude.Edit("harbours.txt", "port 7", "harbour 7")
			w.git("rm", "-q", "README.md")
		},
		"a backup that was moved back": func(w *world) {
			deepen(w, 1)
			w.run("cp ports.txt ports.bak", func() { w.Write("ports.bak", w.Read("ports.txt")) })
			w.claude.Create("ports.txt", "a trial\n")
			w.run("mv ports.bak ports.txt", func() { w.Must(os.Rename(w.Path("ports.bak"), w.Path("ports.txt"))) })
		},
		"a removed folder": func(w *world) { w.withCharts(); w.git("rm", "-rq", "charts") },
		"a renamed folder": func(w *world) {
			w.withCharts()
			w.claude.Edit("charts/bay.txt", "bay", "cove")
			w.git("mv", "charts", "maps")
		},
		"a move into a folder": func(w *world) { w.withCharts(); deepen(w, 1); w.git("mv", "ports.txt", "charts") },
		"a move of a file under autocrlf": func(w *world) {
			w.Git("config", "core.autocrlf", "true")
			w.Must(os.Remove(w.Path("ports.txt")))
			w.Git("checkout", "ports.txt")
			w.git("mv", "ports.txt", "harbours.txt")
		},
		"edits after the thread's own commit": func(w *world) { deepen(w, 1); w.git("commit", "-qam", "Deepen"); deepen(w, 2) },
		"edits after a commit hook's changes": func(w *world) {
			deepen(w, 1)
			w.run("git commit -am Deepen", func() { w.replace("ports.txt", "901", "901 // checked"); w.Commit("Deepen") })
			deepen(w, 5)
		},
		"edits after its own checkout":   func(w *world) { deepen(w, 1); w.git("checkout", "--", "ports.txt"); deepen(w, 2) },
		"edits around a stash and a pop": func(w *world) { deepen(w, 1); w.git("stash"); w.git("stash", "pop"); deepen(w, 2) },
		"edits after a stash that stayed": func(w *world) {
			deepen(w, 1)
			w.claude.Create("untracked.txt", "stays\n")
			w.git("stash")
			deepen(w, 2)
		},
		"a subagent's edit between the thread's": func(w *world) {
			w.claude.Create("plan.txt", "one\n")
			call := w.claude.Call("Agent", `{"description":"Count on"}`)
			child := w.claude.Child("a1", call)
			child.Edit("plan.txt", "one", "two")
			child.Save()
			w.claude.Answer(call, "done", false, `{"agentId":"a1"}`)
			w.claude.Edit("plan.txt", "two", "three")
		},
		"a diff": func(w *world) {
			w.update(w.codex(), "ports.txt", "@@ -2,2 +2,3 @@\n \tdepth = 100\n+\ttidal\n port 1\n", strings.Replace(ports, "port 1\n", "\ttidal\nport 1\n", 1))
		},
	}, func(w *world) {
		lost := w.wipe()
		verdicts := w.restore()
		w.wantTree(lost)
		for _, verdict := range verdicts {
			w.want(verdict, schemas.RestoreRestored, restore.NoReason)
		}
		for _, verdict := range w.restore() {
			w.want(verdict, schemas.RestorePresent, restore.NoReason)
		}
		w.wantTree(lost)
	})
}

func TestAGapMakesAFilePartial(t *testing.T) {
	touch := func(command string) func(*world) {
		return func(w *world) {
			deepen(w, 1)
			w.run(command, func() { w.replace("ports.txt", "port 4", "port four") })
		}
	}
	each(t, map[string]func(*world){
		"sed":                  touch("sed -i 's/port 4/port four/' ports.txt"),
		"a formatter":          touch("npx prettier --write ."),
		"a lint task":          touch("make lint"),
		"a script's argument":  touch("python3 tools/tidy.py ports.txt"),
		"an inline script":     touch("python3 - <<'END'\nfor name in ['ports.txt']:\n    Path(name).write_bytes(b'')\nEND"),
		"a conditional append": touch("grep -q four ports.txt || echo four >> ports.txt"),
		"a command that never ended": func(w *world) {
			deepen(w, 1)
			w.claude.Start("echo four >> ports.txt")
		},
		"an excerpt that differs": func(w *world) {
			deepen(w, 0)
			w.editWith("ports.txt", "depth = 101", "depth = 901", `"structuredPatch":[{"newStart":3,"lines":[" port one","+  depth = 901"]}]`)
		},
		"a change that the client noticed": func(w *world) {
			deepen(w, 1)
			w.claude.Record("attachment", `"attachment":{"type":"edited_text_file","filename":`+q(w.Path("ports.txt"))+`,"snippet":"3\tport 1\n4\t  depth = 901"}`)
		},
		"a removal that nothing confirms": func(w *world) { deepen(w, 1); w.claude.Edit("ports.txt", "port 4", "") },
		"a damaged line":                  func(w *world) { deepen(w, 1); w.claude.Raw(`{"type":"assistant","mess`); w.claude.Say("Done.") },
		"a checkout of what was staged": func(w *world) {
			deepen(w, 1)
			w.git("add", "ports.txt")
			deepen(w, 2)
			w.git("checkout", "ports.txt")
		},
	}, func(w *world) {
		w.wipe()
		if verdict := w.restore()["ports.txt"]; verdict.State != schemas.RestorePartial || w.Read("ports.txt") != ports {
			w.Errorf("unnamed, it is %+v", verdict)
		}
		if verdict := w.restore("ports.txt")["ports.txt"]; !verdict.IsWritten || !strings.Contains(w.Read("ports.txt"), "depth = 901") {
			w.Errorf("named, it is %+v", verdict)
		}
	})
}

func TestNothingIsRemovedInDoubt(t *testing.T) {
	each(t, map[string]func(*world){
		"a file that is generated anew": func(w *world) { w.claude.Run("rm ports.txt && ./list-ports", 0, "") },
		"a folder that a build fills":   func(w *world) { w.withCharts(); w.claude.Run("rm -rf charts && npm run build", 0, "") },
		"a lock file": func(w *world) {
			w.Write("yarn.lock", "tides 1.0\n")
			w.Commit("Lock")
			w.claude.Run("rm yarn.lock", 0, "")
			w.claude.Run("yarn", 0, "")
		},
		"a folder that may have gone into a new one": func(w *world) {
			w.withCharts()
			w.claude.Run("mkdir old && mv charts old", 0, "")
		},
		"the file behind a removed symlink": func(w *world) {
			if os.Symlink("ports.txt", w.Path("link.txt")) != nil {
				w.Skip("no symlinks")
			}
			w.Commit("Link")
			w.git("rm", "-q", "link.txt")
		},
	}, func(w *world) {
		w.wipe()
		before := w.tree()
		w.restore()
		w.wantTree(before)
	})
}

func TestUndoneWorkStaysOut(t *testing.T) {
	each(t, map[string]func(*world){
		"restore": func(w *world) { deepen(w, 1); w.git("restore", "ports.txt") },
		"reset":   func(w *world) { deepen(w, 1); w.git("reset", "--hard") },
		"clean":   func(w *world) { w.claude.Create("trial.txt", "x\n"); w.git("clean", "-fd") },
		"a folder's removal": func(w *world) {
			w.claude.Create("trial/a.txt", "x\n")
			w.run("rm -r trial", func() { w.Must(os.RemoveAll(w.Path("trial"))) })
		},
		"a refusal": func(w *world) {
			w.claude.Answer(w.claude.Call("Write", `{"file_path":"a.txt","content":"x"}`), "The user doesn't want to proceed", true, "{}")
		},
	}, func(w *world) {
		before := w.tree()
		if verdicts := w.restore(); len(verdicts) > 0 {
			w.Errorf("got %+v", verdicts)
		}
		w.wantTree(before)
	})
}

func TestLaterWorkIsKept(t *testing.T) {
	edited := strings.NewReplacer("= 101", "= 901", "= 105", "= 905").Replace
	for name, c := range map[string]struct {
		since  func(*world)
		state  schemas.RestoreState
		reason restore.ReasonKind
	}{
		"elsewhere":        {func(w *world) { w.replace("ports.txt", "port 9", "port nine") }, schemas.RestoreRestored, restore.NoReason},
		"in a commit":      {func(w *world) { w.replace("ports.txt", "port 9", "port nine"); w.Commit("Name it") }, schemas.RestoreRestored, restore.NoReason},
		"one edit is back": {func(w *world) { w.replace("ports.txt", "= 105", "= 905") }, schemas.RestoreRestored, restore.NoReason},
		"the same place":   {func(w *world) { w.replace("ports.txt", "= 105", "= 5") }, schemas.RestoreConflict, restore.Clash},
		"the place twice":  {func(w *world) { w.Write("ports.txt", ports+ports) }, schemas.RestoreConflict, restore.Clash},
		"a deletion":       {func(w *world) { w.Must(os.Remove(w.Path("ports.txt"))) }, schemas.RestoreConflict, restore.DeletedSince},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			deepen(w, 1)
			deepen(w, 5)
			w.wipe()
			c.since(w)
			want := w.tree()
			if c.state == schemas.RestoreRestored {
				want["ports.txt"] = edited(want["ports.txt"])
			}
			w.want(w.restore()["ports.txt"], c.state, c.reason)
			w.wantTree(want)
		})
	}
}

func TestACopyOfTheLossIsNotTakenForTheWork(t *testing.T) {
	w := newWorld(t)
	deepen(w, 1)
	lost := w.wipe()
	w.claude.Prompt("Where did it go?")
	w.read("ports.txt")
	w.restore()
	w.wantTree(lost)
}

func TestEditsAreReplayedOnUncommittedWorkThatIsStillThere(t *testing.T) {
	w := newWorld(t)
	w.Write("draft.txt", "the user's draft\n")
	w.claude.Edit("draft.txt", "draft", "draft, finished by the agent")
	lost := w.tree()
	w.Write("draft.txt", "the user's draft\n")
	w.want(w.restore()["draft.txt"], schemas.RestoreRestored, restore.NoReason)
	w.want(w.restore()["draft.txt"], schemas.RestorePresent, restore.NoReason)
	w.wantTree(lost)

	w.wipe()
	w.want(w.restore()["draft.txt"], schemas.RestoreUnrecoverable, restore.NoBase)
}

func TestAPartialFileThatSomeoneRewroteIsNotCalledPresent(t *testing.T) {
	w := newWorld(t)
	deepen(w, 1)
	w.claude.Run("npx prettier --write .", 0, "")
	w.wipe()
	w.replace("ports.txt", "= 101", "= 5")
	w.want(w.restore()["ports.txt"], schemas.RestoreConflict, restore.Clash)
}

func TestStashedEditsArePointedTo(t *testing.T) {
	w := newWorld(t)
	w.claude.Edit("ports.txt", "port 4", "port 4, which dries out at low water")
	w.Git("stash")
	if verdict := w.restore()["ports.txt"]; verdict.Reason != (restore.Reason{Kind: restore.Elsewhere, Detail: "stash@{0}"}) || verdict.IsWritten {
		t.Errorf("got %+v", verdict)
	}
}

func TestAMovedFileKeepsItsOldNameUnlessTheNewOneComesBack(t *testing.T) {
	w := newWorld(t)
	w.git("mv", "ports.txt", "harbours.txt")
	w.wipe()
	w.Write("harbours.txt", "someone else's\n")
	before := w.tree()
	w.want(w.restore()["ports.txt"], schemas.RestorePartial, restore.MovedTo)
	w.wantTree(before)
}

func TestBadFilesDoNotStopTheOthers(t *testing.T) {
	w := newWorld(t)
	deepen(w, 1)
	w.claude.Create("good.txt", "good\n")
	w.claude.Create("huge.txt", strings.Repeat("0123456789abcde\n", 1<<18+1))
	w.claude.Create("blocked/a.txt", "a\n")
	w.claude.Create(filepath.Join(".git", "hooks", "post-commit"), "exit 1\n")
	w.Must(os.Remove(w.Path(".git/hooks/post-commit")))
	w.wipe()
	w.Must(os.Chmod(w.Path("ports.txt"), 0o444))
	w.Write("blocked", "a file in the folder's place\n")
	want := w.tree()
	want["good.txt"] = "good\n"

	verdicts := w.restore("good.txt", "ports.txt", "huge.txt", "blocked/a.txt", "README.md", "../up.txt", ".git/hooks/post-commit")
	w.want(verdicts["good.txt"], schemas.RestoreRestored, restore.NoReason)
	w.want(verdicts["ports.txt"], schemas.RestoreRestorable, restore.NotWritten)
	w.want(verdicts["huge.txt"], schemas.RestoreUnrecoverable, restore.TooLarge)
	w.want(verdicts["README.md"], schemas.RestoreUnrecoverable, restore.NotEdited)
	w.want(verdicts["../up.txt"], schemas.RestoreUnrecoverable, restore.Outside)
	w.want(verdicts[".git/hooks/post-commit"], schemas.RestoreUnrecoverable, restore.Outside)
	if verdict := verdicts["blocked/a.txt"]; verdict.IsWritten || verdict.Reason.Detail == "" {
		t.Errorf("got %+v", verdict)
	}
	w.wantTree(want)
}

func TestAFileThatChangesAfterThePlanIsLeftAlone(t *testing.T) {
	w := newWorld(t)
	deepen(w, 1)
	w.wipe()
	planned := w.plan()
	w.Write("ports.txt", "typed just now\n")
	restore.Write(w.Project, planned)
	if w.Read("ports.txt") != "typed just now\n" || planned[0].Reason.Kind != restore.NotWritten {
		t.Errorf("got %+v", planned)
	}
}

func TestModesAreKept(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("files have no modes")
	}
	w := newWorld(t)
	deepen(w, 1)
	w.claude.Create("tide.sh", "#!/bin/sh\n")
	w.claude.Run("chmod +x tide.sh", 0, "")
	w.claude.Create("bin/ebb.sh", "#!/bin/sh\n")
	w.claude.Run("cd bin && chmod u+rx *.sh", 0, "")
	w.wipe()
	w.Must(os.Chmod(w.Path("ports.txt"), 0o600))
	w.restore()
	for name, bits := range map[string][2]os.FileMode{"ports.txt": {0o777, 0o600}, "tide.sh": {0o100, 0o100}, "bin/ebb.sh": {0o100, 0o100}} {
		info, err := os.Stat(w.Path(name))
		w.Must(err)
		if mask, want := bits[0], bits[1]; info.Mode()&mask != want {
			t.Errorf("%s has the mode %v", name, info.Mode())
		}
	}
}
