package evals

import "os"

// kill ends a shell. Windows leaves what it is running.
func kill(shell *os.Process) { _ = shell.Kill() }
