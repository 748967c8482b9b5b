package launch

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"time"

	"mcp-recover/evidence/clients"
	"mcp-recover/evidence/history"
	"mcp-recover/evidence/host"
	"mcp-recover/evidence/liveness"
	"mcp-recover/evidence/search"
	"mcp-recover/internal/files"
)

const (
	// typingPause is how long after the last key the user is taken to have stopped typing.
	typingPause = 8 * time.Second
	// retrySpan is longer than a client goes on retrying a throttled request.
	retrySpan = 75 * time.Second
	// restFactor is how many times longer than a listing took the next is put off, up to longestRest.
	restFactor  = 200
	longestRest = 30 * time.Second
)

// A Watch looks for a usage limit in the history of one running client.
type Watch struct {
	env     host.Env
	catalog *search.Catalog
	client  clients.Client
	dir     string
	started time.Time
	// first is the session that the client was started in, as far as that is known.
	first string

	sessions []*followed
	nextList time.Time
	lastCost time.Duration
	keyboard keyboard
	// refusedSince is when the limit that now stands was first seen.
	refusedSince time.Time
}

// followed is a session of the folder that has changed since the client was started.
type followed struct {
	search.Entry
	offset   int64
	quota    search.Quota
	commands []string // the ids of those that have not ended
	// judged is the time of the limit for which isOurs was worked out.
	judged time.Time
	isOurs bool
}

// A Limit is where the watched client met its usage limit.
type Limit struct {
	Session history.Session
	Quota   search.Quota
	// IsFirst is false if the user has opened another session since the client was started.
	IsFirst bool
	// HasOpenCommand is true if a foreground command's end is not on record.
	HasOpenCommand bool
}

// NewWatch is called just before a seat's client is started in dir.
func NewWatch(env host.Env, seat *Seat, dir string) *Watch {
	w := &Watch{env: env, catalog: search.NewCatalog(env, nil), client: seat.Client, dir: files.Resolve(dir), started: env.Now().Truncate(time.Second)}
	// The client may itself run another, whose sessions say nothing of its own.
	w.catalog.Stores = slices.DeleteFunc(w.catalog.Stores, func(store search.Store) bool { return store.Client() != seat.ID })
	if seat.Reopens() {
		w.first = seat.Session.ID
	}
	return w
}

// Look returns the limit at which the client with this process id stands, or nil if there is none or the user is typing.
func (w *Watch) Look(ctx context.Context, pid int) *Limit {
	now := w.env.Now()
	w.keyboard.look(now)
	if !now.Before(w.nextList) {
		w.list(ctx)
	}
	var limit *Limit
	for _, session := range w.sessions {
		if session.CanFollow() {
			session.read(ctx)
		}
		if session.quota.IsRefused && !session.quota.At.Before(w.started) && w.owns(session, pid) {
			limit = &Limit{session.Session, session.quota, session.ID == w.first, len(session.commands) > 0}
		}
	}
	if w.mayPass(limit, now) || now.Sub(w.keyboard.lastKey) < typingPause {
		return nil
	}
	return limit
}

// mayPass is true while what looks like a limit may be throttling that the client will get past by itself.
func (w *Watch) mayPass(limit *Limit, now time.Time) bool {
	if limit == nil {
		w.refusedSince = time.Time{}
		return false
	}
	w.refusedSince = cmp.Or(w.refusedSince, now)
	settled := w.refusedSince.Add(retrySpan)
	return w.client.Start.RecordsRetries && now.Before(settled) && limit.Quota.ResetsAt.Before(settled)
}

// list finds new sessions, and reads those that cannot be followed. The rest after it keeps its share of a core small.
func (w *Watch) list(ctx context.Context) {
	began := time.Now()
	for _, entry := range slices.Backward(w.catalog.List(ctx, w.client.ID, history.Scope{Roots: []string{w.dir}, Since: w.started}).Entries) {
		if entry.Modified.Before(w.started) || entry.Unattended {
			continue
		}
		at := slices.IndexFunc(w.sessions, func(known *followed) bool { return known.ID == entry.ID })
		if at < 0 {
			at = len(w.sessions)
			w.sessions = append(w.sessions, &followed{})
		}
		session := w.sessions[at]
		if session.Path != entry.Path || !entry.CanFollow() {
			*session = followed{judged: session.judged, isOurs: session.isOurs}
		}
		session.Entry = entry
		session.read(ctx)
		if w.first == "" && w.isHere(entry.Dir) {
			w.first = entry.ID
		}
	}
	// One slow listing is more likely a busy machine than a long history.
	cost := time.Since(began)
	w.nextList = w.env.Now().Add(min(restFactor*min(cost, w.lastCost), longestRest))
	w.lastCost = cost
}

func (w *Watch) isHere(dir string) bool { return files.SamePath(files.ResolveRecorded(dir), w.dir) }

func (s *followed) read(ctx context.Context) {
	s.offset = s.ReadEnd(ctx, s.offset, func(event *history.Event) {
		s.quota.See(event, s.Modified)
		switch {
		case event.Kind == history.Call && event.Tool == history.Command:
			s.commands = append(s.commands, event.ID)
		case event.Kind == history.Result:
			s.commands = slices.DeleteFunc(s.commands, func(id string) bool { return id == event.ID })
		}
	})
}

// owns looks at the processes once for each limit.
func (w *Watch) owns(session *followed, pid int) bool {
	if !session.judged.Equal(session.quota.At) {
		session.judged = session.quota.At
		session.isOurs = w.isOurs(session.Entry, pid, wholeMachine())
	}
	return session.isOurs
}

// isOurs tells the client's session from another window's, by the best witness that there is.
func (w *Watch) isOurs(session search.Entry, pid int, machine liveness.Machine) bool {
	all, _ := machine.Processes()
	family := familyOf(pid, all)
	others := slices.DeleteFunc(slices.Clone(all), func(p history.Process) bool { return includes(family, p.PID) })

	if named := w.catalog.OpenSessions(partOfMachine{machine, family}); len(named) > 0 {
		return slices.Contains(named, session.ID)
	}
	writers, _ := machine.Writers(filepath.Dir(files.Resolve(session.Path)))
	writers = slices.DeleteFunc(writers, func(writer liveness.Writer) bool { return writer.Path != filepath.Base(session.Path) })
	if len(writers) > 0 {
		// A database that several windows write says nothing of whose a session is.
		return !slices.ContainsFunc(writers, func(writer liveness.Writer) bool { return !includes(family, writer.PID) })
	}
	isOnlyWindow := session.Presence(partOfMachine{machine, others}).State == history.Gone
	isOpen := session.Presence(machine).State != history.Gone
	return isOnlyWindow && w.isHere(session.Dir) && (session.ID == w.first || isOpen)
}

// partOfMachine shows a reader only some processes, and no lock, since a lock does not say who holds it.
type partOfMachine struct {
	history.Machine
	processes []history.Process
}

func (m partOfMachine) Processes() ([]history.Process, error) { return m.processes, nil }

func (partOfMachine) Locked(string) (bool, error) { return false, nil }
