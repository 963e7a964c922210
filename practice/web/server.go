package web

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"html/template"
	"net"
	"net/http"
	"net/netip"
	"strings"
	"sync"
	"time"

	"github.com/reprise/reprise/practice/ui"
)

//go:embed page.html face.js face.css
var files embed.FS

var pages = sync.OnceValue(func() *template.Template {
	return template.Must(
		template.New("").
			Funcs(template.FuncMap{"rows": sortedRows, "isCurrent": isCurrent}).
			ParseFS(files, "page.html"),
	)
})

// Serve shows the application at a loopback address until it quits. It calls ready with its URL.
func Serve(app ui.App, address string, ready func(url string)) error {
	at, err := netip.ParseAddrPort(address)
	if err != nil || !at.Addr().IsLoopback() {
		return fmt.Errorf(
			"the practice app is served on this machine only, at an address like 127.0.0.1:8765, and not at %q",
			address)
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return err
	}
	server := &http.Server{Handler: Handler(app), ReadHeaderTimeout: time.Minute}
	down := make(chan struct{})
	go func() {
		defer close(down)
		for range app.Updates() { // The page asks for updates by itself.
		}
		ctx, cancel := context.WithTimeout(context.Background(), time.Second)
		defer cancel()
		_ = server.Shutdown(ctx) // Serve returns either way.
	}()
	ready("http://" + listener.Addr().String() + "/")
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	<-down // The last answers are still going out.
	return nil
}

// maxForm is far above the size of the longest note.
const maxForm = 1 << 20

// Handler serves the application to pages of its own origin.
func Handler(app ui.App) http.Handler {
	var turn sync.Mutex
	draw := func(w http.ResponseWriter, name string) {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		w.Header().Set("Cache-Control", "no-store")
		_ = pages().ExecuteTemplate(w, name, screenOf(app.View())) // It fails only when the browser has gone.
	}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, _ *http.Request) { draw(w, "page") })
	mux.HandleFunc("GET /screen", func(w http.ResponseWriter, _ *http.Request) { draw(w, "screen") })
	mux.Handle("GET /face.js", http.FileServerFS(files))
	mux.Handle("GET /face.css", http.FileServerFS(files))
	mux.HandleFunc("POST /do/{action}", func(w http.ResponseWriter, r *http.Request) {
		r.Body = http.MaxBytesReader(w, r.Body, maxForm)
		if err := r.ParseForm(); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		turn.Lock()
		defer turn.Unlock()
		apply(app, r)
		draw(w, "screen")
	})
	return http.NewCrossOriginProtection().Handler(mux)
}

// apply sets each field that the form holds, and then makes its press.
func apply(app ui.App, r *http.Request) {
	view := app.View()
	for _, root := range []*ui.Widget{view.Root, view.Dialog} {
		for w := range root.Usable() {
			values, sent := r.PostForm[string(w.ID)]
			if !sent {
				continue
			}
			if value := strings.ReplaceAll(values[0], "\r\n", "\n"); value != w.Value {
				app.Set(w.ID, value)
			}
		}
	}
	if id := r.PostForm.Get("press"); id != "" {
		app.Press(ui.ID(id))
	}
}
