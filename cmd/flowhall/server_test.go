package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/flowhall/flowhall/netcode"
)

const testToken = "a-token-for-tests"

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

// command returns the real command. It finds no npm, so servers build no page.
func command(t *testing.T, args ...string) *exec.Cmd {
	home := t.TempDir()
	cmd := exec.Command("flowhall", args...)
	cmd.Env = []string{"HOME=" + home, "FLOWHALL_TOKEN=" + testToken, "GORACE=atexit_sleep_ms=0 halt_on_error=1", "TZ=UTC"}
	return cmd
}

// output runs a command that must succeed.
func output(t *testing.T, args ...string) []byte {
	t.Helper()
	var stderr bytes.Buffer
	cmd := command(t, args...)
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	if err != nil {
		t.Fatalf("%v: %v\n%s%s", args, err, stdout, &stderr)
	}
	return stdout
}

func decode[T any](t *testing.T, text []byte) (value T) {
	t.Helper()
	if err := json.Unmarshal(text, &value); err != nil {
		t.Fatalf("%v in %s", err, text)
	}
	return value
}

type totals struct {
	Frames, Records, Packets, Bytes, Hosts uint64
	WireBytes                              uint64 `json:"wire_bytes"`
	Rows                                   []struct{ Key, Name string }
}

// A process is a running server.
type process struct {
	*testing.T
	cmd    *exec.Cmd
	origin string
	ctx    context.Context

	mu     sync.Mutex
	stderr bytes.Buffer
}

func (p *process) Write(b []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.stderr.Write(b)
}

func (p *process) said() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.stderr.String()
}

func start(t *testing.T, args ...string) *process {
	t.Helper()
	return startCommand(t, command(t, append(args, "--no-browser", "--listen", "127.0.0.1:0")...))
}

func startCommand(t *testing.T, cmd *exec.Cmd) *process {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	p := &process{T: t, cmd: cmd, ctx: ctx}
	cmd.Stderr = p
	stdout, err := cmd.StdoutPipe()
	must(t, err, cmd.Start())
	t.Cleanup(func() {
		if cancel(); cmd.ProcessState == nil {
			p.stop()
		}
	})
	line, _ := bufio.NewReader(stdout).ReadString('\n')
	var found bool // the token is left out once an admin is stored
	if p.origin, found = strings.CutSuffix(strings.Replace(line, "?token="+testToken, "", 1), "/\n"); !found {
		t.Fatalf("the first line is %q (%v): %s", line, cmd.Wait(), p.said())
	}
	return p
}

func (p *process) stop() {
	p.Helper()
	if err := errors.Join(p.cmd.Process.Signal(syscall.SIGTERM), p.cmd.Wait()); err != nil {
		p.Errorf("stopping: %v: %s", err, p.said())
	}
}

func (p *process) kill() {
	must(p.T, p.cmd.Process.Kill())
	_ = p.cmd.Wait()
}

// ask makes a request with the token, unless change takes that out.
func (p *process) ask(route, body string, change func(*http.Request)) (int, []byte) {
	p.Helper()
	method, path, _ := strings.Cut(route, " ")
	request, err := http.NewRequestWithContext(p.ctx, method, p.origin+path, strings.NewReader(body))
	must(p.T, err)
	if request.Header.Set("Authorization", "Bearer "+testToken); change != nil {
		change(request)
	}
	response, err := http.DefaultClient.Do(request)
	must(p.T, err)
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	must(p.T, err)
	return response.StatusCode, answer
}

func (p *process) expect(status int, route, body string) []byte {
	p.Helper()
	got, answer := p.ask(route, body, nil)
	if got != status {
		p.Fatalf("%s %s gave %d, want %d: %s", route, body, got, status, answer)
	}
	return answer
}

func (p *process) get(path string) []byte {
	p.Helper()
	return p.expect(http.StatusOK, "GET "+path, "")
}

func (p *process) eventually(what string, holds func() bool) {
	p.Helper()
	for !holds() {
		if time.Sleep(50 * time.Millisecond); p.ctx.Err() != nil {
			p.Fatalf("it never came about that %s: %s", what, p.said())
		}
	}
}

func (p *process) join(transport netcode.Transport) *netcode.Client {
	p.Helper()
	conn, err := netcode.Dial(p.ctx, p.origin, testToken, transport)
	must(p.T, err)
	client, err := netcode.Join(p.ctx, conn)
	must(p.T, err)
	p.Cleanup(client.Close)
	return client
}

func (p *process) await(client *netcode.Client, what string, holds func(*netcode.State) bool) netcode.State {
	p.Helper()
	if err := client.Wait(p.ctx, holds); err != nil {
		p.Fatalf("waiting until %s: %v: %s", what, err, p.said())
	}
	return client.State()
}

func writeFile(t *testing.T, name string, content []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	must(t, os.WriteFile(path, content, 0o600))
	return path
}
