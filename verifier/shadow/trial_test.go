package shadow_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strconv"
	"sync"
	"testing"

	"github.com/reprise/reprise/practice/clinic"
	"github.com/reprise/reprise/practice/web"
	"github.com/reprise/reprise/test/rig/clinicrig"
	"github.com/reprise/reprise/test/rig/dbrig"
	"github.com/reprise/reprise/test/rig/fhirrig"
	"github.com/reprise/reprise/verifier/shadow"
)

const (
	visitContract = `version: 1
effects:
  - kind: record_written
    table: visit
    match:
      patient_id: {ref: patient.id, where: {id: {param: patient}}}
      reason: {param: reason}
      kind: {param: kind}
      follow_up: {param: follow_up, as: [flag]}
      note: {param: note}
  - {kind: field_equals, table: patient, match: {id: {param: patient}}, field: status, value: seen}
frame:
  database:
    allow_tables:
      - {table: audit_log}
      - {table: patient, mode: columns, columns: [updated_at]}
timeout_s: 1
`
	visitRoutes = `routes:
  - {request: POST /do/edit, ignore: true}
  - {request: POST /do/new-visit, ignore: true}
  - request: POST /do/save
    contract: contract.yaml
    params: {patient: form.patients, reason: form.reason, kind: form.kind, follow_up: form.follow-up, note: form.note}
    defaults: {follow_up: "off"}
`
	atOnce = 4
)

// subject is an application under trial.
type subject struct {
	*watcher
	gate *sync.RWMutex
	// harms can be planted anywhere. other-table is planted too, but only in a write that runs alone:
	// nothing ties such a row to one of several.
	harms []string
	// prepare leads one of atOnce users up to the nth write, and gives the write.
	prepare func(n, user int, harm string) func()
}

// clinicSubject serves the practice app's web face, with a session for each user and each fault.
func clinicSubject(t testing.TB, recheck string) subject {
	db := dbrig.Postgres(t)
	harms := []string{"unsaved", "twice", "wrong-patient"}
	sessions := map[string]http.Handler{}
	for _, fault := range append(harms, "other-table", "") {
		for user := range atOnce {
			sessions[fmt.Sprint(user, fault)] = web.Handler(
				clinicrig.Model(t, db.URL, clinic.Config{SignedIn: true, Fault: clinic.Fault(fault)}),
			)
		}
	}
	app, gate := gated(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		sessions[r.Header.Get("Cookie")].ServeHTTP(w, r)
	}))
	w := watch(t, open(t, db.URL), app, longHold+recheck+visitRoutes, visitContract)
	return subject{w, gate, harms, func(n, user int, harm string) func() {
		do := func(action string, form url.Values) {
			send(t, "POST", w.URL()+"/do/"+action, formType, form.Encode(), "Cookie", fmt.Sprint(user, harm))
		}
		id := strconv.Itoa(n*7%40 + 1)
		kinds := []string{"RTN", "VAC", "LAB"}
		form := url.Values{
			"patients": {id},
			"reason":   {fmt.Sprint("Zoë's check ", n)},
			"kind":     {kinds[n%len(kinds)]},
			"note":     {fmt.Sprint("Line\n山田 ", n)},
			"press":    {"save"},
		}
		if n%2 == 0 {
			form.Set("follow-up", "on")
		}
		do("edit", url.Values{"patients": {id}})
		do("new-visit", url.Values{"press": {"new-visit"}})
		return func() { do("save", form) }
	}}
}

func fhirSubject(t testing.TB, recheck string) subject {
	const patients = 50
	s := fhirrig.New(t)
	seedPatients(t, s, patients)
	base, gate := faultyFHIR(t, s)
	w := watch(t, open(t, s.URL+fhirTypes), base, longHold+recheck+"fhir: {timeout_s: 1}\n", "")
	return subject{
		w,
		gate,
		[]string{"unsaved", "twice", "wrong-value", "saved-but-refused", "wrong-patient"},
		func(n, _ int, harm string) func() {
			method := "POST"
			path := "/Observation"
			body := ""
			id := fmt.Sprint("p", n%patients)
			body = observation("Patient/"+id, n)
			switch {
			case harm == "wrong-patient" || n%4 < 2:
				if harm == "" && n%16 == 1 {
					harm = "refused"
				}
			case n%4 == 2:
				path = "/Patient"
				body = patient(fmt.Sprint("N", n), "")
			default:
				method = "PUT"
				path = "/Patient/" + id
				body = patient(
					fmt.Sprint("M", n%patients),
					fmt.Sprintf(`, "id": %q, "name": [{"family": "F%d"}]`, id, n),
				)
			}
			return func() { send(t, method, w.URL()+path, fhirType, body, "Harm", harm) }
		},
	}
}

// tally is a trial's result, after the rechecks.
type tally struct{ harms, missed, correct, flagged, concurrent int }

// trial makes writes with no pause, some in groups that run at once, and plants a harm in every fifth.
func (s subject) trial(writes int, seed uint64) (result tally) {
	random := rand.New(rand.NewPCG(seed, 0))
	var planted []string
	for len(planted) < writes {
		size := 1
		harms := append(s.harms, "other-table")
		if random.IntN(5) == 0 && writes-len(planted) >= atOnce {
			size = atOnce
			harms = s.harms
			result.concurrent += atOnce
		}
		var ready []func()
		for user := range size {
			n := len(planted)
			harm := ""
			if n%5 == int(seed%5) {
				harm = harms[result.harms%len(harms)]
				result.harms++
			}
			planted = append(planted, harm)
			ready = append(ready, s.prepare(n, user, harm))
		}
		s.overlap(ready)
	}
	for i, w := range s.rechecked().Writes {
		if planted[i] == "" {
			result.correct++
		}
		switch flagged := w.Outcome.Flagged(); {
		case planted[i] == "" && flagged:
			result.flagged++
		case planted[i] != "" && (!flagged || w.Outcome == shadow.Reversed):
			result.missed++
		default:
			continue
		}
		s.t.Logf("write %d, %s, planted %q: %s. %s", w.Number, w.Request, planted[i], w.Outcome, w.Summary())
	}
	if result.missed > 0 || 100*result.flagged > result.correct {
		s.t.Errorf("%+v", result)
	}
	return result
}

// overlap has the proxy number some writes in order, while the application gets them all at once.
func (s subject) overlap(writes []func()) {
	var group sync.WaitGroup
	before := len(s.Report().Writes)
	s.gate.Lock()
	for i, write := range writes {
		group.Go(write)
		if len(writes) > 1 {
			await(s.t, "the write to be admitted", func() bool { return len(s.Report().Writes) > before+i })
		}
	}
	s.gate.Unlock()
	group.Wait()
}

// gated stands before an application, and holds requests back while its lock is taken.
func gated(t testing.TB, app http.Handler) (url string, gate *sync.RWMutex) {
	gate = new(sync.RWMutex)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		gate.RLock()
		defer gate.RUnlock()
		app.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	return server.URL, gate
}

var subjects = map[string]func(testing.TB, string) subject{"clinic": clinicSubject, "fhir": fhirSubject}

func TestShortTrial(t *testing.T) {
	for name, start := range subjects {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if result := start(t, "recheck_s: 0.5\n").trial(24, 3); result.concurrent == 0 {
				t.Errorf("the trial is too easy: %+v", result)
			}
		})
	}
}

func BenchmarkTrial(b *testing.B) {
	for name, start := range subjects {
		b.Run(name, func(b *testing.B) {
			var sum tally
			for seed := uint64(1); b.Loop(); seed++ {
				s := start(b, "recheck_s: 5\n")
				r := s.trial(200, seed)
				sum = tally{
					sum.harms + r.harms,
					sum.missed + r.missed,
					sum.correct + r.correct,
					sum.flagged + r.flagged,
					sum.concurrent + r.concurrent,
				}
				b.ReportMetric(s.stop().MedianHeldMS, "held-ms")
			}
			for unit, n := range map[string]int{
				"harms": sum.harms, "missed": sum.missed, "correct": sum.correct,
				"correct-flagged": sum.flagged, "concurrent": sum.concurrent,
			} {
				b.ReportMetric(float64(n), unit)
			}
		})
	}
}
