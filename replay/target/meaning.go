package target

import (
	"slices"
	"strings"

	"github.com/reprise/reprise/backends"
)

// saveWords are how buttons say that they write, in the languages that are most common in office software.
var saveWords = strings.Fields(`save submit apply commit post store create update confirm register write finish
	speichern übernehmen buchen absenden enregistrer valider appliquer envoyer guardar grabar aplicar enviar
	salvar gravar salva registra conferma opslaan toepassen zapisz uložit spara gem lagre tallenna kaydet mentés
	сохранить записать провести зберегти αποθήκευση שמור حفظ 保存 儲存 登録 提交 저장`)

// ReadsAsSave reports whether a control's label says that it writes.
func ReadsAsSave(label string) bool {
	return slices.ContainsFunc(Words(label), func(word string) bool { return slices.Contains(saveWords, word) })
}

// SavingChord reports whether a chord is the usual shortcut for saving.
func SavingChord(c backends.Chord) bool {
	shortcut := c.Mods&(backends.Ctrl|backends.Meta|backends.Primary) != 0
	return shortcut && (c.Key == "s" || c.Key == backends.Enter)
}
