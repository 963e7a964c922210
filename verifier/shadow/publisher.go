package shadow

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"path/filepath"
	"time"

	"github.com/reprise/reprise/internal/atomicfile"
)

// restFactor is how many times as long as some background work took it then rests, so that it takes at most a
// tenth of the time.
const restFactor = 9

// A publisher keeps report.json and report.html up with the journal. Each is replaced whole, so a kill leaves both
// readable.
type publisher struct {
	journal  *journal
	upstream string
	options  Options
}

func (p *publisher) report() *Report { return newReport(p.upstream, p.journal.all()) }

func (p *publisher) publish() error {
	report := p.report()
	data, err := json.MarshalIndent(report, "", " ")
	if err != nil {
		return err
	}
	var page bytes.Buffer
	if err := p.options.HTML(&page, report); err != nil {
		return err
	}
	return errors.Join(
		atomicfile.Write(filepath.Join(p.options.Dir, "report.json"), data, 0o600),
		atomicfile.Write(filepath.Join(p.options.Dir, "report.html"), page.Bytes(), 0o600),
	)
}

// run publishes after each change, until the context ends.
func (p *publisher) run(ctx context.Context) {
	for {
		select {
		case <-p.journal.changed:
		case <-ctx.Done():
			return
		}
		start := time.Now()
		if err := p.publish(); err != nil {
			p.options.Notice("The reports cannot be written: " + err.Error())
		}
		select {
		case <-time.After(max(restFactor*time.Since(start), pollEvery)):
		case <-ctx.Done():
			return
		}
	}
}
