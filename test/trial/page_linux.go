package trial

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"net/http"
	"time"

	"github.com/chromedp/cdproto"
	"github.com/chromedp/chromedp/remote"
)

// Page is a person at a web application. They find things in the page's DOM, which they only read, and act with
// the real mouse and keyboard. An element is given by a CSS selector and its text; empty text stands for any.
type Page struct {
	person *Person
	// port is the browser's debugging port.
	port int
	// loaded tells the document that was last looked over from the next.
	loaded float64
}

// sighting is where an element shows.
type sighting struct {
	// X and Y are on the screen.
	X, Y int
	// Wheel is the mouse button that scrolls towards an element out of view, and else zero.
	Wheel int
	// Native is set for a select whose options the browser draws outside the page.
	Native bool
	Loaded float64
}

// locate gives the sighting of the first element that fits and is not covered, or null.
const locate = `((selector, text) => {
	if (document.readyState != 'complete') return null;
	const top = screenY + outerHeight - innerHeight, left = screenX + (outerWidth - innerWidth) / 2;
	for (const el of document.querySelectorAll(selector)) {
		const box = el.getClientRects()[0];
		if (!box || !box.width || text && el.textContent.trim() != text) continue;
		const x = box.left + Math.min(box.width / 2, 60), y = box.top + box.height / 2;
		const at = (x, y) => ({X: Math.round(left + x), Y: Math.round(top + y), Loaded: performance.timeOrigin});
		if (y < 0 || y > innerHeight - 10) return {...at(innerWidth - 40, innerHeight / 2), Wheel: y < 0 ? 4 : 5};
		if (!el.contains(document.elementFromPoint(x, y))) continue;
		return {...at(x, y), Native: el.tagName == 'SELECT' && getComputedStyle(el).appearance != 'base-select'};
	}
	return null;
})(%q, %q)`

// See waits until an element is in view and still, scrolling to it if need be.
func (p *Page) See(selector, text string) {
	p.person.session.T.Helper()
	p.find(selector, text)
}

// Click clicks an element.
func (p *Page) Click(selector, text string) {
	p.person.session.T.Helper()
	at := p.find(selector, text)
	p.person.click(image.Pt(at.X, at.Y))
}

// Fill clicks an empty field and types into it.
func (p *Page) Fill(selector, text string) {
	p.person.session.T.Helper()
	p.Click(selector, "")
	p.Type(selector, text)
}

// Type waits until a field has the focus, as after Tab, and types into it.
func (p *Page) Type(selector, text string) {
	p.person.session.T.Helper()
	p.See(selector+":focus", "")
	p.person.Type(text)
}

// Choose picks an option of a select.
func (p *Page) Choose(selector, option string) {
	p.person.session.T.Helper()
	at := p.find(selector, "")
	p.person.click(image.Pt(at.X, at.Y))
	if at.Native {
		p.person.Type(option)
		p.person.Press("Return")
		return
	}
	p.Click(selector+" option", option)
}

// SignIn fills in a name and the password, and presses Enter.
func (p *Page) SignIn(nameField, name string) {
	p.person.session.T.Helper()
	p.Fill(nameField, name)
	p.person.Press("Tab")
	p.Type("[type=password]", Password)
	p.person.Press("Return")
}

func (p *Page) find(selector, text string) sighting {
	p.person.session.T.Helper()
	var last sighting
	p.person.await(fmt.Sprintf("%s %q", selector, text), func() bool {
		now, err := p.look(fmt.Sprintf(locate, selector, text))
		switch {
		case err != nil || now == nil: // The browser is starting, or between two pages.
			return false
		case now.Loaded != p.loaded:
			p.loaded = now.Loaded
			p.person.Consider()
			return false
		case now.Wheel != 0:
			p.person.point(image.Pt(now.X, now.Y))
			p.person.session.Xdotool("click", fmt.Sprint(now.Wheel))
			time.Sleep(reaction)
			return false
		}
		still := *now == last
		last = *now
		return still
	})
	return last
}

// look evaluates an expression in the browser's tab, over a connection of its own.
func (p *Page) look(expression string) (*sighting, error) {
	ctx, cancel := context.WithTimeout(p.person.session.T.Context(), patience)
	defer cancel()
	socket, err := p.tab(ctx)
	if err != nil {
		return nil, err
	}
	conn, err := remote.DialContext(ctx, socket)
	if err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, func() { conn.Close() })
	params, err := json.Marshal(map[string]any{"expression": expression, "returnByValue": true})
	if err != nil {
		return nil, err
	}
	if err := conn.Write(ctx, &cdproto.Message{ID: 1, Method: "Runtime.evaluate", Params: params}); err != nil {
		return nil, err
	}
	var reply cdproto.Message
	for reply.ID == 0 {
		if err := conn.Read(ctx, &reply); err != nil {
			return nil, err
		}
	}
	var answer struct{ Result struct{ Value *sighting } }
	err = json.Unmarshal(reply.Result, &answer)
	return answer.Result.Value, err
}

// tab gives the debugging address of the tab that was used last.
func (p *Page) tab(ctx context.Context) (string, error) {
	request, err := http.NewRequestWithContext(
		ctx,
		http.MethodGet,
		fmt.Sprintf("http://127.0.0.1:%d/json", p.port),
		nil,
	)
	if err != nil {
		return "", err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	var targets []struct{ Type, WebSocketDebuggerURL string }
	if err := json.NewDecoder(response.Body).Decode(&targets); err != nil {
		return "", err
	}
	for _, target := range targets {
		if target.Type == "page" {
			return target.WebSocketDebuggerURL, nil
		}
	}
	return "", errors.New("the browser has no tab")
}
