// Package judge explains the changes between two snapshots by a contract, or says why it cannot.
//
// It is a function of the contract, the write's values and the snapshots. It reads no clock, file or
// ledger, so the same inputs always give the same [Judgement]. One write is judged in this order:
//
//  1. accounts works out which account is ours.
//  2. effectCheck gives each effect, in the contract's order, the rows that it asks for. A resolver says
//     what those rows must hold.
//  3. Each effect then looks among the rows that are left for copies of its own.
//  4. frameCheck explains every other change, and then the sequences and the schema.
//  5. versionCheck counts who revised each record.
//
// [Together] judges writes that overlap, [Late] applies a frame again after the verdict, and a [Survey]
// reads one snapshot ahead of a write.
package judge
