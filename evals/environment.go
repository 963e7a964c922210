package evals

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/reprise/reprise/backends/waa"
	"github.com/reprise/reprise/evals/agent"
	"github.com/reprise/reprise/internal/environ"
	"github.com/reprise/reprise/runner/screens"
)

// Guest is where a guest's server is, and its token if it takes one.
type Guest struct{ URL, Token string }

func (g Guest) dial(ctx context.Context) (*waa.Guest, error) { return waa.Dial(ctx, g.URL, g.Token) }

// Machine provides the guest for each attempt. An error from either method ends the evaluation.
type Machine interface {
	Begin(context.Context) (Guest, error)
	// End follows each Begin, also one that failed or was interrupted.
	End(context.Context) error
}

// Begin checks that the guest answers. With End, it makes a Guest the Machine that someone else runs.
func (g Guest) Begin(ctx context.Context) (Guest, error) {
	guest, err := g.dial(ctx)
	if err != nil {
		return g, err
	}
	return g, guest.Close()
}

// End leaves the guest to the next task's set-up.
func (Guest) End(context.Context) error { return nil }

// Judge is the environment's own set-up and verifier.
type Judge interface {
	Setup(context.Context, agent.Task, Guest) error
	// Score is between 0 and 1. Some tasks cannot be done, and are won by giving up.
	Score(ctx context.Context, task agent.Task, guest Guest, gaveUp bool) (float64, error)
}

// Commands is a Judge made of shell commands on this machine. They learn of the task from the variables
// WAA_TASK (its file), WAA_TASK_ID, WAA_DOMAIN, WAA_URL and, for scoring, WAA_GAVE_UP.
type Commands struct{ SetupCommand, ScoreCommand string }

// Setup runs the set-up command.
func (c Commands) Setup(ctx context.Context, task agent.Task, guest Guest) error {
	_, err := shell(ctx, c.SetupCommand, task, guest)
	return err
}

// Score takes the last line that the scoring command prints.
func (c Commands) Score(ctx context.Context, task agent.Task, guest Guest, gaveUp bool) (float64, error) {
	line, err := shell(ctx, c.ScoreCommand, task, guest, "WAA_GAVE_UP="+strconv.FormatBool(gaveUp))
	if err != nil {
		return 0, err
	}
	score, err := strconv.ParseFloat(line, 64)
	if inRange := score >= 0 && score <= 1; err != nil || !inRange {
		return 0, fmt.Errorf("its last line is %.100q, not a number between 0 and 1", line)
	}
	return score, nil
}

// commandLimit allows for a set-up that downloads files and starts an office suite.
const commandLimit = 15 * time.Minute

// shell returns the last line that a command prints.
func shell(ctx context.Context, command string, task agent.Task, guest Guest, more ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, commandLimit)
	defer cancel()
	var stdout, stderr tail
	cmd := screens.Shell(command)
	origin, _, _ := strings.Cut(guest.URL, "?")
	cmd.Env = append(environ.For(command), "WAA_TASK="+task.File, "WAA_TASK_ID="+task.ID, "WAA_DOMAIN="+task.Domain,
		"WAA_URL="+origin)
	// An application that the command has started may keep its output open.
	cmd.Env = append(cmd.Env, more...)
	cmd.Stdout = &stdout
	cmd.Stderr = &stderr
	cmd.WaitDelay = time.Second
	if err := cmd.Start(); err != nil {
		return "", err
	}
	defer context.AfterFunc(ctx, func() { kill(cmd.Process) })()
	err := cmd.Wait()
	if !cmd.ProcessState.Success() {
		return "", fmt.Errorf("%w, saying %.300q", err, stderr.lastLine())
	}
	return stdout.lastLine(), nil
}

// tail keeps the end of what is written to it.
type tail []byte

func (t *tail) Write(p []byte) (int, error) {
	const kept = 4096
	*t = append(*t, p...)
	*t = (*t)[max(len(*t)-kept, 0):]
	return len(p), nil
}

func (t tail) lastLine() string {
	text := strings.TrimSpace(string(t))
	return strings.TrimSpace(text[strings.LastIndex(text, "\n")+1:])
}
