package windows

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/backends/windows/internal/uia"
	"github.com/reprise/reprise/backends/windows/internal/win32"
)

// highIntegrity is the level of a program that runs as administrator.
const highIntegrity = 0x3000

const (
	fixDesktop = "Run Reprise in a signed-in, unlocked session, and not as a service or over SSH."
	fixCapture = "Keep a remote session connected and its window restored."
	fixInput   = "Let Reprise through the security software that blocks injected input or hooks."
)

// Doctor tries each thing that the backend needs. It presses no key and no button.
func Doctor(ctx context.Context) []backends.Ability {
	var all []backends.Ability
	try := func(name, fix string, check func() (string, error)) {
		detail, err := check()
		all = append(all, backends.Tried(name, detail, err, fix))
	}
	screen, err := OpenScreen(ctx)
	try("desktop", fixDesktop, func() (string, error) {
		if err != nil {
			return "", err
		}
		return tryDesktop(screen)
	})
	if err != nil {
		return all
	}
	defer screen.Close()
	try("screen capture", fixCapture, func() (string, error) { return tryCapture(ctx, screen) })
	try("input and recording", fixInput, func() (string, error) { return tryInput(ctx) })
	try("element tree", "Record with --backend pixel, which needs no UI Automation.", tryTree)
	return all
}

func tryCapture(ctx context.Context, s *Screen) (string, error) {
	frame, err := s.Capture(ctx, win32.Screen())
	if err != nil {
		return "", err
	}
	for pixel := range slices.Chunk(frame.Image.Pix, 4) {
		if pixel[0]|pixel[1]|pixel[2] != 0 {
			return "GDI", nil
		}
	}
	return "", errors.New("the picture is all black")
}

func tryInput(ctx context.Context) (string, error) {
	r, unhook, err := listen(nil)
	if err != nil {
		return "", err
	}
	defer unhook()
	if r.stillHooked(ctx) != nil {
		return "", errors.New("a test event did not come back through the hooks")
	}
	if level, err := win32.Self().Integrity(); err != nil || level < highIntegrity {
		return "SendInput and hooks; programs that run as administrator are out of reach", err
	}
	return "SendInput and hooks, as administrator", nil
}

func tryTree() (string, error) {
	client, err := uia.Open()
	if err != nil {
		return "", err
	}
	client.Close()
	return "UI Automation", nil
}

func tryDesktop(s *Screen) (string, error) {
	if locked() {
		return "", errors.New("the session is locked or disconnected")
	}
	r := win32.Screen()
	return fmt.Sprintf("%s, %dx%d pixels from %d,%d", s.Display(), r.W, r.H, r.X, r.Y), nil
}
