package record

const (
	ValueLag     = valueLag
	MaxRecording = maxRecording
)

var ErrFieldUnseen = errFieldUnseen
