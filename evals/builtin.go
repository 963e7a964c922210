package evals

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/reprise/reprise/backends/waa"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/evals/agent"
	"github.com/reprise/reprise/replay/target"
)

// builtin is a task that any English Windows can run.
type builtin struct {
	id, instruction, window, steps string
	// prepare, launch and check are programs in the guest. The task is done when check prints want.
	prepare, launch, check []string
	want                   string
}

const notepadFile = `C:\Users\Public\reprise-notepad.txt`

var builtins = []builtin{
	{
		id:          "notepad",
		window:      "reprise-notepad",
		instruction: `Type "Order 1042 ships on Friday." into the file that is open in Notepad, and save it.`,
		prepare:     []string{"cmd.exe", "/c", "type", "nul", ">", notepadFile},
		launch:      []string{"notepad.exe", notepadFile},
		check:       []string{"cmd.exe", "/c", "type", notepadFile},
		want:        "Order 1042 ships on Friday.",
		steps: `
  - {type: Order 1042 ships on Friday., into: {role: textbox}}
  - {press: ctrl+s, saves: unchecked}`,
	},
	{
		id:          "calculator",
		window:      "Calculator",
		instruction: "Use Calculator to multiply 7 by 6, and leave the result showing.",
		launch:      []string{"calc.exe"},
		want:        "Display is 42",
		check: []string{
			"powershell.exe",
			"-NoProfile",
			"-Command",
			"Add-Type -AssemblyName UIAutomationClient, UIAutomationTypes; " +
				"$e = [Windows.Automation.AutomationElement]; " +
				"$id = [Windows.Automation.PropertyCondition]::new($e::AutomationIdProperty, 'CalculatorResults'); " +
				"$e::RootElement.FindFirst('Descendants', $id).Current.Name",
		},
		steps: `
  - click: {role: button, name: Seven}
  - click: {role: button, name: Multiply by}
  - click: {role: button, name: Six}
  - {click: {role: button, name: Equals}, saves: unchecked}`,
	},
}

// Builtin is the Judge of the built-in tasks. It reads the result with Windows' own programs, in the guest.
type Builtin struct{}

// Tasks gives the built-in tasks, with a flow for each in place of a demonstration.
func (Builtin) Tasks() (tasks []agent.Task, demos map[string]Demo, err error) {
	demos = map[string]Demo{}
	for _, b := range builtins {
		flow := fmt.Sprintf("version: %d\nwindow: %s\nsteps:%s\n", bundles.Version, b.window, b.steps)
		bundle, err := bundles.Parse(b.id, bundles.Files{bundles.FlowFile: []byte(flow)})
		if err != nil {
			return nil, nil, err
		}
		tasks = append(tasks, agent.Task{ID: b.id, Domain: "builtin", Instruction: b.instruction})
		demos[b.id] = Demo{Bundle: bundle}
	}
	return tasks, demos, nil
}

func findBuiltin(ctx context.Context, task agent.Task, at Guest) (builtin, *waa.Guest, error) {
	i := slices.IndexFunc(builtins, func(b builtin) bool { return b.id == task.ID })
	if i < 0 {
		return builtin{}, nil, fmt.Errorf("%s is not a built-in task", task.ID)
	}
	guest, err := at.dial(ctx)
	return builtins[i], guest, err
}

// startLimit is how long an application has to show its window.
const startLimit = time.Minute

// lastAnswer is how long the application gets to act on the last input before it is scored.
const lastAnswer = 500 * time.Millisecond

// Setup starts the task's application and waits for its window.
func (Builtin) Setup(ctx context.Context, task agent.Task, at Guest) error {
	ctx, cancel := context.WithTimeout(ctx, startLimit)
	defer cancel()
	b, guest, err := findBuiltin(ctx, task, at)
	if err != nil {
		return err
	}
	defer guest.Close()
	if b.prepare != nil {
		if _, err := guest.Execute(ctx, b.prepare...); err != nil {
			return err
		}
	}
	if err := guest.Launch(ctx, b.launch...); err != nil {
		return err
	}
	screen, err := guest.Open(ctx, b.window)
	if err != nil {
		return err
	}
	for ; ctx.Err() == nil; sleep(ctx, 100*time.Millisecond) {
		windows, _ := screen.Windows(ctx) // The list can fail while a window opens.
		if _, err := target.Pin(windows, b.window, ""); err == nil {
			return nil
		}
	}
	return fmt.Errorf("no single window titled %q opened", b.window)
}

// Score is 1 when the guest prints what the task asks for.
func (Builtin) Score(ctx context.Context, task agent.Task, at Guest, _ bool) (float64, error) {
	b, guest, err := findBuiltin(ctx, task, at)
	if err != nil {
		return 0, err
	}
	defer guest.Close()
	sleep(ctx, lastAnswer)
	shown, err := guest.Execute(ctx, b.check...)
	if strings.TrimSpace(shown) != b.want {
		return 0, err
	}
	return 1, err
}
