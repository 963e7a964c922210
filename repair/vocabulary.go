package repair

import (
	"slices"
	"strings"

	"github.com/reprise/reprise/replay/target"
)

// The words here are English. In other languages a relabelled control is still found by its id, its
// spelling or its place, and a button whose words are unknown is never taken for a plain dismissal.

// list spells phrases as phrase gives them, in which "ß" is "ss".
func list(text string) []string { return strings.Split(strings.ReplaceAll(text, "ß", "ss"), "|") }

var (
	// putOff are the plain dismissals that leave the application's work alone, best first.
	putOff = list("later|remind me later|maybe later|ask me later|not now|not today|remind me tomorrow|no thanks|no thank you|skip|skip tour|skip for now|dismiss|close|hide|ignore|" +
		"später|schließen|plus tard|fermer|más tarde|cerrar|позже|закрыть")
	// backOut are plain dismissals too, but they may undo what the flow has just asked for.
	backOut = list("cancel|abbrechen|annuler|cancelar|отмена")
	// acknowledge go on without agreeing to anything in particular.
	acknowledge = list("ok|okay|got it|understood|i understand|noted|acknowledge|continue|next|proceed|done|finish|weiter|suivant|continuer|continuar")
	agree       = list("yes|confirm|ja|oui|sí|да")
	disagree    = list("no|back|go back|nein|non|нет")

	// harmful words name something that cannot be taken back, or that leaves the building.
	harmful = strings.Fields(`delete remove erase purge wipe destroy discard drop clear reset overwrite replace merge void revoke archive
		deactivate disable terminate discharge send email mail fax transmit share publish upload forward notify print pay charge bill refund
		transfer order buy purchase approve reject sign quit exit logout restart reboot shutdown install uninstall upgrade unsubscribe
		löschen senden entfernen supprimer envoyer eliminar borrar enviar удалить отправить`)

	// qualifiers turn a control into another one, however alike the rest reads.
	qualifiers = strings.Fields(`draft template copy duplicate clone all as and no not dont without undo previous last old past other second
		history list log report export import preview search find cancel close open edit view show repeat test internal private external due end`)

	// menuButtons are what a button that opens a menu is called, where the platform does not say that it does.
	menuButtons = list("more|actions|more actions|options|more options|menu")

	fillers = strings.Fields("a an the this my your of for to in on is now new please changes entry record form details item")

	// synonyms are words that screens use for the same thing.
	synonyms = [][]string{
		strings.Fields("new add create start begin make register enter log record book"),
		strings.Fields("save submit store commit apply confirm done finish complete ok update file post record keep"),
		strings.Fields("edit modify change amend"),
		strings.Fields("search find filter lookup"),
		strings.Fields("next continue proceed"),
		strings.Fields("login signin connect logon"),
		strings.Fields("note comment remark memo observation description narrative"),
		strings.Fields("reason purpose cause subject complaint topic"),
		strings.Fields("type kind category class sort"),
		strings.Fields("date day when"),
		strings.Fields("amount total sum value"),
		strings.Fields("quantity qty count unit"),
		strings.Fields("number no num nr id code reference ref identifier"),
		strings.Fields("customer client party partner contact account"),
		strings.Fields("supplier vendor creditor"),
		strings.Fields("visit appointment encounter consultation attendance"),
		strings.Fields("phone telephone tel"),
		strings.Fields("zip postcode postal"),
		strings.Fields("city town locality"),
		strings.Fields("street address road"),
		strings.Fields("user username login"),
		strings.Fields("needed required need require necessary"),
	}
)

func phrase(label string) string { return strings.Join(target.Words(label), " ") }

func has(label string, vocabulary []string) bool {
	return slices.ContainsFunc(target.Words(label), func(w string) bool { return slices.Contains(vocabulary, w) })
}

// Harmful reports whether a label reads as deleting, sending, paying or the like.
func Harmful(label string) bool {
	return has(label, harmful) && !strings.HasPrefix(phrase(label), "sign in")
}

// dismissalRank orders the plain dismissals, lowest first. It is -1 for any other label.
func dismissalRank(label string) int {
	if i := slices.Index(slices.Concat(putOff, backOut), phrase(label)); i >= 0 {
		return i
	}
	if words := target.Words(label); len(words) <= 4 && slices.Contains(words, "later") && !Harmful(label) && !target.ReadsAsSave(label) {
		return 0
	}
	return -1
}

// stem drops a plural's ending.
func stem(word string) string {
	if base, ok := strings.CutSuffix(word, "ies"); ok && len(base) > 2 {
		return base + "y"
	}
	if len(word) > 3 && !strings.HasSuffix(word, "ss") {
		return strings.TrimSuffix(word, "s")
	}
	return word
}

func akin(a, b string) bool {
	a, b = stem(a), stem(b)
	return a == b || slices.ContainsFunc(synonyms, func(group []string) bool { return slices.Contains(group, a) && slices.Contains(group, b) })
}
