package main

import (
	"fmt"
	"sync"

	"github.com/reprise/reprise/practice/ui"
)

// gallery is an application with the controls that the practice app lacks.
type gallery struct {
	mu     sync.Mutex
	root   *ui.Widget
	asking bool
}

func newGallery() *gallery {
	list := func(id ui.ID, style ui.Style, rows int, columns ...string) *ui.Widget {
		table := &ui.Table{}
		for _, title := range columns {
			table.Columns = append(table.Columns, ui.TableColumn{Title: title, Width: 160})
		}
		for i := range rows {
			row := ui.TableRow{Key: fmt.Sprint(i)}
			for _, title := range columns {
				row.Cells = append(row.Cells, fmt.Sprint(title, " ", i))
			}
			table.Rows = append(table.Rows, row)
		}
		// The last row is the double of one near the top.
		table.Rows[rows-1].Cells = table.Rows[2].Cells
		return ui.Box(ui.Tab, "", string(id), &ui.Widget{Kind: ui.List, ID: id, Style: style, Table: table, Grow: true})
	}
	root := ui.Box(
		ui.Column,
		"window",
		"",
		ui.Box(
			ui.MenuBar,
			"",
			"",
			ui.Box(ui.Menu, "", "&Tools",
				ui.Box(ui.Menu, "", "More", &ui.Widget{Kind: ui.Item, ID: "deep", Text: "Deep"})),
		),
		&ui.Widget{Kind: ui.Entry, ID: "name", Text: "Name", Focus: true},
		&ui.Widget{Kind: ui.Password, ID: "pin", Text: "PIN"},
		&ui.Widget{Kind: ui.Note, ID: "note", Text: "Note"},
		&ui.Widget{
			Kind:    ui.Choice,
			ID:      "size",
			Text:    "Size",
			Value:   "s",
			Options: []ui.Option{{Code: "s", Text: "Small"}, {Code: "l", Text: "Large"}},
		},
		ui.Box(ui.Row, "", "",
			&ui.Widget{Kind: ui.Button, ID: "go", Text: "Go", Shortcut: 'q'},
			&ui.Widget{Kind: ui.Button, ID: "greyed", Text: "Go", Disabled: true},
			&ui.Widget{Kind: ui.Button, ID: "ask", Text: "Ask"}),
		&ui.Widget{Kind: ui.Tabs, ID: "lists", Grow: true, Children: []*ui.Widget{
			list("short", "", 30, "Code", "Name"), list("long", longGrid, 10_000, "Code", "Name"),
			list("virtual grid", virtualGrid, 110, "Code", "Name"), list("virtual list", virtualList, 40, "Code"),
		}},
	)
	root.Number()
	return &gallery{root: root}
}

func (g *gallery) View() ui.View {
	g.mu.Lock()
	defer g.mu.Unlock()
	view := ui.View{Title: "Gallery", Root: g.root.Clone()}
	if g.asking {
		view.Dialog = ui.Box(ui.Dialog, "question", "Question", &ui.Widget{Kind: ui.Button, ID: "yes", Text: "Yes"})
	}
	return view
}

func (g *gallery) Press(id ui.ID) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.asking = id == "ask"
}

func (g *gallery) Set(id ui.ID, value string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.root.Find(id).Value = value
}

func (*gallery) Updates() <-chan struct{} { return nil }
