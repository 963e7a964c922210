package uia

import (
	"maps"
	"slices"

	"github.com/reprise/reprise/backends"
)

// remembered is how many elements are kept beyond those of the last snapshot. Each keeps a little of
// the application's memory alive.
const remembered = 10_000

// memory leads from a node's handle to its element, also once the element has left the screen.
type memory struct {
	entries map[backends.Ref]entry
	age     int
}

type entry struct {
	node   backends.Node
	remote *object
	age    int
	// top is a table's first row in view.
	top int
}

func (m *memory) keep(n backends.Node, remote *object) {
	if m.entries == nil {
		m.entries = map[backends.Ref]entry{}
	}
	remote.retain()
	m.forget(n.Ref)
	m.entries[n.Ref] = entry{node: n, remote: remote, age: m.age}
}

// keepAll takes in a snapshot, and makes room by forgetting what was seen longest ago.
func (m *memory) keepAll(nodes []backends.Node, elements map[backends.Ref]*Element) {
	m.age++
	for _, n := range nodes {
		m.keep(n, elements[n.Ref].remote)
	}
	for _, n := range slices.Backward(nodes) {
		if n.Role == backends.RoleRow {
			table := m.entries[nodes[n.Parent].Ref]
			table.top = n.Index
			m.entries[table.node.Ref] = table
		}
	}
	if len(m.entries) > len(nodes)+remembered {
		refs := slices.SortedFunc(
			maps.Keys(m.entries),
			func(a, b backends.Ref) int { return m.entries[b].age - m.entries[a].age },
		)
		for _, ref := range refs[len(nodes)+remembered/2:] {
			m.forget(ref)
		}
	}
}

func (m *memory) forget(ref backends.Ref) {
	if e, ok := m.entries[ref]; ok {
		e.remote.release()
		delete(m.entries, ref)
	}
}

func (m *memory) clear() {
	for ref := range m.entries {
		m.forget(ref)
	}
}
