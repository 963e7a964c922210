package verifier

import (
	"github.com/reprise/reprise/verifier/contract"
	"github.com/reprise/reprise/verifier/ledger"
	"github.com/reprise/reprise/verifier/source"
	"github.com/reprise/reprise/verifier/verdict"
)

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

const PostgreSQL = source.PostgreSQL
const MySQL = source.MySQL
const SQLite = source.SQLite
const REST = source.REST
const FHIR = source.FHIR
const Files = source.Files
const MaxChanges = source.MaxChanges

var ErrTooManyChanges = source.ErrTooManyChanges
var Pair = source.Pair
var Confidential = source.Confidential

type Effect = contract.Effect
type EffectKind = contract.EffectKind
type Match = contract.Match
type Expr = contract.Expr
type Frame = contract.Frame
type Guard = contract.Guard
type Profile = contract.Profile
type Allowance = contract.Allowance
type Attribution = contract.Attribution
type Author = contract.Author
type Versions = contract.Versions
type Transform = contract.Transform
type Description = contract.Description
type Coding = contract.Coding
type Excuse = contract.Amendment
type Keeper = contract.Store

const ContractVersion = contract.Version
const DefaultTimeout = contract.DefaultTimeout
const DefaultQuiet = contract.DefaultQuiet
const RecordWritten = contract.RecordWritten
const FieldEquals = contract.FieldEquals
const RecordRemoved = contract.RecordRemoved
const NewRecords = contract.NewRecords
const EnsureRecord = contract.EnsureRecord
const EmptyEither = contract.EmptyEither
const EmptyAsNull = contract.EmptyAsNull
const EmptyAsText = contract.EmptyAsText
const AppendOnly = contract.AppendOnly
const Columns = contract.Columns
const Counter = contract.Counter
const OwnRows = contract.OwnRows
const Skip = contract.Skip
const Trim = contract.Trim
const Upper = contract.Upper
const Lower = contract.Lower
const CRLF = contract.CRLF
const Digits = contract.Digits
const Cents = contract.Cents
const Negate = contract.Negate
const Base64 = contract.Base64
const FromDMY = contract.FromDMY
const FromMDY = contract.FromMDY
const ToDMY = contract.ToDMY
const ToMDY = contract.ToMDY
const Code = contract.Code
const Flag = contract.Flag

var ParseWith = contract.ParseWith
var Constant = contract.Constant
var Stored = contract.Stored

type Cause = verdict.Cause
type Reason = verdict.Reason
type Role = verdict.Role
type ChangedRow = verdict.ChangedRow
type ChangedCell = verdict.ChangedCell
type Receipt = verdict.Receipt
type Evidence = verdict.Evidence
type EffectEvidence = verdict.EffectEvidence
type FrameEvidence = verdict.FrameEvidence
type VersionEvidence = verdict.VersionEvidence

const NotSent = verdict.NotSent
const Missing = verdict.Missing
const NotRemoved = verdict.NotRemoved
const WrongValue = verdict.WrongValue
const WrongRecord = verdict.WrongRecord
const Duplicate = verdict.Duplicate
const Ambiguous = verdict.Ambiguous
const TargetColumn = verdict.TargetColumn
const OtherRow = verdict.OtherRow
const OtherTable = verdict.OtherTable
const SchemaChanged = verdict.SchemaChanged
const SequenceMoved = verdict.SequenceMoved
const CounterBack = verdict.CounterBack
const LostUpdate = verdict.LostUpdate
const NotWritten = verdict.NotWritten
const Unreadable = verdict.Unreadable
const Unsettled = verdict.Unsettled
const Interrupted = verdict.Interrupted
const VersionsUnknown = verdict.VersionsUnknown
const SharedBlame = verdict.SharedBlame
const BadState = verdict.BadState
const Unchecked = verdict.Unchecked
const UnprovenCode = verdict.UnprovenCode
const RoleEffect = verdict.RoleEffect
const RoleUnexplained = verdict.RoleUnexplained
const RoleBookkeeping = verdict.RoleBookkeeping
const RoleOtherParty = verdict.RoleOtherParty
const RoleDeclared = verdict.RoleDeclared
const RoleUnguarded = verdict.RoleUnguarded

type Entry = ledger.Entry
type Filter = ledger.Filter
type State = ledger.State
type Trace = ledger.Trace

const Open = ledger.Open
const Sending = ledger.Sending
const Done = ledger.Done
const Unwritten = ledger.Unwritten
const Held = ledger.Held
const Released = ledger.Released

var ErrConflict = ledger.ErrConflict
var HeldWrites = ledger.HeldWrites
var Release = ledger.Release
var Settle = ledger.Settle
var Accept = ledger.Accept
