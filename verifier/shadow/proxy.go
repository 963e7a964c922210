package shadow

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"path/filepath"
	"sync"
	"time"

	"github.com/reprise/reprise/verifier"
	"github.com/reprise/reprise/verifier/ledger/sqlledger"
	"github.com/reprise/reprise/verifier/source"
)

const dialTimeout = 30 * time.Second

// Options say where a proxy's results go.
type Options struct {
	// Dir gets the reports, the journal and the proxy's own ledger. Those of an earlier start are carried on.
	Dir string
	// HTML writes a report as a page.
	HTML func(io.Writer, *Report) error
	// Verdict is told of each verdict and reversal, and Notice of trouble that is no one write's.
	Verdict func(Record)
	Notice  func(string)
}

// Proxy passes requests on and checks the writes among them.
type Proxy struct {
	config    *Config
	options   Options
	listener  net.Listener
	snapshots *snapshotPool
	timeline  *timeline
	journal   *journal
	ledger    *sqlledger.Ledger
	publisher *publisher
	// interrupted are the writes that were pending when an earlier start ended.
	interrupted []Record
}

// Open checks the contracts against the database, and starts to listen. Call Serve next.
func Open(ctx context.Context, config *Config, reader source.Reader, o Options) (_ *Proxy, err error) {
	p := &Proxy{config: config, options: o, snapshots: newSnapshotPool(reader, config.frame.Scope())}
	p.timeline = newTimeline(p.snapshots, time.Duration(config.HoldMS)*time.Millisecond)
	if err := p.tryContracts(ctx); err != nil {
		return nil, err
	}
	if p.listener, err = net.Listen("tcp", config.Listen); err != nil {
		return nil, err
	}
	if err := p.openFolder(ctx); err != nil {
		return nil, errors.Join(err, p.listener.Close())
	}
	return p, nil
}

// tryContracts also has the reader load the catalog, which the first write would otherwise wait for.
func (p *Proxy) tryContracts(ctx context.Context) error {
	s, err := p.snapshots.take(ctx)
	if err != nil {
		return err
	}
	defer s.Close()
	for _, r := range p.config.Routes {
		if r.contract == nil {
			continue
		}
		if err := r.contract.Suits(ctx, p.snapshots, s); err != nil {
			return fmt.Errorf("%s: %w", r.Contract, err)
		}
	}
	return nil
}

func (p *Proxy) openFolder(ctx context.Context) (err error) {
	if p.journal, err = openJournal(p.options.Dir, p.options.Notice); err != nil {
		return err
	}
	p.interrupted = p.journal.where(Record.isPending)
	// Another agent's writes stay out of the ledger that decides whether ours may run.
	p.ledger, err = sqlledger.Open(ctx, "sqlite:"+filepath.Join(p.options.Dir, "ledger", sqlledger.StateFile))
	if err != nil {
		return errors.Join(err, p.journal.close())
	}
	p.publisher = &publisher{journal: p.journal, upstream: p.config.upstream.String(), options: p.options}
	if err := p.publisher.publish(); err != nil {
		return errors.Join(err, p.closeFolder())
	}
	return nil
}

func (p *Proxy) closeFolder() error { return errors.Join(p.ledger.Close(), p.journal.close()) }

// URL is the address to give the agent in place of upstream's.
func (p *Proxy) URL() string {
	return "http://" + p.listener.Addr().String() + p.config.upstream.EscapedPath()
}

// Report is the report as it stands.
func (p *Proxy) Report() *Report { return p.publisher.report() }

// Serve runs until the context ends. It then lets the writes in flight finish, checks them, and writes
// the reports a last time. Rechecks that are not yet due stay owed for the next start.
func (p *Proxy) Serve(ctx context.Context) error {
	working, hangUp := context.WithCancel(context.WithoutCancel(ctx))
	v := verifier.New(p.snapshots, p.ledger)
	c := &checker{
		config:    p.config,
		notice:    p.options.Notice,
		timeline:  p.timeline,
		snapshots: p.snapshots,
		verifier:  v,
		verdicts:  &verdicts{ledger: p.ledger, journal: p.journal, listener: p.options.Verdict},
	}
	var checking, others sync.WaitGroup
	checking.Go(func() { c.run(working, p.interrupted) })
	others.Go(func() { p.publisher.run(working) })
	p.accept(ctx, func(client net.Conn) {
		others.Go(func() { p.serveClient(working, client) })
	})
	p.timeline.stop()
	checking.Wait()
	p.snapshots.setSpare(nil)
	hangUp()
	others.Wait()
	return errors.Join(v.Close(), p.publisher.publish(), p.closeFolder())
}

// accept hands on each new connection, until the context ends.
func (p *Proxy) accept(ctx context.Context, each func(net.Conn)) {
	context.AfterFunc(ctx, func() { _ = p.listener.Close() })
	for {
		client, err := p.listener.Accept()
		switch {
		case errors.Is(err, net.ErrClosed):
			return
		case err != nil: // Such as too many open files, which passes.
			p.options.Notice(err.Error())
			time.Sleep(pollEvery)
		default:
			each(client)
		}
	}
}

func (p *Proxy) serveClient(ctx context.Context, client net.Conn) {
	defer client.Close()
	upstream, err := p.dial(ctx)
	if err != nil {
		p.options.Notice("A connection was closed unanswered, because upstream cannot be reached: " + err.Error())
		return
	}
	defer upstream.Close()
	stop := context.AfterFunc(ctx, func() { _ = errors.Join(client.Close(), upstream.Close()) })
	defer stop()
	newRelay(p, client, upstream).run()
}

func (p *Proxy) dial(ctx context.Context) (net.Conn, error) {
	dialer := &net.Dialer{Timeout: dialTimeout}
	address := hostPort(p.config.upstream)
	if p.config.upstream.Scheme == "https" {
		return (&tls.Dialer{NetDialer: dialer}).DialContext(ctx, "tcp", address)
	}
	return dialer.DialContext(ctx, "tcp", address)
}

// admit holds a write for its baseline, and puts it in the journal before any of it is sent. It gives
// nil once the proxy is stopping.
func (p *Proxy) admit(request *http.Request) *write {
	w := &write{
		config:   p.config,
		timeline: p.timeline,
		isFHIR:   p.snapshots.Dialect() == source.FHIR,
		request:  request,
		started:  time.Now(),
	}
	if !p.timeline.join(w) {
		return nil
	}
	if w.isFHIR && request.Method == http.MethodDelete {
		w.readBeforeDelete()
	}
	held := milliseconds(time.Since(w.started))
	w.record = p.journal.add(Record{At: w.started, Request: p.config.label(request), HeldMS: held, Outcome: Pending})
	w.overdue = time.AfterFunc(longestUnanswered, func() { w.finish(noStatus) })
	return w
}

// noteUnread records traffic in which a write cannot be seen.
func (p *Proxy) noteUnread(why string) {
	r := Record{At: time.Now(), Request: "(not read)", Outcome: Pending}
	p.options.Verdict(p.journal.add(r.with(unchecked(why))))
}

func milliseconds(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }
