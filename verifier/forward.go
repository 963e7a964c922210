package verifier

import "github.com/reprise/reprise/verifier/source"

type Catalog = source.Catalog
type Table = source.Table
type Column = source.Column
type ForeignKey = source.ForeignKey
type Dialect = source.Dialect
type Snapshot = source.Snapshot
type Scope = source.Scope
type Diff = source.Diff
type Change = source.Change
type SchemaChange = source.SchemaChange
type Sequence = source.Sequence
type Sequences = source.Sequences
type Sequenced = source.Sequenced
type SequenceMove = source.SequenceMove
type Kind = source.Kind
type Value = source.Value
type Row = source.Row
type Reader = source.Reader

const PostgreSQL = source.PostgreSQL
const MySQL = source.MySQL
const SQLite = source.SQLite
const REST = source.REST
const FHIR = source.FHIR
const Files = source.Files
const MaxChanges = source.MaxChanges
const Null = source.Null
const Text = source.Text
const Number = source.Number
const Float = source.Float
const Bool = source.Bool
const Bytes = source.Bytes
const Date = source.Date
const Timestamp = source.Timestamp
const Other = source.Other

var ErrTooManyChanges = source.ErrTooManyChanges
var Pair = source.Pair
var Confidential = source.Confidential
