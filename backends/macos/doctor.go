//go:build darwin || linux

package macos

import (
	"context"
	"fmt"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/backends/macos/internal/apple"
)

// permission is a permission, what it is for, and its page in System Settings.
type permission struct {
	permission apple.Permission
	name, page string
}

var permissions = []permission{
	{apple.Accessibility, "read other applications", "Accessibility"},
	{apple.Posting, "send input", "Accessibility"},
	{apple.Listening, "listen to input", "Input Monitoring"},
	{apple.ScreenCapture, "capture the screen", "Screen Recording"},
}

// fix names the terminal, since a command's permissions are those of the application that started it.
func (p permission) fix() string {
	return fmt.Sprintf(
		"In System Settings > Privacy & Security > %s, turn on the terminal that runs reprise, then quit and reopen it.",
		p.page,
	)
}

// Doctor tries each thing that the backend needs, and prompts for nothing.
func Doctor(ctx context.Context, o Options) []backends.Ability {
	sys, err := o.load()
	abilities := []backends.Ability{backends.Tried("load the system's frameworks", "", err, "Use macOS 14 or later.")}
	if err != nil {
		return abilities
	}
	allowed := true
	for _, p := range permissions {
		ability := backends.Ability{Name: p.name, OK: sys.Allowed(p.permission)}
		if !ability.OK {
			ability.Detail = "the permission is not granted"
			ability.Fix = p.fix()
			allowed = false
		}
		abilities = append(abilities, ability)
	}
	keys := backends.Ability{Name: "see keys while recording", OK: !sys.SecureInput()}
	if !keys.OK {
		keys.Detail = "secure keyboard entry is on"
		keys.Fix = "Turn off Secure Keyboard Entry in your terminal's menu, and leave any password field."
	}
	abilities = append(abilities, keys)
	if allowed {
		const fix = "Run reprise on the Mac's own screen, unlocked."
		abilities = append(abilities, backends.Tried("take a picture of the desktop", "", tryScreen(ctx, o), fix))
	}
	return abilities
}

func tryScreen(ctx context.Context, o Options) error {
	s, err := OpenScreen(ctx, o)
	if err != nil {
		return err
	}
	defer s.Close()
	if _, err := s.Windows(ctx); err != nil {
		return err
	}
	_, err = s.Capture(ctx, backends.Rect{W: 16, H: 16})
	return err
}
