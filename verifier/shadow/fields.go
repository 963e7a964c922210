package shadow

import (
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/reprise/reprise/verifier/internal/document"
	"github.com/reprise/reprise/verifier/source"
)

// maxBody bounds the copy that is kept of a body, before and after decompression. A larger one still
// goes upstream whole.
const maxBody = 16 << 20

var (
	errLarge   = errors.New("its body is larger than 16 MB")
	errDamaged = errors.New("its compressed body is damaged")
)

// capture keeps a copy of a body as it goes by.
type capture struct {
	mu           sync.Mutex
	data         []byte
	large, whole bool
}

func (c *capture) Write(p []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.large = c.large || len(c.data)+len(p) > maxBody
	if c.large {
		c.data = nil
	} else {
		c.data = append(c.data, p...)
	}
	return len(p), nil
}

func (c *capture) complete() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.whole = true
}

// decoded gives the body with its Content-Encoding undone.
func (c *capture) decoded(encoding string) (data []byte, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	var r io.Reader
	encoding = strings.ToLower(encoding)
	switch {
	case c.large:
		return nil, errLarge
	case !c.whole:
		return nil, errors.New("its body was not sent to the end")
	case encoding == "" || encoding == "identity":
		return c.data, nil
	case encoding == "gzip" || encoding == "x-gzip":
		r, err = gzip.NewReader(bytes.NewReader(c.data))
	case encoding == "deflate":
		r, err = zlib.NewReader(bytes.NewReader(c.data))
	default:
		return nil, errors.New("its body is compressed with neither gzip nor deflate")
	}
	if err != nil {
		return nil, errDamaged
	}
	if data, err = io.ReadAll(io.LimitReader(r, maxBody+1)); err != nil {
		return nil, errDamaged
	}
	if len(data) > maxBody {
		return nil, errLarge
	}
	return data, nil
}

// fields are the values in a request. No error of theirs quotes one.
type fields struct {
	request *http.Request
	path    url.Values
	json    func() (source.Row, error)
	form    func() (url.Values, error)
	body    func() ([]byte, error)
}

func newFields(request *http.Request, body *capture) *fields {
	f := &fields{request: request}
	f.body = sync.OnceValues(func() ([]byte, error) { return body.decoded(request.Header.Get("Content-Encoding")) })
	f.json = sync.OnceValues(f.parseJSON)
	f.form = sync.OnceValues(f.parseForm)
	return f
}

// parseJSON gives each value by its path, which starts with json. The body may be an array.
func (f *fields) parseJSON() (source.Row, error) {
	data, err := f.body()
	if err != nil {
		return nil, err
	}
	data = bytes.TrimPrefix(data, []byte("\uFEFF"))
	row, err := document.Flatten(slices.Concat([]byte(`{"json":`), data, []byte("}")))
	if err != nil || !json.Valid(data) {
		return nil, errors.New("its body is not JSON in UTF-8, nested at most 63 deep and with at most 250,000 values")
	}
	return row, nil
}

func (f *fields) parseForm() (url.Values, error) {
	data, err := f.body()
	if err != nil {
		return nil, err
	}
	r := &http.Request{
		Method: http.MethodPost,
		URL:    &url.URL{},
		Header: f.request.Header,
		Body:   http.MaxBytesReader(nil, io.NopCloser(bytes.NewReader(data)), maxBody),
	}
	if r.ParseForm() == nil {
		if err := r.ParseMultipartForm(2 * maxBody); err == nil || errors.Is(err, http.ErrNotMultipart) {
			return r.PostForm, nil
		}
	}
	return nil, errors.New("its body is not a well-formed form")
}

func (f *fields) get(field string) (value source.Value, found bool, err error) {
	var values url.Values
	place, name, _ := strings.Cut(field, ".")
	switch place {
	case "json":
		row, err := f.json()
		value, found = row[field]
		return value, found, err
	case "path":
		values = f.path
	case "query":
		values = f.request.URL.Query()
	default:
		values, err = f.form()
	}
	texts := slices.Compact(slices.Clone(values[name]))
	if len(texts) > 1 {
		err = fmt.Errorf("%s is given twice, with different values", field)
	}
	if err != nil || len(texts) == 0 {
		return value, false, err
	}
	return source.Value{Kind: source.Text, Text: texts[0]}, true, nil
}

// require is get for a field that must be there, unless it has a fallback.
func (f *fields) require(field string, fallback *source.Value) (source.Value, error) {
	value, found, err := f.get(field)
	switch {
	case found || err != nil:
		return value, err
	case fallback == nil:
		return value, fmt.Errorf("the request has no %s", field)
	}
	return *fallback, nil
}

// length counts the elements of a JSON array.
func (f *fields) length(field string) (int, error) {
	row, err := f.json()
	n := len(elements(row, field))
	if err == nil && n == 0 && row[field].Text != "[]" {
		err = fmt.Errorf("the request has no array at %s", field)
	}
	return n, err
}

// under gives the values below a path, by the rest of their paths.
func under(row source.Row, path string) source.Row {
	part := source.Row{}
	for column, v := range row {
		if rest, ok := strings.CutPrefix(column, path+"."); ok {
			part[rest] = v
		}
	}
	return part
}

// elements splits the array at a path. An element that is a scalar is under the empty path.
func elements(row source.Row, path string) []source.Row {
	byIndex := map[string]source.Row{}
	for column, v := range under(row, path) {
		index, rest, _ := strings.Cut(column, ".")
		if byIndex[index] == nil {
			byIndex[index] = source.Row{}
		}
		byIndex[index][rest] = v
	}
	var list []source.Row
	for byIndex[strconv.Itoa(len(list))] != nil {
		list = append(list, byIndex[strconv.Itoa(len(list))])
	}
	return list
}
