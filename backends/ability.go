package backends

// Ability is the result of trying one thing that a backend needs from its platform.
type Ability struct {
	Name string `json:"name"`
	OK   bool   `json:"ok"`
	// Optional is set when only some backends need it.
	Optional bool `json:"optional,omitempty"`
	// Detail says what was found.
	Detail string `json:"detail,omitempty"`
	// Fix says what to do when the ability is missing.
	Fix string `json:"fix,omitempty"`
}

// Tried gives the result of a try: what it found, or its error and the fix.
func Tried(name, found string, err error, fix string) Ability {
	if err != nil {
		return Ability{Name: name, Detail: err.Error(), Fix: fix}
	}
	return Ability{Name: name, OK: true, Detail: found}
}
