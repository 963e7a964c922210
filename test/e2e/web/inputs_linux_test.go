package web

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/reprise/reprise/internal/desktop"
	"github.com/reprise/reprise/replay"
	"github.com/reprise/reprise/test/rig"
	"github.com/reprise/reprise/test/rig/chromium"
	"github.com/reprise/reprise/test/rig/user"
)

const ticketForm = `<title>Desk</title><h1>Ticket %s</h1><form method=post enctype=multipart/form-data>
	<label>Note <input name=note autofocus onfocus="document.title = 'Desk: ticket'"></label>
	<label>Receipt <input type=file name=receipt onchange="document.title = 'Desk: attached'"></label>
	<button>Save</button></form>`

func TestATypedAddressAndAnUploadAreSteps(t *testing.T) {
	t.Parallel()
	saved := make(chan string, 2)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/html")
		switch ticket, found := strings.CutPrefix(r.URL.Path, "/tickets/"); {
		case !found:
			fmt.Fprint(w, "<title>Desk: home</title><h1>Home</h1>")
		case r.Method == http.MethodGet:
			fmt.Fprintf(w, ticketForm, ticket)
		default:
			var receipt []byte
			if file, _, err := r.FormFile("receipt"); err == nil {
				receipt, _ = io.ReadAll(file)
			}
			saved <- ticket + " " + r.FormValue("note") + string(receipt)
			fmt.Fprint(w, "<title>Desk: saved</title><h1>Saved</h1>")
		}
	}))
	t.Cleanup(server.Close)
	u := user.New(t, rig.NewDesktop(t))
	u.Env = append(u.Env, "REPRISE_BROWSER="+chromium.Program(t), "REPRISE_HEADLESS=")
	openTicket := func(bundle string) *desktop.Process {
		flags := []string{"record", bundle, "--backend", "browser", "--url", server.URL, "--param", "ticket=12"}
		recorder := u.StartCommand(u.Command(flags...))
		u.AwaitLine(recorder, "Recording")
		u.AwaitWindow("Desk: home")
		u.Key("ctrl+l")
		u.Type(server.URL + "/tickets/12\n")
		u.AwaitWindow("Desk: ticket")
		return recorder
	}
	finish := func(recorder *desktop.Process, title string) int {
		u.AwaitWindow(title)
		rig.Check(t, recorder.Signal(syscall.SIGINT))
		return recorder.ExitCode()
	}

	recorder := openTicket("note")
	u.Type("Called back\n")
	if finish(recorder, "Desk: saved") != 0 {
		t.Fatal(recorder.Output())
	}
	u.Run("note", user.Params{"ticket": "7", "note": "Left a message"}).Want(replay.Unverified)
	if shown, run := <-saved, <-saved; shown != "12 Called back" || run != "7 Left a message" {
		t.Errorf("saved %q and %q with\n%s", shown, run, u.Read("note", "flow.yaml"))
	}

	u.Write("bill.txt", "12.00")
	recorder = openTicket("receipt")
	u.Key("Tab", "space")
	u.AwaitWindow("Open File")
	u.Type(filepath.Join(u.Dir, "bill.txt"))
	time.Sleep(time.Second) // The dialog's button is disabled until it has looked the name up.
	u.Key("alt+o")          // Enter would cancel.
	u.AwaitWindow("Desk: attached")
	u.Key("Tab", "Return")
	if finish(recorder, "Desk: saved") != 0 {
		t.Fatal(recorder.Output())
	}
	u.Write("März 1.txt", "7.50")
	u.Run("receipt", user.Params{"ticket": "7", "receipt": "gone.txt"}).Want(replay.Refused, "gone.txt")
	u.Run("receipt", user.Params{"ticket": "7", "receipt": "März 1.txt"}).Want(replay.Unverified)
	if shown, run := <-saved, <-saved; shown != "12 12.00" || run != "7 7.50" {
		t.Errorf("saved %q and %q with\n%s", shown, run, u.Read("receipt", "flow.yaml"))
	}
}
