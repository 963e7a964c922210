package dbrig

import (
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"time"
)

// A tied process lives until its pipe closes. The kernel closes the pipe when
// the test process dies, even by SIGKILL.
type tied struct {
	cmd  *exec.Cmd
	pipe io.Closer
}

func tie(log *os.File, script string, args ...string) (*tied, error) {
	cmd := exec.Command("sh", append([]string{"-c", "trap '' INT; " + script, "sh"}, args...)...)
	cmd.Dir = os.TempDir()
	if log != nil {
		cmd.Stdout = log
		cmd.Stderr = log
	}
	pipe, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	return &tied{cmd, pipe}, cmd.Start()
}

// serve runs a server and sends it the signal when the pipe closes.
func serve(logPath, signal string, argv []string) (*tied, error) {
	log, err := os.OpenFile(logPath, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	return tie(log, `"$@" & read _; kill -`+signal+` $!; wait`, argv...)
}

// sweep removes dir once the pipe closes and the server has stopped writing there.
func sweep(dir string) (*tied, error) {
	return tie(nil, `read _; for i in 1 2 3 4 5; do rm -rf "$1" && break; sleep 1; done`, dir)
}

func (p *tied) end() {
	p.pipe.Close()
	_ = p.cmd.Wait() // the status is that of a process that we ended
}

func freePort() (int, error) {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return 0, err
	}
	defer l.Close()
	return l.Addr().(*net.TCPAddr).Port, nil
}

// await waits until a server is ready, and shows its log if it never is.
func await(logPath string, ready func() error) error {
	for deadline := time.Now().Add(2 * time.Minute); ; time.Sleep(25 * time.Millisecond) {
		err := ready()
		if err == nil {
			return nil
		}
		if time.Now().After(deadline) {
			log, _ := os.ReadFile(logPath)
			return fmt.Errorf("the server did not start: %w\n%s", err, log)
		}
	}
}

// daemon finds a program that Debian keeps off an ordinary user's PATH.
func daemon(name string) string {
	if path, err := exec.LookPath(name); err == nil {
		return path
	}
	return "/usr/sbin/" + name
}

// unprivileged drops root, which PostgreSQL and PgBouncer refuse to run as.
func unprivileged(argv ...string) []string {
	if os.Geteuid() == 0 {
		return append([]string{"setpriv", "--reuid=postgres", "--regid=postgres", "--clear-groups"}, argv...)
	}
	return argv
}
