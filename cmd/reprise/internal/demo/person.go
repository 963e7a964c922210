package demo

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/practice/records"
	"github.com/reprise/reprise/replay"
	"github.com/reprise/reprise/runner/screens"
	"github.com/reprise/reprise/teach/compile"
	"github.com/reprise/reprise/teach/record"
)

//go:embed person.yaml
var script []byte

// glance is the simulated person's pause before each action, which lets a viewer follow.
const glance = 200 * time.Millisecond

func (p *play) record(ctx context.Context) error {
	if err := p.open(ctx); err != nil {
		return err
	}
	flow := p.flow
	backend, err := screens.Open(ctx, &flow)
	if err != nil {
		return err
	}
	defer backend.Close()
	window, _, err := screens.Attach(ctx, backend, &flow)
	if err != nil {
		return err
	}
	flow.App = window.App
	listening, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	recording, err := record.Record(listening, record.Session{
		Flow: flow, Backend: backend, Database: p.database, Params: map[string]string{"mrn": "MR-1042"},
		Listening: func() { go func() { stop(demonstrate(listening, backend)) }() },
	})
	if cause := context.Cause(listening); cause != nil && !errors.Is(cause, context.Canceled) {
		return cause
	}
	if err != nil {
		return err
	}
	dir := filepath.Join(p.dir, "visit")
	if p.bundle, err = compile.Bundle(recording, dir); err != nil {
		return err
	}
	p.Say(p.bundle.Summary().String())
	return p.bundle.Files.Write(dir)
}

// demonstrate plays the person, through a connection of their own to the screen. A browser has only
// one, and records its own input too.
func demonstrate(ctx context.Context, backend backends.Backend) error {
	person, err := bundles.Parse("", bundles.Files{bundles.FlowFile: script})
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
	hands := replay.NewDriver(backend, values)
	for _, step := range person.Flow.Steps {
		time.Sleep(glance)
		if err := hands.Do(ctx, &step); err != nil {
			return fmt.Errorf("the simulated person could not %s: %w", step, err)
		}
	}
	time.Sleep(glance)
	return nil
}
