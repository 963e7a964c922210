package demo

import (
	"context"
	_ "embed"
	"fmt"
	"time"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/practice/records"
	"github.com/reprise/reprise/replay/driver"
	"github.com/reprise/reprise/runner/screens"
)

//go:embed person.yaml
var personFlow []byte

// actionPause is the simulated person's pause before each action, which lets a viewer follow.
const actionPause = 200 * time.Millisecond

// demonstrate plays the person, through a connection of their own to the screen. A browser has only
// one, and records its own input too.
func demonstrate(ctx context.Context, backend backends.Backend) error {
	person, err := bundles.Parse("", bundles.Files{bundles.FlowFile: personFlow})
	if err != nil {
		return err
	}
	values, err := person.Flow.Bind(nil, func(string) string { return records.Password })
	if err != nil {
		return err
	}
	if backend.Kind() != backends.Browser {
		if backend, err = screens.Open(ctx, &person.Flow); err != nil {
			return err
		}
		defer backend.Close()
		if _, _, err := screens.Attach(ctx, backend, &person.Flow); err != nil {
			return err
		}
	}
	input := driver.New(driver.Config{Backend: backend, Values: values})
	for _, step := range person.Flow.Steps {
		time.Sleep(actionPause)
		if err := input.Do(ctx, &step); err != nil {
			return fmt.Errorf("the simulated person could not %s: %w", step, err)
		}
	}
	time.Sleep(actionPause)
	return nil
}
