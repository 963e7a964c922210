package verifier

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"maps"
	"slices"
	"time"
)

// ContractVersion is the version of the contract format.
const ContractVersion = 1

// Defaults for a contract's waits.
const (
	DefaultTimeout        = 5 * time.Second
	DefaultQuiet          = 200 * time.Millisecond
	DefaultSettleAttempts = 5
)

// Contract says what one save must do to the system of record, and what else may change.
type Contract struct {
	Version int      `yaml:"version" json:"version" jsonschema:"The format's version: 1."`
	Effects []Effect `yaml:"effects" json:"effects" jsonschema:"What the write must do."`
	Frame   Frame    `yaml:"frame" json:"frame,omitzero" jsonschema:"What else may change."`

	Unmapped []string `yaml:"unmapped" json:"unmapped,omitempty" jsonschema:"Parameters traced to no column. The contract is a placeholder until each is used in an effect or moved to waived."`
	Waived   []string `yaml:"waived" json:"waived,omitempty" jsonschema:"Parameters that are knowingly left unchecked."`

	TimeoutS       float64 `yaml:"timeout_s" json:"timeout_s,omitempty" jsonschema:"How long to wait for the effects. The default is 5."`
	QuietMS        int     `yaml:"quiet_ms" json:"quiet_ms,omitempty" jsonschema:"How long to watch for a second write afterwards. The default is 200."`
	SettleAttempts int     `yaml:"settle_attempts" json:"settle_attempts,omitempty" jsonschema:"How often to read again, seeking two equal results. The default is 5."`
	RecheckAfterS  float64 `yaml:"recheck_after_s" json:"recheck_after_s,omitempty" jsonschema:"Makes a confirmation provisional until the frame is applied again this much later."`

	// Codes stand apart from the effects, so that adding one keeps the ledger's keys.
	Codes []Coding `yaml:"codes" json:"codes,omitempty" jsonschema:"The stored codes of further choices."`

	// Path is the file that the contract was loaded from, where an accepted excuse is written.
	Path string `yaml:"-" json:"-"`
}

// EffectKind is what an effect asks for.
type EffectKind string

// The kinds of effect.
const (
	RecordWritten EffectKind = "record_written" // Count new records match
	FieldEquals   EffectKind = "field_equals"   // exactly one record matches, and holds the values
	RecordRemoved EffectKind = "record_removed" // Count matching records are gone
	NewRecords    EffectKind = "new_records"    // exactly this set was added
	EnsureRecord  EffectKind = "ensure_record"  // one record with this identity exists, new or not
)

// Effect is one thing that a write must do.
type Effect struct {
	Kind  EffectKind `yaml:"kind" json:"kind"`
	Name  string     `yaml:"name" json:"name,omitempty" jsonschema:"What later effects call this one. The default is its table."`
	Table string     `yaml:"table" json:"table,omitempty"`
	Query string     `yaml:"query" json:"query,omitempty" jsonschema:"A SELECT whose rows stand in for a table's. Parameters are written %(name)s."`
	Count int        `yaml:"count" json:"count,omitempty" jsonschema:"How many records are written or removed. The default is 1."`
	Match Match      `yaml:"match" json:"match,omitempty" jsonschema:"The values that pick out the record."`

	Field  string `yaml:"field" json:"field,omitempty"`
	Value  Expr   `yaml:"value" json:"value,omitzero"`
	Fields Match  `yaml:"fields" json:"fields,omitempty" jsonschema:"Several fields and their values."`

	Each    string  `yaml:"each" json:"each,omitempty" jsonschema:"A list parameter. The records are expected once for each of its items."`
	Records []Match `yaml:"records" json:"records,omitempty" jsonschema:"The set that new_records expects."`

	UniqueBy     []string `yaml:"unique_by" json:"unique_by,omitempty" jsonschema:"Columns of match that are a business key. When such a record exists, nothing is entered."`
	Free         []string `yaml:"free" json:"free,omitempty" jsonschema:"Columns of the record that may take any value."`
	Optional     bool     `yaml:"optional" json:"optional,omitempty" jsonschema:"The record may be missing when all of its parameters are empty."`
	AbsentIsNull bool     `yaml:"absent_is_null" json:"absent_is_null,omitempty" jsonschema:"Lets a field that should be null be missing."`
}

func (e *Effect) name() string   { return cmp.Or(e.Name, e.Table) }
func (e *Effect) source() string { return cmp.Or(e.Table, e.Name, "the query's result") }
func (e *Effect) count() int     { return cmp.Or(e.Count, 1) }

// fields joins the two ways to write the values that an effect expects.
func (e *Effect) fields() Match {
	if e.Field == "" {
		return e.Fields
	}
	fields := Match{e.Field: e.Value}
	maps.Copy(fields, e.Fields)
	return fields
}

func (e *Effect) matches() []Match { return append([]Match{e.Match, e.fields()}, e.Records...) }

// Params lists the parameters that the contract needs, in order of name. A list is named once, and
// its items' fields are not.
func (c *Contract) Params() []string {
	var params []string
	for _, e := range c.Effects {
		params = append(params, queryParams(e.Query)...)
		matches := e.matches()
		if e.Each != "" {
			params = append(params, e.Each)
			matches = matches[:2]
		}
		for _, m := range matches {
			params = append(params, m.params()...)
		}
	}
	for _, account := range c.Frame.attribution().Ours {
		params = append(params, account.params()...)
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
	if shared := c.Frame.guard().Shared; shared != nil {
		return digest(struct {
			*Contract
			Profile *Profile
		}{c, shared})
	}
	return digest(c)
}

// effectsDigest leaves out whatever an excuse may edit, so that accepting one keeps the ledger's keys.
func (c *Contract) effectsDigest() string {
	effects := slices.Clone(c.Effects)
	for i := range effects {
		effects[i].Free = nil
	}
	return digest(effects)
}

func digest[T any](v T) string {
	sum := sha256.Sum256(canonical(v))
	return hex.EncodeToString(sum[:])
}

// canonical is the JSON of one of this package's plain types, which cannot fail to encode.
func canonical[T any](v T) []byte {
	data, err := json.Marshal(v)
	if err != nil {
		panic(err)
	}
	return data
}

// Timeout is how long a check waits for the effects.
func (c *Contract) Timeout() time.Duration { return cmp.Or(seconds(c.TimeoutS), DefaultTimeout) }

// Quiet is how long a check then watches for a second write.
func (c *Contract) Quiet() time.Duration {
	return cmp.Or(time.Duration(c.QuietMS)*time.Millisecond, DefaultQuiet)
}
func (c *Contract) settleAttempts() int { return cmp.Or(c.SettleAttempts, DefaultSettleAttempts) }

func seconds(s float64) time.Duration { return time.Duration(s * float64(time.Second)) }
