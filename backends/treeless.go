package backends

import "context"

// Treeless is the part of a Backend that concerns nodes, for a screen that has none.
type Treeless struct{}

// Kind is Pixels.
func (Treeless) Kind() Kind { return Pixels }

// Read fails with ErrNoTree.
func (Treeless) Read(context.Context, Ref) (Node, error) { return Node{}, ErrNoTree }

// Focused fails with ErrNoTree.
func (Treeless) Focused(context.Context) (Node, error) { return Node{}, ErrNoTree }

// Column fails with ErrNoTree.
func (Treeless) Column(context.Context, Ref, int) ([]string, error) { return nil, ErrNoTree }

// Reveal fails with ErrNoTree.
func (Treeless) Reveal(context.Context, Ref, int) error { return ErrNoTree }
