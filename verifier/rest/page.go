package rest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/reprise/reprise/verifier/internal/document"
	"github.com/reprise/reprise/verifier/internal/web"
	"github.com/reprise/reprise/verifier/source"
)

// Where APIs put a page's records, and the link to the next.
var (
	listNames = strings.Fields("data items results records value entries content")
	linkPaths = strings.Fields(`next next_page next_page_url next_url nextLink nextRecordsUrl links.next
		links.next.href _links.next.href paging.next pagination.next @odata\.nextLink`)

	nextRelation = regexp.MustCompile(`<([^>]*)>[^<]*;\s*rel=(?:next\b|"(?:[^"]* )?next(?: [^"]*)?")`)
)

type page struct {
	rows []source.Row
	next string
	paging
}

func parsePage(fetched *web.Page) (p page, err error) {
	records, envelope, err := unwrap(fetched.Body)
	if err != nil {
		return p, err
	}
	if p.rows, err = document.AppendRecords(nil, records); err != nil {
		return p, err
	}
	p.paging = readPaging(envelope, fetched.Header)
	if link := nextRelation.FindStringSubmatch(strings.Join(fetched.Header.Values("Link"), ",")); link != nil {
		p.next = link[1]
	}
	for _, path := range linkPaths {
		if link := envelope[path].Text; strings.ContainsAny(link, "/?") {
			p.next = cmp.Or(p.next, link)
		}
	}
	return p, nil
}

// unwrap splits a body into its records and whatever surrounds them.
func unwrap(body []byte) (records json.RawMessage, envelope source.Row, err error) {
	if bytes.HasPrefix(bytes.TrimSpace(body), []byte("[")) && json.Valid(body) {
		return body, nil, nil
	}
	var members map[string]json.RawMessage
	if json.Unmarshal(body, &members) != nil || members == nil {
		return nil, nil, errors.New("the answer is not a JSON list or object")
	}
	if members[key] != nil { // the path names one record
		return body, nil, nil
	}
	var lists []string
	for name, member := range members {
		if member[0] == '[' {
			lists = append(lists, name)
		}
	}
	if len(lists) > 1 {
		lists = slices.DeleteFunc(lists, func(name string) bool { return !slices.Contains(listNames, name) })
	}
	if len(lists) != 1 {
		return nil, nil, errors.New("the answer does not hold exactly one list of records")
	}
	records = members[lists[0]]
	delete(members, lists[0])
	rest, err := json.Marshal(members)
	if err != nil {
		return nil, nil, err
	}
	envelope, err = document.Flatten(rest)
	return records, envelope, err
}
