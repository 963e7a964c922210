package document

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"math/big"
	"strconv"
	"strings"

	pickle "github.com/kisielk/og-rek"

	"github.com/reprise/reprise/verifier/source"
)

// maxPacked is the size of the largest cell that is unpacked.
const maxPacked = 1 << 20

// pickleMark begins a Python pickle of protocol 2 or later.
const pickleMark = 0x80

// Unpack gives the values, by path, of a cell that holds a JSON object or list, or a Python pickle of one. It is
// nil for any other cell. Nothing in a pickle is run.
func Unpack(v source.Value) source.Row {
	data := []byte(v.Text)
	if len(data) > maxPacked || len(data) == 0 {
		return nil
	}
	if v.Kind == source.Bytes {
		data, _ = hex.DecodeString(v.Text)
	}
	if len(data) > 0 && data[0] == pickleMark {
		data = pickleAsJSON(data)
	}
	data = bytes.TrimSpace(data)
	if len(data) == 0 || data[0] != '{' && data[0] != '[' || !json.Valid(data) {
		return nil
	}
	wrapped, err := Flatten(fmt.Appendf(nil, `{"_":%s}`, data))
	if _, empty := wrapped["_"]; err != nil || empty {
		return nil
	}
	row := make(source.Row, len(wrapped))
	for path, value := range wrapped {
		row[strings.TrimPrefix(path, "_.")] = value
	}
	return row
}

func pickleAsJSON(data []byte) []byte {
	stream := bytes.NewReader(data)
	object, err := pickle.NewDecoder(stream).Decode()
	if err != nil || data[len(data)-1] != '.' {
		return nil
	}
	walk := pickleWalk{room: maxValues}
	plain := walk.plain(object, 0)
	if walk.room < 0 {
		return nil
	}
	text, _ := json.Marshal(plain) // On failure, the cell stays whole.
	return text
}

// pickleWalk bounds a pickle's size, since its parts may be shared or contain themselves.
type pickleWalk struct{ room int }

// plain turns a pickle's value into one that JSON can spell.
func (w *pickleWalk) plain(value any, depth int) any {
	w.room--
	if depth > maxDepth || w.room < 0 {
		w.room = -1
		return nil
	}
	switch v := value.(type) {
	case string, bool, int64, float64, *big.Int, pickle.Class:
		return v
	case pickle.Bytes:
		return hex.EncodeToString([]byte(v))
	case []byte:
		return hex.EncodeToString(v)
	case pickle.Tuple:
		return w.plain([]any(v), depth)
	case pickle.Call:
		return w.plain([]any{v.Callable.Name, v.Args}, depth)
	case []any:
		list := make([]any, len(v))
		for i, element := range v {
			list[i] = w.plain(element, depth+1)
		}
		return list
	case map[any]any:
		object := map[string]any{}
		for key, element := range v {
			object[keyText(key)] = w.plain(element, depth+1)
		}
		return object
	}
	return nil
}

func keyText(key any) string {
	switch k := key.(type) {
	case string:
		return k
	case int64:
		return strconv.FormatInt(k, 10)
	}
	return fmt.Sprintf("%T", key)
}
