package rest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/reprise/reprise/verifier/internal/document"
	"github.com/reprise/reprise/verifier/internal/web"
	"github.com/reprise/reprise/verifier/source"
)

// Where APIs put a page's records, the link to the next and the size of the whole.
var (
	listNames = strings.Fields("data items results records value entries content")
	linkPaths = strings.Fields(`next next_page next_page_url next_url nextLink nextRecordsUrl links.next
		links.next.href _links.next.href paging.next pagination.next @odata\.nextLink`)
	totalPaths = strings.Fields(`total count total_count totalCount totalElements totalSize meta.total
		meta.total_count page.totalElements pagination.total @odata\.count`)

	nextRelation = regexp.MustCompile(`<([^>]*)>[^<]*;\s*rel=(?:next\b|"(?:[^"]* )?next(?: [^"]*)?")`)
	signOfMore   = regexp.MustCompile(`(?i)next|has_?more|continuation`)
)

type page struct {
	rows  []source.Row
	next  string
	total int // 0 when it is not given
}

func parsePage(fetched *web.Page) (p page, err error) {
	records, envelope, err := unwrap(fetched.Body)
	if err != nil {
		return p, err
	}
	if p.rows, err = document.AppendRecords(nil, records); err != nil {
		return p, err
	}
	p.total, _ = strconv.Atoi(fetched.Header.Get("X-Total-Count"))
	for _, path := range totalPaths {
		n, _ := strconv.Atoi(envelope[path].Text)
		p.total = max(p.total, n)
	}
	if link := nextRelation.FindStringSubmatch(strings.Join(fetched.Header.Values("Link"), ",")); link != nil {
		p.next = link[1]
	}
	for _, path := range linkPaths {
		if link := envelope[path].Text; strings.ContainsAny(link, "/?") {
			p.next = cmp.Or(p.next, link)
		}
	}
	for _, path := range slices.Sorted(maps.Keys(envelope)) {
		saysNo := slices.Contains([]string{"", "false", "0", "{}"}, envelope[path].Text)
		if p.next == "" && signOfMore.MatchString(path) && !saysNo {
			return p, fmt.Errorf("its %s says that there is another page, and it gives no link to that page", path)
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
