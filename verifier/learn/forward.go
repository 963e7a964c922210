package learn

type Evidence = Capture
