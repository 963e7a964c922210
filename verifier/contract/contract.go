package contract

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/reprise/reprise/internal/strictyaml"
	"github.com/reprise/reprise/internal/words"
	"github.com/reprise/reprise/verifier/internal/digest"
	"github.com/reprise/reprise/verifier/source"
)

// Version is the version of the contract format.
const Version = 1

// Defaults for a contract's waits.
const (
	DefaultTimeout        = 5 * time.Second
	DefaultQuiet          = 200 * time.Millisecond
	DefaultSettleAttempts = 5
)

// ErrNoDatabase says that there is a contract to check, and no reader to check it with.
var ErrNoDatabase = errors.New("the contract needs the application's database")

// UnplacedError says that a contract is a placeholder, since some parameters are neither checked nor waived.
type UnplacedError struct{ Params []string }

func (e *UnplacedError) Error() string {
	return "the contract is a placeholder: it does not say where " + words.List(e.Params) + " is stored"
}

// Contract says what one save must do to the system of record, and what else may change.
type Contract struct {
	Version int      `yaml:"version" json:"version" jsonschema:"The format's version: 1."`
	Effects []Effect `yaml:"effects" json:"effects" jsonschema:"What the write must do."`
	Frame   Frame    `yaml:"frame" json:"frame,omitzero" jsonschema:"What else may change."`

	Unmapped []string `yaml:"unmapped" json:"unmapped,omitempty" jsonschema:"Parameters traced to no column. The contract is a placeholder until each is used in an effect or moved to waived."`
	Waived   []string `yaml:"waived" json:"waived,omitempty" jsonschema:"Parameters that are knowingly left unchecked."`

	TimeoutS float64 `yaml:"timeout_s" json:"timeout_s,omitempty" jsonschema:"How long to wait for the effects. The default is 5."`
	QuietMS  int     `yaml:"quiet_ms" json:"quiet_ms,omitempty" jsonschema:"How long to watch for a second write afterwards. The default is 200."`

	SettleAttempts int `yaml:"settle_attempts" json:"settle_attempts,omitempty" jsonschema:"How often to read again, seeking two equal results. The default is 5."`

	RecheckAfterS float64 `yaml:"recheck_after_s" json:"recheck_after_s,omitempty" jsonschema:"Makes a confirmation provisional until the frame is applied again this much later."`

	// Codes stand apart from the effects, so that adding one keeps the ledger's keys.
	Codes []Coding `yaml:"codes" json:"codes,omitempty" jsonschema:"The stored codes of further choices."`

	Strict bool `yaml:"strict" json:"strict,omitempty" jsonschema:"Says that learning left nothing out unasked, so whatever the contract leaves out is a person's choice."`

	Agreed    []Agreement `yaml:"agreed" json:"agreed,omitempty" jsonschema:"Who allowed the contract to leave what out."`
	Questions []Question  `yaml:"questions" json:"questions,omitempty" jsonschema:"What learning could not settle. reprise edit asks them."`

	// Path is the file that the contract was loaded from, where an accepted amendment is written.
	Path string `yaml:"-" json:"-"`

	// asMarshalled says that the file's effects are laid out as Marshal writes them.
	asMarshalled bool
}

// Params lists the parameters that the contract needs, in order of name. A list is named once, and
// its items' fields are not.
func (c *Contract) Params() []string {
	var params []string
	for i := range c.Effects {
		params = append(params, c.Effects[i].Params()...)
	}
	for _, account := range c.Frame.AllAttribution().Ours {
		params = append(params, account.Params()...)
	}
	slices.Sort(params)
	return slices.Compact(params)
}

// Untraced lists the parameters that a person has yet to map or waive.
func (c *Contract) Untraced() []string {
	settled := append(c.Params(), c.Waived...)
	return slices.DeleteFunc(slices.Clone(c.Unmapped), func(p string) bool { return slices.Contains(settled, p) })
}

// Placeholder reports whether the contract is unfinished. Begin refuses such a one.
func (c *Contract) Placeholder() bool { return len(c.Effects) == 0 || len(c.Untraced()) > 0 }

// Digest is a SHA-256 of the contract's meaning, its profile included. Comments, layout and optional
// keys that are left out do not count.
func (c *Contract) Digest() string {
	if shared := c.Frame.Guard().Shared; shared != nil {
		return digest.Of(struct {
			*Contract
			Profile *Profile
		}{c, shared})
	}
	return digest.Of(c)
}

// EffectsDigest leaves out whatever an amendment may edit, so that accepting one keeps the ledger's keys.
func (c *Contract) EffectsDigest() string {
	effects := slices.Clone(c.Effects)
	for i := range effects {
		effects[i].Free = nil
	}
	return digest.Of(effects)
}

// Timeout is how long a check waits for the effects.
func (c *Contract) Timeout() time.Duration { return cmp.Or(seconds(c.TimeoutS), DefaultTimeout) }

// Quiet is how long a check then watches for a second write.
func (c *Contract) Quiet() time.Duration {
	return cmp.Or(time.Duration(c.QuietMS)*time.Millisecond, DefaultQuiet)
}

// MostReadings is how often a check reads again, seeking two equal results.
func (c *Contract) MostReadings() int { return cmp.Or(c.SettleAttempts, DefaultSettleAttempts) }

// RecheckAfter is how long a confirmation stays provisional.
func (c *Contract) RecheckAfter() time.Duration { return seconds(c.RecheckAfterS) }

func seconds(s float64) time.Duration { return time.Duration(s * float64(time.Second)) }

// Scope is what a snapshot must cover for the contract.
func (c *Contract) Scope() source.Scope {
	guard := c.Frame.Guard()
	scope := source.Scope{Schemas: guard.Schemas}
	for _, a := range c.Frame.Allowances() {
		if a.Mode == Skip {
			scope.Skip = append(scope.Skip, a.Table)
		}
	}
	if c.Frame.Database != nil || c.Frame.Related != nil && guard.Tables == nil {
		return scope
	}
	scope.Tables = append([]string{}, guard.Tables...)
	for _, e := range c.Effects {
		scope.Tables = append(scope.Tables, e.Table)
	}
	for _, log := range c.Frame.AllAttribution().Audit {
		scope.Tables = append(scope.Tables, log.Table)
	}
	if v := c.Frame.Versions; v != nil {
		scope.Tables = append(scope.Tables, v.History)
	}
	scope.Tables = slices.DeleteFunc(scope.Tables, func(table string) bool { return table == "" })
	return scope
}

// Writes reports whether a table is an effect's.
func (c *Contract) Writes(table string) bool {
	return slices.ContainsFunc(c.Effects, func(e Effect) bool { return e.Table == table })
}

// Checks reports whether an effect sets a column, or looks a parameter up in it.
func (c *Contract) Checks(table, column string) bool {
	for _, e := range c.Effects {
		for _, m := range e.Matches() {
			if m.mentions(e.Table, table, column) {
				return true
			}
		}
	}
	return false
}

// ChecksContent reports whether an effect holds the content of the file that a parameter names, or a digest of it.
func (c *Contract) ChecksContent(param string) bool {
	return c.anyPart(func(x Expr) bool { return x.Param == param && slices.ContainsFunc(x.As, Transform.readsContent) })
}

// anyPart reports whether some expression of an effect, or one inside it, passes a test.
func (c *Contract) anyPart(test func(Expr) bool) bool {
	for i := range c.Effects {
		for _, m := range c.Effects[i].Matches() {
			for _, x := range m {
				if slices.ContainsFunc(x.Parts(), test) {
					return true
				}
			}
		}
	}
	return false
}

// Unlogged gives the contract without the entries that it expects in the application's log of changes.
func (c *Contract) Unlogged() *Contract {
	rest := *c
	rest.Effects = slices.DeleteFunc(slices.Clone(c.Effects), func(e Effect) bool {
		isLog := func(log Audit) bool { return log.Table == e.Table }
		return slices.ContainsFunc(c.Frame.Attribution.Audit, isLog)
	})
	if len(rest.Effects) == 0 || rest.anyPart(func(x Expr) bool { return x.Effects() != nil }) {
		return c
	}
	return &rest
}

// DescribesState reports whether records that meet the contract are all that a write is for, so that it need not be
// made if they do already. That is not so for a write that counts or dates something, or whose values are not all
// checked exactly.
func (c *Contract) DescribesState(params Params) bool {
	entered := func(name string) bool { return !slices.Contains(params.Kept, name) }
	var exact []string
	for _, e := range c.Effects {
		if len(e.Free) > 0 || !e.SetsFields() && !e.Optional {
			return false
		}
		for _, m := range e.Matches() {
			for _, x := range m {
				if x.Contains == nil && x.OneOf == nil && !slices.ContainsFunc(x.Parts(), takesPart) {
					exact = append(exact, x.Params()...)
				}
			}
		}
	}
	loose := func(name string) bool { return entered(name) && !slices.Contains(exact, name) }
	return !slices.ContainsFunc(c.Waived, entered) && !c.anyPart(func(x Expr) bool {
		return x.MovedBy != nil || x.Generated == Today || x.Param != "" && loose(x.Param)
	})
}

// takesPart reports whether an expression gives only a part of its value.
func takesPart(x Expr) bool {
	partial := []Transform{
		DayOf,
		Year,
		Month,
		Week,
		Day,
		FileName,
		Stem,
		Extension,
		FileSize,
		LastPart,
		Initial,
		Length,
	}
	return slices.ContainsFunc(x.As, func(t Transform) bool { return slices.Contains(partial, t) })
}

// RulesOut reports whether every record that the effects have in a table holds another constant in a column.
func (c *Contract) RulesOut(table, column string, v source.Value) bool {
	differs := func(m Match) bool { return m[column].Const != nil && !v.Holds(*m[column].Const) }
	for _, e := range c.Effects {
		eachDiffers := len(e.Records) > 0 && !slices.ContainsFunc(e.Records, func(m Match) bool { return !differs(m) })
		if e.Table == table && (slices.Contains(e.Free, column) || !differs(e.Match) && !eachDiffers) {
			return false
		}
	}
	return c.Writes(table)
}

// Codings lists the codes that the contract gives for a column, those beside the parameter first.
func (c *Contract) Codings(column string, x Expr) []Coding {
	var known []Coding
	for _, choice := range x.Codes.Columns() {
		known = append(known, Coding{column, choice, x.Codes[choice]})
	}
	for _, coding := range c.Codes {
		if coding.Column == column {
			known = append(known, coding)
		}
	}
	return known
}

// codedColumns gives the effects' expressions that have codes, by NAME.COLUMN.
func (c *Contract) codedColumns() Match {
	coded := Match{}
	var visit func(name string, m Match)
	visit = func(name string, m Match) {
		for column, x := range m {
			if x.Codes != nil {
				coded[name+"."+column] = x
			}
			table, _ := SplitColumn(x.Ref)
			visit(table, x.Where)
		}
	}
	for i := range c.Effects {
		for _, m := range c.Effects[i].Matches() {
			visit(c.Effects[i].RefName(), m)
		}
	}
	return coded
}

// Admits refuses a write that the contract cannot judge.
func (c *Contract) Admits(reader source.Reader, params Params) error {
	switch dialect := c.Frame.Guard().Dialect; {
	case reader == nil:
		return ErrNoDatabase
	case len(c.Effects) == 0:
		return errors.New("the contract is a placeholder: it has no effects")
	case c.Placeholder():
		return &UnplacedError{Params: c.Untraced()}
	case dialect != "" && dialect != reader.Dialect():
		return fmt.Errorf("the contract is for %s, and the database is %s", dialect, reader.Dialect())
	}
	if f := contractFlaw(c); f != nil { // It may have been made in code.
		return fmt.Errorf("the contract's %s: %s", f.path, f.message)
	}
	for _, name := range c.Params() {
		if err := c.admitsParam(name, params); err != nil {
			return err
		}
	}
	for i := range c.Effects {
		if err := c.Effects[i].admitsItems(params); err != nil {
			return err
		}
	}
	return nil
}

func (c *Contract) admitsParam(name string, params Params) error {
	value, given := params.Values[name]
	_, givenAsList := params.Lists[name]
	isList := slices.ContainsFunc(c.Effects, func(e Effect) bool { return e.Each == name })
	// Taking one kind for the other would expect no rows, or a null.
	switch {
	case isList && !givenAsList:
		return fmt.Errorf("the contract needs the parameter %s, as a list", name)
	case !isList && !given:
		return fmt.Errorf("the contract needs the parameter %s", name)
	case given && value.IsNull() && c.keyedBy(name):
		return fmt.Errorf("the parameter %s picks out a record, so it cannot be null", name)
	}
	return nil
}

// keyedBy reports whether a parameter is a key, a query's argument or part of the frame.
func (c *Contract) keyedBy(param string) bool {
	for _, account := range c.Frame.AllAttribution().Ours {
		if slices.Contains(account.Params(), param) {
			return true
		}
	}
	return slices.ContainsFunc(c.Effects, func(e Effect) bool { return e.keyedBy(param) })
}

// FitsCatalog refuses an effect on a table or column that the database does not have.
func (c *Contract) FitsCatalog(catalog *source.Catalog) error {
	for i := range c.Effects {
		if err := c.Effects[i].fitsCatalog(catalog); err != nil {
			return err
		}
	}
	return nil
}

// Suits refuses, ahead of any write, a contract that cannot judge writes to a store.
func (c *Contract) Suits(ctx context.Context, reader source.Reader, s source.Snapshot) error {
	params := Params{Values: source.Row{}, Lists: map[string][]source.Row{}}
	for _, name := range c.Params() {
		params.Values[name] = source.Value{Kind: source.Text}
		params.Lists[name] = nil
	}
	if err := c.Admits(reader, params); err != nil {
		return err
	}
	catalog, err := s.Catalog(ctx)
	if err != nil {
		return err
	}
	return cmp.Or(c.FitsCatalog(catalog), c.CheckAgreed(catalog))
}

// Describe says what the contract checks, what it lets by and what it does not cover.
func (c *Contract) Describe() Description { return c.DescribeIn(nil) }

// DescribeIn is Describe for one database, whose catalog shows the columns that the contract does not mention.
func (c *Contract) DescribeIn(catalog *source.Catalog) Description {
	d := Description{Questions: asked(openQuestions(c))}
	for _, o := range c.Omissions(catalog) {
		d.NotCovered = append(d.NotCovered, o.Sentence())
	}
	d.addEffects(c.Effects)
	d.addCodes(c)
	d.addFrame(&c.Frame)
	d.addWaits(c)
	if unchecked := c.Untraced(); len(unchecked) > 0 {
		d.notCovered("Nothing checks where this is stored: %s.", words.List(unchecked))
	}
	return d
}

// Omissions says what the contract's proof leaves out, and who allowed that. With a catalog, which may be nil,
// it does not count a key that the database makes.
func (c *Contract) Omissions(catalog *source.Catalog) []Omission { return omissions(c, catalog) }

// CheckAgreed gives an [*UnagreedError] when the contract leaves something out that no person has agreed to.
func (c *Contract) CheckAgreed(catalog *source.Catalog) error {
	unagreed := slices.DeleteFunc(c.Omissions(catalog), func(o Omission) bool { return o.By != ByNobody })
	if len(unagreed) == 0 {
		return nil
	}
	return &UnagreedError{Path: c.Path, Omissions: unagreed}
}

// Marshal writes the contract as a person would, with a line for each column and each allowance.
func (c *Contract) Marshal() []byte {
	lines := strictyaml.Pairs(*c)
	unfold(lines, "effects", effectLines(c.Effects))
	unfold(lines, "frame", frameLines(&c.Frame))
	unfold(lines, "codes", items(c.Codes))
	unfold(lines, "agreed", items(c.Agreed))
	unfold(lines, "questions", questionLines(c.Questions))
	return []byte(strings.Join(lines, "\n") + "\n")
}
