package rest

import (
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/reprise/reprise/verifier/source"
)

// What APIs call the members that speak of paging, in lower case and without punctuation.
var (
	things    = `(items?|records?|results?|rows?|elements?|entries|entry|hits|objects|found|size)`
	totalName = regexp.MustCompile(`^(total` + things + `?(count)?|` + things + `?(count|total)|(num|numberof|nb)` +
		things + `|odatacount)$`)
	ofAllName = regexp.MustCompile(`total|found|odata`)
	pagesName = regexp.MustCompile(
		`^((total|num|numberof|nb)?pages(count|total)?|(total)?pagecount|(last|total|max)page)$`,
	)
	limitName = regexp.MustCompile(`^(limit|pagesize|maxresults|(items|hits)?perpage)$`)
	moreName  = regexp.MustCompile(`next|hasmore|^more|continuation|truncated`)
	// cursorName may also be where this page ends, although it is the last.
	cursorName = regexp.MustCompile(`cursor|offset$|^after$|pagetoken|paginationtoken|marker|bookmark|lastevaluated`)
	// placeName says where this page begins, so there are others unless something shows that this is the last.
	placeName = regexp.MustCompile(`^((current)?page(number|index)?|offset|start(at|index)?|skip)$`)
	doneName  = regexp.MustCompile(`^(is)?(last|lastpage|done|complete)$`)
	// relationName is that of a member such as "rel": "next", in a list of links.
	relationName = regexp.MustCompile(`^rel(ation)?$`)

	notInName    = regexp.MustCompile(`[^a-z]`)
	pagingHeader = regexp.MustCompile(`^X-(Wp-|Pagination-)?(Total|Page|Next)`)
	// contentRange is as in "items 0-24/3573".
	contentRange = regexp.MustCompile(`/(\d+)$`)
)

// paging is what a page says of the whole list, apart from any link to the next.
type paging struct {
	// total and pages are zero when they are not given, and limit is the most records that a page holds.
	total, pages, limit int
	// ofAll is set when the total's name rules out that it counts only this page, as a bare "count" may.
	ofAll bool
	// more and cursor name a member that says that another page follows, and one that may say so.
	more, cursor string
	// place names one that only says where this page begins.
	place string
	// last is set when a member says that none does.
	last bool
}

func readPaging(envelope source.Row, header http.Header) (p paging) {
	for _, path := range slices.Sorted(maps.Keys(envelope)) {
		p.note(path, envelope[path].Text)
	}
	for _, name := range slices.Sorted(maps.Keys(header)) {
		if prefix := pagingHeader.FindStringSubmatch(name); prefix != nil {
			p.note(strings.TrimPrefix(name, "X-"+prefix[1]), header.Get(name))
		}
	}
	if total := contentRange.FindStringSubmatch(header.Get("Content-Range")); total != nil {
		p.note("total", total[1])
	}
	return p
}

// note takes a member at any depth.
func (p *paging) note(path, value string) {
	lower := strings.ToLower(strings.ReplaceAll(path, `\.`, ""))
	whole := notInName.ReplaceAllString(lower, "")
	lower = strings.TrimSuffix(lower, ".value")
	name := notInName.ReplaceAllString(lower[strings.LastIndex(lower, ".")+1:], "")
	number, notNumber := strconv.Atoi(value)
	saysNo := slices.Contains([]string{"", "false", "0", "-1", "{}", "[]"}, value)
	switch {
	case doneName.MatchString(name) && value == "false", relationName.MatchString(name) && value == "next",
		moreName.MatchString(whole) && !saysNo:
		p.more = path
	case doneName.MatchString(name) && value == "true", moreName.MatchString(whole):
		p.last = true
	case totalName.MatchString(name):
		p.total = max(p.total, number)
		p.ofAll = p.ofAll || ofAllName.MatchString(name)
	case pagesName.MatchString(name):
		p.pages = max(p.pages, number)
	case limitName.MatchString(name):
		p.limit = number
	case (cursorName.MatchString(name) || strings.Contains(whole, "lastevaluated")) && !saysNo:
		p.cursor = path
	case placeName.MatchString(name) && notNumber == nil:
		p.place = path
	}
}

// checkLast fails unless a page with no link to a next one is the last. It is the nth, and holds some records.
func (p paging) checkLast(nth, records int) error {
	const noLink = "and it gives no link to that page"
	// An API that has linked its pages so far would link a further one.
	proven := p.last || p.pages > 0 || nth > 1 || p.ofAll && p.total > 0 && p.total != p.limit
	switch {
	case p.more != "":
		return fmt.Errorf("its %s says that there is another page, %s", p.more, noLink)
	case p.pages > nth:
		return fmt.Errorf("it says that it has %d pages, so there is a page %d, %s", p.pages, nth+1, noLink)
	case proven:
		return nil
	case p.cursor != "":
		return fmt.Errorf("its %s may stand for another page, %s", p.cursor, noLink)
	case p.limit > 0 && records >= p.limit:
		return fmt.Errorf("it is full at %d records, so there may be another page, %s", records, noLink)
	case p.place != "" && p.limit == 0 && records > 0:
		return fmt.Errorf("its %s shows that it comes in pages, but not whether there is another, %s", p.place, noLink)
	}
	return nil
}
