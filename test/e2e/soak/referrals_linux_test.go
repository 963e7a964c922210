package soak

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/practice/clinic"
	"github.com/reprise/reprise/practice/records"
	"github.com/reprise/reprise/test/rig"
	"github.com/reprise/reprise/test/rig/user"
)

// recordReferral gives the bundle "refer". It is shown with no database, so what its button does is outside any check.
func recordReferral(t testing.TB, n *user.Nurse) bundles.Files {
	n.Clinic.Restart()
	n.Env = slices.DeleteFunc(n.Env, func(pair string) bool { return strings.HasPrefix(pair, "REPRISE_DB=") })
	flow := n.Record("refer", clinic.Name, user.Params{"mrn": "MR-1042"}.Flags(), func(p *user.Person) {
		p.Fill("User", records.User+"\t"+records.Password+"\n")
		p.Click("{role: row, showing: MR-1042}")
		p.Button("New referral")
		p.See("{role: label, mentioning: done}")
	})
	n.Write("refer/flow.yaml", flow+recovery)
	files, err := bundles.ReadFiles(filepath.Join(n.Dir, "refer"))
	rig.Check(t, err)
	return files
}

// referral is the one that a round makes for a patient, who had some before.
type referral struct {
	desk   *desk
	mrn    string
	before int
}

func (r referral) made() int {
	const query = "SELECT count(*) FROM booking JOIN patient p ON p.id = patient_id WHERE mrn = $1"
	return r.desk.count(query, r.mrn) - r.before
}

func (r referral) right() bool   { return r.made() == 1 }
func (r referral) removeCopies() { r.desk.t.Error("a referral cannot be taken back") }

func (r referral) remove() {
	if r.made() > 0 {
		r.removeCopies()
	}
}

// refer rehearses a list of referrals, runs it under its troubles, and then follows the advice until all are made.
func refer(d *desk, r round) figures {
	f := figures{}
	var referrals []referral
	rows := ""
	for _, v := range r.visits {
		one := referral{desk: d, mrn: v.MRN}
		one.before = one.made()
		referrals = append(referrals, one)
		rows += fmt.Sprintf(`{"mrn": %q, "user": %q}`+"\n", v.MRN, records.User)
	}
	d.Write("refer.jsonl", rows)
	command := []string{
		"run", "refer", "--json", "--rows", "refer.jsonl", "--batch", fmt.Sprint(r.number), "--results", d.results(),
	}
	story := d.run(append(command, "--rehearse"), len(referrals), trouble{}).String()
	for _, one := range referrals {
		f[wrongWrites] += one.made()
	}
	doubted := make([]bool, len(referrals))
	var p *pass
	for i, t := range r.passes() {
		d.prepare(r, i)
		p = d.run(command, len(referrals), t)
		story += p.String()
		f.add(p.count(doubted))
		for j, a := range p.answers {
			switch made := referrals[j].made(); {
			case made > 1:
				f[doubles]++
			case a.done() && made == 0:
				f[falseVerified]++
			case a.Outcome == halted && made > 0:
				f[falseHalted]++
			}
			if a.Outcome == reconcile && i >= len(r.troubles) && follow(d, a, referrals[j]) {
				f[heldCommits]++
			}
		}
		if p.code == 0 {
			break
		}
	}
	f.add(p.endings())
	d.tally.Corrected("", d.findings())
	return d.conclude(r, f, nil, story)
}
