package parallels

import "os/exec"

// shield has nothing to do, since there is no prlctl for Windows.
func shield(*exec.Cmd) {}
