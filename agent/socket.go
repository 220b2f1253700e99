package agent

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"sync"
	"time"

	"hostcast/internal/report"
)

// A local command sends one request as JSON over the socket and reads one reply.
const socketName = "hostcast.sock"

type verb string

const (
	askStatus   verb = "status"
	askForecast verb = "forecast"
	askStore    verb = "borrow" // the loan lasts until the connection closes
)

type request struct {
	Verb   verb   `json:"verb"`
	Series string `json:"series,omitempty"`
}

type reply struct {
	Error  string         `json:"error,omitempty"`
	Status *Status        `json:"status,omitempty"`
	Detail *report.Detail `json:"detail,omitempty"`
}

// withSocket calls use with an address for the socket in dir. An address holds
// only about 100 bytes, so a deep directory is reached through its descriptor.
func withSocket(dir string, use func(address string) error) error {
	if path := filepath.Join(dir, socketName); len(path) < 100 {
		return use(path)
	}
	opened, err := os.Open(dir)
	if err != nil {
		return err
	}
	defer opened.Close()
	return use(fmt.Sprintf("/proc/self/fd/%d/%s", opened.Fd(), socketName))
}

// serve answers local commands until ctx ends. The daemon is worth running even
// where no socket can be made, as on a full or read-only disk, so it keeps trying.
func (a *agent) serve(ctx context.Context) {
	for said := false; ; said = true {
		err := withSocket(a.config.DataDir, func(address string) error { return a.listen(ctx, address) })
		if ctx.Err() != nil {
			return
		}
		if !said {
			a.log.Warn("local commands can't reach the daemon for now", "error", err)
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(a.config.Step()):
		}
	}
}

func (a *agent) listen(ctx context.Context, address string) error {
	_ = os.Remove(address) // left by a kill; the store's lock says that it is ours
	listener, err := net.Listen("unix", address)
	if err != nil {
		return err
	}
	defer listener.Close()
	if err := os.Chmod(address, 0o600); err != nil {
		return err
	}
	defer context.AfterFunc(ctx, func() { listener.Close() })()
	var answering sync.WaitGroup
	defer answering.Wait()
	for {
		conn, err := listener.Accept()
		if err != nil {
			return err
		}
		answering.Go(func() {
			defer conn.Close()
			defer context.AfterFunc(ctx, func() { conn.Close() })()
			a.answer(conn)
		})
	}
}

func (a *agent) answer(conn net.Conn) {
	var req request
	if json.NewDecoder(io.LimitReader(conn, 4096)).Decode(&req) != nil {
		return
	}
	rep, err := a.respond(req)
	if err != nil {
		rep = reply{Error: err.Error()}
	}
	_ = json.NewEncoder(conn).Encode(rep) // a command that has left needs no answer
	if req.Verb == askStore && err == nil {
		_, _ = io.Copy(io.Discard, conn)
		a.mu.Lock()
		defer a.mu.Unlock()
		a.takeBack(time.Now())
	}
}

func (a *agent) respond(req request) (reply, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	switch req.Verb {
	case askStatus:
		return reply{Status: new(a.status())}, nil
	case askForecast:
		detail, err := detailOf(a.config.Host, a.engine, req.Series)
		return reply{Detail: &detail}, err
	case askStore:
		a.save()
		return reply{}, a.vault.lend()
	}
	return reply{}, fmt.Errorf("the running daemon doesn't know %q; restart it to finish the upgrade", req.Verb)
}

// takeBack ends a loan, and goes on from whatever the command left. If the store
// is still locked, as just after the command is killed, each tick tries again.
func (a *agent) takeBack(now time.Time) {
	said := a.vault.overdue != nil
	if a.vault.overdue = a.vault.open(); a.vault.overdue != nil {
		if !said {
			a.log.Warn("can't take the store back yet; samples wait in memory", "error", a.vault.overdue)
		}
		return
	}
	if err := a.reload(now); err != nil {
		a.log.Error("can't read the history", "error", err)
	}
	a.publish()
}
