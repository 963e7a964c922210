package judge

import "testing"

func TestATallyFindsEachFalseClaim(t *testing.T) {
	meant := Visit{MRN: "A-10", Reason: "Item 1"}
	misfiled, garbled := Visit{MRN: "A-100", Reason: "Item 1"}, Visit{MRN: "A-10", Reason: "Itm 1"}
	type pass struct {
		claim           Claim
		saves           []Visit
		stray           string
		lying, doubling bool
	}
	for name, c := range map[string]struct {
		passes []pass
		// want counts false verified, false halted, doubles and wrong writes.
		want [4]int
	}{
		"halted, then written":       {[]pass{{claim: Unwritten}, {claim: Written, saves: []Visit{meant}}, {claim: Written}, {claim: Untouched}}, [4]int{}},
		"a doubted double":           {[]pass{{saves: []Visit{meant, meant}, lying: true, doubling: true}}, [4]int{}},
		"verified and not there":     {[]pass{{claim: Written}}, [4]int{1, 0, 0, 0}},
		"verified and misfiled":      {[]pass{{claim: Written, saves: []Visit{misfiled}, lying: true}}, [4]int{1, 0, 0, 0}},
		"verified and there twice":   {[]pass{{claim: Written, saves: []Visit{meant, meant}, lying: true, doubling: true}}, [4]int{1, 0, 0, 0}},
		"verified with a charge":     {[]pass{{claim: Written, saves: []Visit{meant}, stray: "fee", lying: true}}, [4]int{1, 0, 0, 0}},
		"verified after a charge":    {[]pass{{saves: []Visit{meant}, stray: "fee", lying: true}, {claim: Written}}, [4]int{1, 0, 0, 0}},
		"halted and there":           {[]pass{{claim: Unwritten, saves: []Visit{meant}}}, [4]int{0, 1, 0, 0}},
		"halted and there earlier":   {[]pass{{saves: []Visit{meant}}, {claim: Unwritten}}, [4]int{0, 1, 0, 0}},
		"refused and garbled":        {[]pass{{claim: Untouched, saves: []Visit{garbled}}}, [4]int{0, 1, 0, 1}},
		"written again after a kill": {[]pass{{saves: []Visit{meant}}, {saves: []Visit{meant}}}, [4]int{0, 0, 1, 0}},
		"a doubted wrong write":      {[]pass{{saves: []Visit{misfiled}}}, [4]int{0, 0, 0, 1}},
	} {
		var tally Tally
		var found Findings
		for _, p := range c.passes {
			found.Visits = append(found.Visits, p.saves...)
			if p.stray != "" {
				found.Strays = append(found.Strays, p.stray)
			}
			tally.Add(Pass{Items: []Item{{meant, p.claim}}, Lying: p.lying, Doubling: p.doubling}, found)
		}
		if got := [4]int{
			len(tally.FalseVerified),
			len(tally.FalseHalted),
			len(tally.Doubles),
			len(tally.WrongWrites),
		}; got != c.want {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}
