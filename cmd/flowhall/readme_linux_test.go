package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/flowhall/flowhall/internal/corpus"
)

// Each runs as it is written, in a network namespace that has an eth0 and no way out.
func TestTheCommandsOfTheREADME(t *testing.T) {
	t.Parallel()
	needNamespaces(t)
	commands := commandsIn(t, "../../README.md")
	if len(commands) < 4 {
		t.Fatalf("the README has only these commands: %v", commands)
	}
	for _, words := range commands {
		cmd := exec.Command("unshare", append([]string{"--net", "bash", "-ec", `
			ip link set lo up
			ip link add eth0 up type veth peer name other
			ip link set other up
			coproc PATH= exec "$(command -v flowhall)" "$@"
			program=$COPROC_PID
			exec {output}<&"${COPROC[0]}"
			read -r first <&"$output"
			if [[ $first =~ ^http://127.0.0.1:([0-9]+)/ ]]; then
				exec {page}<>"/dev/tcp/127.0.0.1/${BASH_REMATCH[1]}"
				printf 'GET /healthz HTTP/1.0\r\n\r\n' >&"$page"
				cat <&"$page"
				kill "$program"
			fi
			cat <&"$output"
			wait "$program"`, "readme"}, words...)...)
		cmd.Dir, cmd.Env = t.TempDir(), command(t).Env
		cmd.Env = append(cmd.Env, "PATH="+os.Getenv("PATH"))
		must(t, os.Symlink(corpus.Captures(t)[0].Path, filepath.Join(cmd.Dir, "capture.pcap")))
		if said, err := cmd.CombinedOutput(); err != nil || !strings.Contains(string(said), "200 OK") && !strings.Contains(string(said), "IP traffic") {
			t.Errorf("flowhall %s: %v\n%s", strings.Join(words, " "), err, said)
		}
	}
}
