package source

import (
	"regexp"
	"strings"
	"time"
)

var momentLayouts = []string{
	"2006-01-02 15:04:05Z07:00", "2006-01-02 15:04:05Z0700", "2006-01-02 15:04:05Z07", "2006-01-02 15:04:05 Z0700",
	"2006-01-02 15:04:05", "2006-01-02 15:04", "2006/01/02 15:04:05", "20060102150405", "20060102 150405",
}

var (
	// unixTime is a count of seconds from 2001 to 2065, or of their thousandths, millionths or billionths.
	unixTime    = regexp.MustCompile(`^[12]\d{9}(\d{3}|\d{6}|\d{9})?(\.\d+)?$`)
	compactDate = regexp.MustCompile(`^(19|20)\d{6}$`)
)

// longestMoment bounds the text that is tried as a time.
const longestMoment = 40

// Moment reads a date with a time of day, or a Unix time. One that names no zone is read as UTC.
func Moment(v Value) (time.Time, bool) {
	const shortest = len("1000000000")
	if len(v.Text) < shortest || len(v.Text) > longestMoment || v.Kind == Bytes || v.Text[0] < '1' || v.Text[0] > '2' {
		return time.Time{}, false
	}
	text := strings.Replace(v.Text, "T", " ", 1)
	if d := Decimal(v.Text); d != nil && v.Kind == Float {
		text = d.Text('f')
	}
	if unixTime.MatchString(text) {
		seconds, _ := Decimal(text[:shortest]).Int64()
		return time.Unix(seconds, 0).UTC(), true
	}
	for _, layout := range momentLayouts {
		if t, err := time.Parse(layout, text); err == nil {
			return t, true
		}
	}
	return time.Time{}, false
}

// Day reads a date, written 2027-01-31 or 20270131, or the date of a moment. It gives midnight in UTC.
func Day(v Value) (time.Time, bool) {
	text := v.Text
	layout := time.DateOnly
	if t, ok := Moment(v); ok {
		text = t.Format(layout)
	} else if compactDate.MatchString(text) {
		layout = "20060102"
	}
	day, err := time.Parse(layout, text)
	return day, err == nil
}

// ClockSlack is how far a server's clock may differ from this machine's.
const ClockSlack = 5 * time.Minute

// Every zone is a whole number of steps from UTC, and none is farther than farthestZone.
const (
	zoneStep     = 15 * time.Minute
	farthestZone = 14 * time.Hour
)

// Period is a stretch of time by this machine's clock.
type Period struct {
	From time.Time `json:"from"`
	To   time.Time `json:"to"`
}

// IsZero reports whether the period is not known.
func (p Period) IsZero() bool { return p.To.IsZero() }

// Holds reports whether a value is a moment of the period, written in UTC or in this machine's zone.
func (p Period) Holds(v Value) bool {
	t, ok := Moment(v)
	_, offset := p.To.Local().Zone()
	return ok && (p.covers(t) || p.covers(t.Add(-time.Duration(offset)*time.Second)))
}

// HoldsInSomeZone reports whether a value is a moment of the period by the clocks of any zone.
func (p Period) HoldsInSomeZone(v Value) bool {
	t, ok := Moment(v)
	for offset := -farthestZone; ok && offset <= farthestZone; offset += zoneStep {
		if p.covers(t.Add(offset)) {
			return true
		}
	}
	return false
}

func (p Period) covers(t time.Time) bool {
	return !t.Before(p.From.Add(-ClockSlack)) && !t.After(p.To.Add(ClockSlack))
}

// Days lists the dates on which the period begins and ends, here and in UTC, each as Day gives it.
func (p Period) Days() []time.Time {
	var days []time.Time
	for _, t := range []time.Time{p.To.Local(), p.From.Local(), p.To.UTC(), p.From.UTC()} {
		year, month, day := t.Date()
		days = append(days, time.Date(year, month, day, 0, 0, 0, 0, time.UTC))
	}
	return days
}
