package table

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
)

// member is a key of an object with its value. An object keeps its order, and any key that it has twice.
type member struct {
	key   string
	value json.RawMessage
}

// objectError says that something else stands where an object should.
type objectError struct {
	number int
	offset int64
	cause  error
}

func (e *objectError) Error() string {
	return fmt.Sprintf("item %d is not a JSON object: %v", e.number, e.cause)
}

// eachObject reads objects one after another, in a list or not, and numbers them from one.
func eachObject(text io.Reader, take func(number int, object []member) error) error {
	d := json.NewDecoder(text)
	number := 1
	notAnObject := func(err error) error {
		if errors.Is(err, io.EOF) {
			err = io.ErrUnexpectedEOF
		}
		return &objectError{number: number, offset: d.InputOffset(), cause: err}
	}
	for inList := false; ; {
		token, err := d.Token()
		switch {
		case errors.Is(err, io.EOF) && !inList:
			return nil
		case err != nil:
			return notAnObject(err)
		case token == json.Delim('[') && !inList, token == json.Delim(']'):
			inList = !inList
			continue
		case token != json.Delim('{'):
			return notAnObject(fmt.Errorf("it starts with %v", token))
		case number > MaxRows:
			return errRows
		}
		object, err := readMembers(d)
		if errors.Is(err, errKeys) {
			return err
		}
		if err != nil {
			return notAnObject(err)
		}
		if err := take(number, object); err != nil {
			return err
		}
		number++
	}
}

// readMembers reads the rest of an object whose opening brace has been read.
func readMembers(d *json.Decoder) ([]member, error) {
	var object []member
	for d.More() {
		key, err := d.Token()
		if err != nil {
			return nil, err
		}
		m := member{key: fmt.Sprint(key)}
		if err := d.Decode(&m.value); err != nil {
			return nil, err
		}
		object = append(object, m)
		if len(object) > MaxColumns {
			return nil, errKeys
		}
	}
	_, err := d.Token()
	return object, err
}

// findWrapped gives the place of the records in a file such as {"invoices": [...]}. For any other file that is
// all of it, and reading it finds any fault again.
func findWrapped(text *textFile, want Want) (start, length int64) {
	const whole = math.MaxInt64
	d := json.NewDecoder(text.open())
	if token, _ := d.Token(); token != json.Delim('{') {
		return 0, whole
	}
	lists := 0
	for d.More() {
		key, _ := d.Token()
		value, err := skipValue(d)
		if err != nil || !value.list && HasName(want.Columns, fmt.Sprint(key)) {
			return 0, whole
		}
		if value.ofObjects {
			lists++
			start = value.start
			length = d.InputOffset() - start
		}
	}
	_, unclosed := d.Token()
	_, end := d.Token()
	if lists != 1 || unclosed != nil || !errors.Is(end, io.EOF) {
		return 0, whole
	}
	return start, length
}

// skippedValue says what a value was.
type skippedValue struct {
	list, ofObjects bool
	// start is the offset of a list's bracket.
	start int64
}

// skipValue reads past a value, and holds no more than one of its parts at a time.
func skipValue(d *json.Decoder) (skippedValue, error) {
	token, err := d.Token()
	if _, compound := token.(json.Delim); !compound {
		return skippedValue{}, err
	}
	value := skippedValue{list: token == json.Delim('['), start: d.InputOffset() - 1}
	var part json.RawMessage
	for first := true; d.More(); first = false {
		if !value.list {
			_, _ = d.Token() // The key. A fault in it fails the value too.
		}
		if err := d.Decode(&part); err != nil {
			return value, err
		}
		if first {
			value.ofObjects = value.list && bytes.HasPrefix(part, []byte("{"))
		}
	}
	_, err = d.Token()
	return value, err
}
