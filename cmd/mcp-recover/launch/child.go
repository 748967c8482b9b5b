package launch

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"mcp-recover/evidence/history"
	"mcp-recover/evidence/host"
	"mcp-recover/evidence/liveness"
)

const (
	// tick is how often a running client is looked at.
	tick = 500 * time.Millisecond
	// grace is how long a process that was asked to end may take.
	grace = 5 * time.Second
)

// ExitError says that a client ended with another status than 0.
type ExitError struct{ Code int }

func (e ExitError) Error() string { return fmt.Sprintf("the client exited with status %d", e.Code) }

// ErrEnded says that a client was ended because its work was over.
var ErrEnded = errors.New("the client was ended")

// A child is a client that runs on this terminal.
type child struct {
	cmd    *exec.Cmd
	exited chan struct{}
}

// Run hands the terminal to the client, and returns once that has gone, with its
// prompt's file. isOver may be nil. It is asked twice a second, with the client's
// process id, whether to end the client; Run then returns ErrEnded.
func (c Installed) Run(env host.Env, o Opening, isOver func(pid int) bool) error {
	// Ctrl-C is the client's to answer. The terminal sends it to both.
	signals := make(chan os.Signal, 8)
	signal.Notify(signals, append([]os.Signal{os.Interrupt, syscall.SIGQUIT, syscall.SIGTERM, syscall.SIGHUP}, childSignals...)...)
	defer signal.Stop(signals)

	var file, folder string
	if o.Handover != "" {
		var err error
		if file, err = saveHandover(o.Handover); err != nil {
			return err
		}
		folder = filepath.Dir(file)
		defer func() { _ = os.RemoveAll(folder) }() // It is private, and the system clears it in the end.
	}
	cmd, err := Command(context.Background(), c.environment(env, o.Dir, file), c.Path, c.arguments(o, file)...)
	if err != nil {
		return err
	}
	cmd.Stdin = os.Stdin
	cmd.Stdout = os.Stdout
	cmd.Stderr = os.Stderr
	modes := saveTerminal()
	if err := cmd.Start(); err != nil {
		return fmt.Errorf("cannot start %s: %w", c.Path, err)
	}
	defer guard(cmd.Process.Pid, folder)()

	running := child{cmd, make(chan struct{})}
	go func() {
		_ = cmd.Wait() // ProcessState has the outcome.
		close(running.exited)
	}()
	isOwnExit, err := running.supervise(signals, isOver)
	modes.restore(!isOwnExit)
	return err
}

// supervise returns when the client has gone, and says whether it left by itself, and so has tidied the screen.
func (c child) supervise(signals <-chan os.Signal, isOver func(pid int) bool) (isOwnExit bool, err error) {
	var ticks <-chan time.Time
	if isOver != nil {
		ticks = time.Tick(tick)
	}
	for {
		select {
		case <-c.exited:
			return c.outcome()
		case received := <-signals:
			if received == syscall.SIGTERM || received == syscall.SIGHUP {
				c.end()
				return false, killedBy(received)
			}
			followIfStopped(c.cmd.Process.Pid)
		case <-ticks:
			if isOver(c.cmd.Process.Pid) && !c.hasExited() {
				c.end()
				return false, ErrEnded
			}
		}
	}
}

func (c child) hasExited() bool {
	select {
	case <-c.exited:
		return true
	default:
		return false
	}
}

func (c child) outcome() (isOwnExit bool, err error) {
	state := c.cmd.ProcessState
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return false, killedBy(status.Signal())
	}
	if state.Success() {
		return true, nil
	}
	return true, ExitError{state.ExitCode()}
}

// killedBy gives the status that a shell would.
func killedBy(received os.Signal) error {
	number, _ := received.(syscall.Signal)
	return ExitError{128 + int(number)}
}

// end asks the client to exit, and then whatever it has started and left running.
func (c child) end() {
	family := familyOf(c.cmd.Process.Pid, processes())
	terminate(c.cmd.Process)
	select {
	case <-c.exited:
	case <-time.After(grace):
		_ = c.cmd.Process.Kill() // It may just have exited.
		<-c.exited
	}
	signalAll(stillRunning(family), terminate)
	for deadline := time.Now().Add(grace); len(stillRunning(family)) > 0 && time.Now().Before(deadline); {
		time.Sleep(tick / 5)
	}
	signalAll(stillRunning(family), func(p *os.Process) { _ = p.Kill() })
}

// terminate kills where there is no way to ask, as on Windows.
func terminate(p *os.Process) {
	if p.Signal(syscall.SIGTERM) != nil {
		_ = p.Kill() // It may have exited.
	}
}

func signalAll(targets []history.Process, send func(*os.Process)) {
	for _, target := range targets {
		if p, err := os.FindProcess(target.PID); err == nil {
			send(p)
			_ = p.Release()
		}
	}
}

// wholeMachine shows this process's children too, which a recovery leaves out.
func wholeMachine() liveness.Machine { return liveness.Snapshot(-1) }

func processes() []history.Process {
	all, _ := wholeMachine().Processes() // Without a list, only the client itself is ended.
	return all
}

// familyOf returns a process and its descendants. Windows keeps the id of a parent that has ended, so a child must be the younger.
func familyOf(pid int, all []history.Process) []history.Process {
	family := slices.DeleteFunc(slices.Clone(all), func(p history.Process) bool { return p.PID != pid })
	for i := 0; i < len(family); i++ {
		for _, p := range all {
			if p.Parent == family[i].PID && !p.Started.Before(family[i].Started) && !includes(family, p.PID) {
				family = append(family, p)
			}
		}
	}
	return family
}

func includes(list []history.Process, pid int) bool {
	return slices.ContainsFunc(list, func(p history.Process) bool { return p.PID == pid })
}

// stillRunning leaves out an id that has passed to another process.
func stillRunning(family []history.Process) []history.Process {
	return slices.DeleteFunc(processes(), func(now history.Process) bool {
		return !slices.ContainsFunc(family, func(then history.Process) bool {
			return then.PID == now.PID && then.Started.Sub(now.Started).Abs() <= time.Second
		})
	})
}
