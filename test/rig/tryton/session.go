package tryton

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"

	"github.com/reprise/reprise/test/rig"
)

// Values are a record's fields, as Tryton's API takes them.
type Values map[string]any

// Session is one user's sign-in to the JSON-RPC API. Call is safe to use from several goroutines.
type Session struct {
	// UserID is what Tryton puts in create_uid and write_uid for this user.
	UserID int
	// URL takes JSON-RPC calls, and Authorization is the header that goes with them.
	URL, Authorization string

	server *Server
}

// Create makes one record of a model, such as "party.party", and gives its id.
func (s *Session) Create(model string, values Values) int {
	s.server.t.Helper()
	var ids [1]int
	rig.Check(s.server.t, s.Call(&ids, "model."+model+".create", []Values{values}, Values{}))
	return ids[0]
}

// Write changes one record.
func (s *Session) Write(model string, id int, values Values) {
	s.server.t.Helper()
	rig.Check(s.server.t, s.Call(nil, "model."+model+".write", []int{id}, values, Values{}))
}

// Delete removes one record.
func (s *Session) Delete(model string, id int) {
	s.server.t.Helper()
	rig.Check(s.server.t, s.Call(nil, "model."+model+".delete", []int{id}, Values{}))
}

// Call runs any method and decodes its answer into result, which may be nil. A model's methods take
// Tryton's context as their last parameter.
func (s *Session) Call(result any, method string, params ...any) error {
	body, err := json.Marshal(Values{"id": 1, "method": method, "params": params})
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(s.server.t.Context(), http.MethodPost, s.URL, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	if s.Authorization != "" {
		request.Header.Set("Authorization", s.Authorization)
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if body, err = io.ReadAll(response.Body); err != nil {
		return err
	}
	reply := struct {
		Result any
		Error  json.RawMessage
	}{Result: result}
	if json.Unmarshal(body, &reply) != nil || reply.Error != nil {
		return fmt.Errorf("%s: %s: %s", method, response.Status, body)
	}
	return nil
}
