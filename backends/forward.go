package backends

// Filmer is the old name of Screencaster.
type Filmer = Screencaster
