package invented

import (
	"fmt"
	"hash/fnv"
	"strings"
)

// style is a way to name tables and columns.
type style int

const (
	snake    style = iota // sales_orders.customer_id
	camel                 // salesOrder.customerID, whose key is salesOrderID
	prefixed              // app_salesorder.customer
	terse                 // SLS_ORDR.CSTMR_NO
	german                // auftrag.kunde_nr
	opaque                // t41.c7
	styles
)

var styleNames = []string{"snake", "camel", "prefixed", "terse", "german", "opaque"}

func (s style) String() string { return styleNames[s] }

var germanWords = map[string]string{
	"order": "auftrag", "customer": "kunde", "product": "artikel", "line": "posten", "kind": "art", "tag": "schlagwort",
	"company": "mandant", "currency": "waehrung", "name": "bezeichnung", "price": "preis", "quantity": "menge",
	"amount": "betrag", "net": "netto", "tax": "steuer", "gross": "brutto", "date": "datum", "due": "faellig",
	"balance": "saldo", "stock": "bestand", "title": "titel", "note": "bemerkung", "urgent": "eilig", "terms": "ziel",
	"first": "vorname", "last": "nachname", "position": "pos", "number": "nummer", "phone": "telefon", "town": "ort",
}

var withoutVowels = strings.NewReplacer("a", "", "e", "", "i", "", "o", "", "u", "")

// name spells some words, which are parted by spaces.
func (s style) name(words string) string {
	all := strings.Fields(words)
	for i, word := range all {
		switch {
		case s == camel && i > 0:
			all[i] = strings.ToUpper(word[:1]) + word[1:]
		case s == terse:
			last := len(word) - 1
			all[i] = strings.ToUpper(word[:1] + withoutVowels.Replace(word[1:last]) + word[last:])
		case s == german && germanWords[word] != "":
			all[i] = germanWords[word]
		}
	}
	switch s {
	case camel:
		return strings.Join(all, "")
	case opaque:
		hash := fnv.New32a()
		_, _ = hash.Write([]byte(words)) // A hash takes anything.
		return fmt.Sprint("f", hash.Sum32()%100_000)
	}
	return strings.Join(all, "_")
}

func (s style) table(words string) string {
	switch s {
	case snake:
		return strings.Replace(s.name(words)+"s", "ys", "ies", 1)
	case prefixed:
		return "app_" + strings.ReplaceAll(words, " ", "")
	}
	return s.name(words)
}

func (s style) key(table string) string {
	if s == camel || s == terse {
		return s.link(table)
	}
	return s.name("id")
}

func (s style) link(role string) string {
	switch s {
	case camel:
		return s.name(role) + "ID"
	case prefixed:
		return s.name(role)
	case terse:
		return s.name(role) + "_NO"
	case german:
		return s.name(role) + "_nr"
	}
	return s.name(role + " id")
}
