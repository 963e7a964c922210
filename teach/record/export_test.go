package record

const (
	ValueLag     = valueLag
	BusyScreens  = busyScreens
	MaxRecording = maxRecording
)

var ErrFieldUnseen = errFieldUnseen
