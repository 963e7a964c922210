package browser_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/test/rig"
)

// Most rows of a long table are read from the document, and must say what those of a short one do.
func longTable(t *testing.T, address string) {
	cells := []string{
		"Ann",
		" \n Ann \n",
		"Ann\n  Lee",
		"Ann&nbsp;Lee",
		"",
		"<b>Ann</b> Lee",
		"<b>A</b>nn<!-- note -->",
		"<div>Ann</div><div>Lee</div>",
		`"Zoë" &amp; \ 山田`,
		"<a href=/x>Ann</a>",
		"<a href=/x><b>A</b>nn</a>",
		"<a>Ann</a>",
		"<button>Edit</button> <button disabled>Drop</button>",
		"Ann <button>Edit</button>",
		"<span hidden>Old</span>Ann",
		"<span aria-hidden=true>*</span>Ann",
		"<span style='visibility: hidden'>Old</span>Ann",
		"<span style='text-transform: uppercase'>Ann</span>",
		"<span class=starred>Ann</span>",
		"<img alt=Ann width=9 height=9 src=/none>",
		"<input value=Ann>",
		"<a href=/x aria-label=Open>Ann</a>",
		"Ann<br>Lee",
	}
	rows := "<tr hidden><td>Gone<td>Gone<tr aria-hidden=true><td>Mute<td>Mute<tr><td>" +
		strings.Join(cells, "<td>Last<tr><td>") + "<td>Last"
	read := func(more int) (*seat, []string) {
		page := `<style>.starred::before { content: "*" }</style><p>It is <span id=clock></span></p>` +
			`<script>setInterval(() => clock.innerText = Date.now(), 300)</script>
			<table><thead><tr><th>Name<th>Note<tbody>`
		for i := range more {
			page += fmt.Sprintf("<tr onclick='tell(this.cells[0].innerText)'><td>Patient %d<td>Plain", i)
		}
		s := visit(t, address, map[string]string{"/": page + rows + "</table>"})
		screen, table := s.Find("{role: table}")
		column, err := s.Column(s.ctx, screen.Nodes[table].Ref, 0)
		rig.Check(t, err)
		return s, column[more:]
	}
	_, want := read(0)
	s, got := read(600)
	if !slices.Equal(got, want) || len(want) != len(cells) {
		t.Errorf("far down a long table the cells read as\n%q, and in a short one as\n%q", got, want)
	}
	s.Do("click: {role: row, showing: Patient 512}")
	s.wantTold("Patient 512")
	err := s.Try("{click: {role: row, showing: Ann Lee, column: Name}, timeout: 1}")
	if err == nil || !strings.Contains(err.Error(), "elements fit") {
		t.Errorf("twins out of view give %v", err)
	}
}

// Each of these holds 21 of its 60 rows, and keeps room for the rest in its own way.
func uncountedTables(t *testing.T, address string) {
	const page = `<style>table { border-spacing: 0 } td, th { padding: 0; height: 20px; font-size: 12px }</style>
		<div id=view style="height: 400px; width: 300px; overflow: auto">%s</div><script>(view.onscroll = () => {
			const first = Math.min(Math.floor(view.scrollTop / 20), 39), all = [...Array(21).keys()].map((i) => first + i);
			const cell = (i) => "onclick='tell(this.innerText)'>PO-" + (i == 55 ? 3 : i);
			const lines = all.map((i) => "<tr><td " + cell(i)).join("");
			const spacer = (n) => "<tr><td style='height: " + n * 20 + "px'>";
			%s
		})()</script>`
	for _, parts := range [][]any{
		{
			`<div role=grid><div role=row><span role=columnheader>Order</span></div>
			<div id=rows role=rowgroup style="height: 1200px; position: relative"></div></div>`,
			`rows.innerHTML = all.reverse().map((i) => "<div role=row style='position: absolute; height: 20px; top: " +
				i * 20 + "px'><span role=gridcell " + cell(i) + "</span></div>").join("")`,
		},
		{`<table><thead><tr><th>Order<tbody id=rows></table>`, `rows.innerHTML = spacer(first) + lines + spacer(39 - first)`},
		{
			`<div style="height: 1220px"><table id=moved><thead><tr><th>Order<tbody id=rows></table></div>`,
			`rows.innerHTML = lines; moved.style.transform = "translateY(" + first * 20 + "px)"`,
		},
	} {
		s := visit(
			t,
			address,
			map[string]string{
				"/": "<!doctype html><style>* { overflow-anchor: none }</style>" + fmt.Sprintf(page, parts...),
			},
		)
		if err := s.Try(
			"click: {role: row, showing: PO-3}",
		); err == nil ||
			!strings.Contains(err.Error(), "elements fit") {
			t.Errorf("twins in %s give %v", parts[0], err)
		}
		s.Do("click: {role: row, showing: PO-48}")
		s.wantTold("PO-48")
	}
}

func tablesWithBlankRoom(t *testing.T, address string) {
	const page = `<!doctype html><style>table { border-spacing: 0 } td, th { padding: 0; height: 20px; font-size: 12px }</style>
		<div style="height: 400px; overflow: auto"><div style="height: %dpx"><table><thead><tr><th>Order<tbody id=rows></table>
		</div></div><script>for (let i = 0; i < %d; i++) rows.innerHTML +=
			"<tr><td onclick='tell(this.innerText)' style='height: " + %s + "px'>PO-" + i</script>`
	const step = "{click: {role: row, showing: PO-3}, timeout: 1}"
	short := visit(t, address, map[string]string{"/": fmt.Sprintf(page, 400, 5, "20")})
	short.Do(step)
	short.wantTold("PO-3")
	uneven := visit(t, address, map[string]string{"/": fmt.Sprintf(page, 3100, 18, "(20 + i % 2 * 15)")})
	if err := uneven.Try(step); err == nil || !strings.Contains(err.Error(), "only some of its rows") {
		t.Errorf("a row that may have a twin gives %v", err)
	}
}

func growingTable(t *testing.T, address string) {
	s := visit(
		t,
		address,
		map[string]string{"/": `<table><thead><tr><th>Order<tbody id=rows></table><p id=end>&nbsp;</p><script>
		const more = () => {
			for (let n = 0; n < 45 && rows.rows.length < 130; n++) {
				rows.insertAdjacentHTML("beforeend", "<tr><td onclick='tell(this.innerText)'>PO-" + rows.rows.length);
			}
		};
		more();
		new IntersectionObserver(([seen]) => seen.isIntersecting && fetch("/").then(more)).observe(end)</script>`},
	)
	s.Do("click: {role: row, showing: PO-125}")
	s.wantTold("PO-125")
}

func errorsInCells(t *testing.T, address string) {
	s := visit(t, address, map[string]string{"/": `<table><thead><tr><th>Item<th>Quantity<tbody>
		<tr><td class=danger>Overdue<td><p class=error>Too few.</p><input value=-4></table>`})
	screen, _ := s.Find("{role: table}")
	var marked []string
	for _, n := range screen.Nodes {
		if n.Is(backends.Invalid) {
			marked = append(marked, n.Name)
		}
	}
	if !slices.Equal(marked, []string{"Too few."}) {
		t.Errorf("the errors are %q", marked)
	}
}
