package repair

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"image/png"
	"slices"
	"time"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/replay/driver"
	"github.com/reprise/reprise/replay/target"
)

// maxActions is the most steps that one fix adds, so that a person can take it in at a glance.
const maxActions = 3

// plannedEdit is an edit with the screen that it was worked out on, if it has one.
type plannedEdit struct {
	bundles.Edit
	view *View
}

// order sorts edits as the flow runs. At one place, what is inserted comes before what is changed.
func (e plannedEdit) order() int {
	n := 2 * e.Index
	if e.Old != nil {
		n++
	}
	if e.Setup {
		n -= 4 * bundles.MaxSteps
	}
	return n
}

// fix is all that has been worked out so far. Going back to a snapshot of it undoes an attempt that led nowhere.
type fix struct {
	edits     []plannedEdit
	additions Additions
	classes   []Class
	basis     Basis
	checks    []Check
	dialog    []string
	// recorded is the target in the demonstration.
	recorded *View
	// backdrop is the live screen of a fix that acts on nothing new.
	backdrop *View
	// pointedOut is the goal's new target, when an agent or a person chose it.
	pointedOut *bundles.Target

	untried, needsBand, guess bool
	// inMenu is set when the goal's target is in a menu that the step before it opens.
	inMenu bool
}

func (f fix) snapshot() fix {
	f.edits = slices.Clone(f.edits)
	return f
}

// draft edits a flow on paper. It never sends input; probe does that.
type draft struct {
	Setting
	fix
	backend backends.Backend
	// goal is the step that must become possible.
	goal bundles.Place
	// unmet is the step before the goal, when that has acted and has not seen what it expects.
	unmet *bundles.Step
}

func (d *draft) step(place bundles.Place) *bundles.Step { return stepAt(&d.Bundle.Flow, place) }

// goalTarget is nil when the goal lies past the end of the flow, or has no target.
func (d *draft) goalTarget() *bundles.Target {
	if goal := d.step(d.goal); goal != nil {
		return goal.Target()
	}
	return nil
}

func (d *draft) matches(screen *target.Screen, t *bundles.Target) []int {
	return target.Matches(screen, t, d.Values)
}

func (d *draft) shows(screen *target.Screen, t *bundles.Target) bool {
	return len(d.matches(screen, t)) > 0
}

func (d *draft) unknownDialog(screen *target.Screen) int {
	return unknownDialog(&d.Bundle.Flow, screen, d.Values)
}

// view is an element of the live screen, with a picture if one can be taken.
func (d *draft) view(ctx context.Context, screen *target.Screen, i int) *View {
	view := &View{Screen: screen, Node: i}
	frame, err := d.backend.Capture(ctx, screen.Bounds())
	if err != nil {
		return view
	}
	var file bytes.Buffer
	encoder := png.Encoder{CompressionLevel: png.BestSpeed}
	if encoder.Encode(&file, frame.Image) == nil {
		view.Picture = file.Bytes()
		view.Area = frame.Area
	}
	return view
}

// keepRecorded adds to the evidence the goal's target as the demonstration had it, where the bundle has that.
func (d *draft) keepRecorded(live *target.Screen) {
	if from, ok := originOf(d.Bundle, d.step(d.goal), live); ok {
		d.recorded = from.view()
	}
}

// addClick admits a new click and puts it before the goal. One that dismisses a dialog may lack its band.
func (d *draft) addClick(ctx context.Context, screen *target.Screen, i int, class Class) (bundles.Step, error) {
	step, basis, err := admit(d.Setting, screen, i)
	d.needsBand = errors.Is(err, ErrNoBand) && class == Dialog
	if err != nil && !d.needsBand {
		return step, err
	}
	return step, d.insert(d.goal, step, d.view(ctx, screen, i), basis, class)
}

// addDismissal adds a click on a dialog's button. It is never tried.
func (d *draft) addDismissal(ctx context.Context, screen *target.Screen, button int) error {
	d.dialog = append(d.dialog, dialogText(screen, screen.Root(button))...)
	d.untried = true
	_, err := d.addClick(ctx, screen, button, Dialog)
	return err
}

// addMenuButton adds a click on a button that may hide the goal's target. It is never tried, so the goal stays as it
// is, and nothing is expected of the click.
func (d *draft) addMenuButton(ctx context.Context, screen *target.Screen, button int) error {
	opener := len(d.edits)
	if _, err := d.addClick(ctx, screen, button, MenuPath); err != nil {
		return fmt.Errorf("it may now be behind %q, and %w", screen.Caption(button), err)
	}
	d.untried = true
	d.retarget(d.goalTarget(), opener, nil)
	d.edits[opener].New.Expect = nil
	return nil
}

func (d *draft) insert(at bundles.Place, step bundles.Step, view *View, basis Basis, class Class) error {
	if goal := d.step(d.goal); goal != nil && step.Saves == "" {
		step.Each = goal.Each
		step.SkipFirst = goal.SkipFirst && !step.Dismisses()
	}
	added := 0
	for _, e := range d.edits {
		if e.Old == nil {
			added++
		}
	}
	if added >= maxActions {
		return fmt.Errorf("it would take more than %d new actions", maxActions)
	}
	d.edits = append(d.edits, plannedEdit{bundles.Edit{Place: at, New: &step}, view})
	d.basis = d.basis.and(basis)
	d.classify(class)
	return nil
}

// replace changes the step at a place, unless it says the same already.
func (d *draft) replace(at bundles.Place, step bundles.Step, view *View) {
	if old := d.step(at); !step.Equal(old) {
		d.edits = append(d.edits, plannedEdit{bundles.Edit{Place: at, Old: old, New: &step}, view})
	}
}

func (d *draft) classify(class Class) {
	if !slices.Contains(d.classes, class) {
		d.classes = append(d.classes, class)
	}
}

func (d *draft) passed(checks ...string) {
	for _, name := range checks {
		d.checks = append(d.checks, Check{Name: name, Passed: true})
	}
}

// firstOpener is the position of the first edit that is not conditional on a dialog, and so opens the way to the
// goal. It is the number of edits when there is none.
func (d *draft) firstOpener() int {
	if i := slices.IndexFunc(d.edits, func(e plannedEdit) bool { return e.New.If == nil }); i >= 0 {
		return i
	}
	return len(d.edits)
}

// pointOut makes an element the goal's target, if it is of a kind that the goal can act on.
func (d *draft) pointOut(ctx context.Context, screen *target.Screen, i int) error {
	goal := d.step(d.goal)
	now := screen.Nodes[i]
	was := backends.Node{Role: landmark(goal.Target()).Role, State: now.State}
	if !interchangeable(goal, was, now) {
		return fmt.Errorf("the step acts on a %s, and this is a %s", was.Role, now.Role)
	}
	found, err := d.describe(screen, i)
	if err != nil {
		return err
	}
	d.keepRecorded(screen)
	d.retarget(found, d.firstOpener(), func() *View { return d.view(ctx, screen, i) })
	d.pointedOut = found
	return nil
}

// describe makes the goal's new target from an element.
func (d *draft) describe(live *target.Screen, i int) (*bundles.Target, error) {
	old := d.goalTarget()
	if live.Nodes[i].Role == backends.RoleHeader && old.Role == backends.RoleRow {
		row := *old
		row.Column = live.Nodes[i].Name
		return &row, nil
	}
	if slices.Equal(d.matches(live, old), []int{i}) {
		return old, nil
	}
	found, err := target.Describe(
		live,
		i,
		target.Known{Values: d.Values, Selectors: old.Params(), Picked: old.Params()},
	)
	if err != nil {
		return nil, err
	}
	if found.Of > 0 {
		return nil, fmt.Errorf("two controls are called %q", live.Caption(i))
	}
	if d.Kind == backends.Pixels && d.basis != Taught {
		// Pixels tell too little for the screen alone to vouch for a click.
		d.basis = d.basis.and(RecordCheck)
		return found, d.covered()
	}
	return found, nil
}

// retarget gives the goal a new target, and likewise each field that has the same one. Steps that expected the old
// target now expect the first thing that the fix acts on. The edits from firstOpener on are the clicks that reveal
// the target. View is asked for only if the goal changes.
func (d *draft) retarget(found *bundles.Target, firstOpener int, view func() *View) {
	old := d.goalTarget()
	changed := !found.Equal(old)
	direct := firstOpener >= len(d.edits)
	entry := found
	if !direct {
		entry = d.edits[firstOpener].New.Target()
		d.edits[len(d.edits)-1].New.Expect = landmark(found)
	}
	if changed {
		d.classify(classOf(old, found, direct))
	}
	for place, original := range allSteps(&d.Bundle.Flow) {
		step := *original
		var evidence *View
		isGoal := place == d.goal
		sameField := direct && step.Into != nil
		if changed && step.Target().Equal(old) && (isGoal || sameField) {
			step = step.Aimed(found)
			step.Was = cmp.Or(step.Was, old)
			if isGoal {
				evidence = view()
			}
		}
		leadsToGoal := nextSureStep(&d.Bundle.Flow, place) == d.goal
		expectsOld := step.Expect != nil && withoutShowing(step.Expect).Equal(withoutShowing(old))
		if expectsOld && (leadsToGoal || direct && step.Saves != "") {
			expect := *entry
			if direct && step.Expect.Showing != nil {
				expect.Showing = step.Expect.Showing
			}
			step.Expect = &expect
			if leadsToGoal {
				d.unmet = nil
			}
		}
		d.replace(place, step, evidence)
	}
}

// classOf says whether a target has been relabelled or has moved. Direct is set when no new click leads to it.
func classOf(old, found *bundles.Target, direct bool) Class {
	sameWords := target.Fold(old.Name+old.Label+old.Column) == target.Fold(found.Name+found.Label+found.Column)
	if sameWords && old.Role == found.Role || !direct && old.Name == found.Name {
		return Move
	}
	return Relabel
}

// withoutShowing is a target without what it must show. A row is known by nothing else, and keeps it.
func withoutShowing(t *bundles.Target) *bundles.Target {
	bare := *t
	if bare.Role != backends.RoleRow {
		bare.Showing = nil
	}
	return &bare
}

// joinGoal reports whether the clicks so far let the goal go on. If so, it mends the expectations that lead to it.
func (d *draft) joinGoal(ctx context.Context, screen *target.Screen) (bool, error) {
	if d.unknownDialog(screen) >= 0 {
		return false, nil
	}
	found := cmp.Or(d.pointedOut, d.goalTarget())
	if found != nil {
		at := d.matches(screen, landmark(found))
		if len(at) != 1 {
			return false, nil
		}
		if opener := d.firstOpener(); d.pointedOut == nil && opener < len(d.edits) {
			d.retarget(found, opener, func() *View { return d.view(ctx, screen, at[0]) })
		}
	}
	return true, d.renewExpectation(ctx, screen, found)
}

// renewExpectation replaces an expectation that is out of date with the goal's target, which may be nil.
func (d *draft) renewExpectation(ctx context.Context, screen *target.Screen, goal *bundles.Target) error {
	if d.unmet == nil || driver.Expected(screen, d.unmet, d.Values) == nil {
		return nil
	}
	if !d.provesEffect(screen, goal) {
		return errors.New("nothing shows that the step had its effect")
	}
	renewed := *d.unmet
	renewed.Expect = landmark(goal)
	d.classify(Expectation)
	for place, step := range allSteps(&d.Bundle.Flow) {
		if step == d.unmet {
			d.replace(place, renewed, nil)
		}
	}
	if len(d.views()) == 0 {
		d.backdrop = d.view(ctx, screen, d.matches(screen, renewed.Expect)[0])
	}
	return nil
}

// provesEffect reports whether the goal's target can stand in for what the unmet step expects: it must be something
// that the step brought about. An expectation about the record, or about a form being blank, is never replaced.
func (d *draft) provesEffect(screen *target.Screen, goal *bundles.Target) bool {
	expect := d.unmet.Expect
	if goal == nil || expect == nil || len(expect.Params()) > 0 || expect.Showing != nil {
		return false
	}
	otherwise := *d.unmet
	otherwise.Expect = nil
	if driver.Expected(screen, &otherwise, d.Values) != nil {
		return false
	}
	before, ok := originOf(d.Bundle, d.unmet, screen)
	return ok && !d.shows(before.screen, landmark(goal))
}

func (d *draft) views() []View {
	var views []View
	for i, e := range d.edits {
		if e.view != nil {
			view := *e.view
			view.Edit = i
			views = append(views, view)
		}
	}
	return views
}

// proposal finishes the draft, once it has been shown to weaken nothing and has passed the challenge.
func (d *draft) proposal(stop string) (*Proposal, error) {
	if len(d.edits) == 0 {
		return nil, ErrNothingChanged
	}
	slices.SortStableFunc(d.edits, func(a, b plannedEdit) int { return cmp.Compare(a.order(), b.order()) })
	p := &Proposal{
		State:     Pending,
		Created:   time.Now(),
		Bundle:    d.Bundle.Address(),
		Route:     d.Bundle.Way().Route,
		Stop:      stop,
		Dialog:    d.dialog,
		Resume:    d.goal,
		Classes:   d.classes,
		Basis:     d.basis.and(SameAction),
		Untried:   d.untried,
		Guess:     d.guess,
		Checks:    d.checks,
		Additions: d.additions,
		Evidence:  d.evidence(),
	}
	if d.inMenu { // The search has closed it.
		p.Resume.Index--
	}
	p.Evidence.Files = p.FilesOf(d.Bundle)
	for _, e := range d.edits {
		p.Edits = append(p.Edits, e.Edit)
	}
	if d.needsBand {
		p.State = NeedsBand
	}
	if err := p.prove(d.Bundle, d.Values); err != nil {
		return nil, err
	}
	p.ID = proposalID(p.Bundle, p.Before, p.After)
	if !d.Profile.MayStoreData() {
		p.redact("The run's encrypted report says why it stopped.")
	}
	return p, nil
}

func (d *draft) evidence() *Evidence {
	live := d.views()
	beforeGoal := len(live) > 0 && d.step(d.goal) != nil && !slices.Contains(d.classes, Confirmation)
	if d.recorded == nil && beforeGoal {
		d.keepRecorded(live[0].Screen) // It is what a notice stands in the way of.
	}
	if d.backdrop != nil {
		backdrop := *d.backdrop
		backdrop.Edit = noEdit
		live = append(live, backdrop)
	}
	return &Evidence{Values: d.Values.Public(), Recorded: d.recorded, Live: live}
}
