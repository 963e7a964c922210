package shadow

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"sync"
	"time"

	"github.com/reprise/reprise/verifier"
	"github.com/reprise/reprise/verifier/source"
)

// Options say where a proxy's results go.
type Options struct {
	// Dir gets the journal and the reports. Those of an earlier start are carried on.
	Dir string
	// Ledger keeps the attempts and their rechecks. It should be the proxy's own, and the same at each start.
	Ledger verifier.Ledger
	// HTML writes a report as a page.
	HTML func(io.Writer, *Report) error
	// Verdict is told of each verdict and reversal, and Notice of trouble that is no one write's.
	Verdict func(Record)
	Notice  func(string)
}

// Proxy passes requests on and checks the writes among them.
type Proxy struct {
	config   *Config
	listener net.Listener
	moments  *moments
	timeline *timeline
	verifier *verifier.Verifier
	journal  *journal
	notice   func(string)
}

// Open checks the contracts against the database, and starts to listen. Call Serve next.
func Open(ctx context.Context, config *Config, reader source.Reader, o Options) (_ *Proxy, err error) {
	p := &Proxy{config: config, notice: o.Notice}
	p.moments = &moments{Reader: reader, scope: config.frame.Scope(), slots: make(chan struct{}, mostMoments)}
	p.timeline = &timeline{
		moments: p.moments,
		hold:    time.Duration(config.HoldMS) * time.Millisecond,
		wake:    make(chan struct{}, 1),
	}
	if err := p.tryContracts(ctx); err != nil {
		return nil, err
	}
	if p.listener, err = net.Listen("tcp", config.Listen); err != nil {
		return nil, err
	}
	if p.journal, err = openJournal(config.upstream.String(), o); err != nil {
		return nil, errors.Join(err, p.listener.Close())
	}
	p.verifier = verifier.New(p.moments, o.Ledger)
	return p, nil
}

// tryContracts also has the reader load the catalog, which the first write would otherwise wait for.
func (p *Proxy) tryContracts(ctx context.Context) error {
	m, err := p.moments.take(ctx)
	if err != nil {
		return err
	}
	defer m.Close()
	for _, r := range p.config.Routes {
		if r.contract == nil {
			continue
		}
		if err := r.contract.Suits(ctx, p.moments, m); err != nil {
			return fmt.Errorf("%s: %w", r.Contract, err)
		}
	}
	return nil
}

// URL is the address to give the agent in place of upstream's.
func (p *Proxy) URL() string {
	return "http://" + p.listener.Addr().String() + p.config.upstream.EscapedPath()
}

// Report is the report as it stands.
func (p *Proxy) Report() *Report { return p.journal.report() }

// Serve runs until the context ends. It then lets the writes in flight finish, checks them, and writes
// the reports a last time. Rechecks that are not yet due stay owed for the next start.
func (p *Proxy) Serve(ctx context.Context) error {
	working, hangUp := context.WithCancel(context.WithoutCancel(ctx))
	checked := make(chan struct{})
	go func() {
		defer close(checked)
		c := &checker{Proxy: p}
		c.recover(working)
		c.run(working)
	}()
	context.AfterFunc(ctx, func() { _ = p.listener.Close() })
	var relays sync.WaitGroup
	for {
		client, err := p.listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			break
		} else if err != nil { // Such as too many open files, which passes.
			p.notice(err.Error())
			time.Sleep(lookEvery)
			continue
		}
		relays.Go(func() { p.relay(working, client) })
	}
	p.timeline.stop()
	<-checked
	p.moments.offer(nil)
	hangUp()
	relays.Wait()
	return errors.Join(p.verifier.Close(), p.journal.close())
}

// recover gives a verdict to the writes that an earlier start left without one. In the ledger they
// share the blame for whatever a recheck finds.
func (c *checker) recover(ctx context.Context) {
	const why = "Shadow mode was stopped before it had checked this write."
	for _, r := range c.journal.orphans {
		write := verifier.Observed{Contract: c.config.frame, Label: r.Request, Started: r.At, Doubt: why}
		c.record(
			ctx,
			c.verifier.Hear(
				ctx,
				verifier.Window{Failure: errors.New("its baseline is lost")},
				[]verifier.Observed{write},
			),
			0,
			r.Number,
			r.Status,
		)
	}
}
