package verifier

import "context"

// Write is a write that is about to be made.
type Write struct {
	// Contract is nil for a flow with no record check. The ledger still keeps it from running twice.
	Contract *Contract
	Params   Params
	// Label names the write for people. With no contract it also stands for the effects in the
	// ledger's key, so it must then be the same from run to run.
	Label string
	// Run is the caller's own id, kept in the ledger.
	Run string
	// Key is the caller's key. Under one, a finished write is done for good, not for ten minutes.
	Key string
	// Again asks for a second write although the first is done. It never overrides a hold.
	Again bool
	// Made says that a person has made the write already, so there is nothing for it to wait on.
	Made bool
	// Declared lists the other writes that overlap this one and are judged separately. It is called
	// after each read of the store.
	Declared func(ctx context.Context) ([]Declared, error)
}

// Declared is somebody else's write, whose effects are no finding against ours.
type Declared struct {
	Contract *Contract
	Params   Params
}
