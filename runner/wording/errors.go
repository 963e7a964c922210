package wording

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"unicode"

	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/internal/sharedpath"
	"github.com/reprise/reprise/repair"
	"github.com/reprise/reprise/repair/approval"
	"github.com/reprise/reprise/repair/policy"
	"github.com/reprise/reprise/replay"
	"github.com/reprise/reprise/replay/target"
	"github.com/reprise/reprise/verifier"
	"github.com/reprise/reprise/verifier/contract"
)

// Error gives an error's text, with advice on what to type where the command line has a remedy.
// The advice follows the text of its cause, wherever that is in the whole, and is not given twice.
func Error(err error) string {
	text := err.Error()
	for _, advise := range advisers {
		if plain, advice := advise(err); advice != "" && !strings.Contains(text, plain+advice) {
			text = strings.Replace(text, plain, plain+advice, 1)
		}
	}
	return text
}

const giveDatabase = "; give --db or set REPRISE_DB"

var advisers = []adviser{
	forValue(replay.ErrNoDatabase, giveDatabase),
	forValue(verifier.ErrNoDatabase, giveDatabase),
	forValue(repair.ErrNoVerifier, "; record the task with --db"),
	forValue(repair.ErrNotAQuestion,
		"; if it refuses the record, `reprise record BUNDLE --part rejection` teaches that"),
	forValue(approval.ErrNeedsBand, "; teach one in `reprise review`"),
	forValue(policy.ErrUntrusted, "; see `reprise repair policy trust --help`"),
	forValue(bundles.ErrNoFrame, "; `reprise edit BUNDLE --guard` gives it one"),
	forType(func(*contract.UnplacedError) string {
		return "; `reprise edit` on the bundle or the contract settles that"
	}),
	forType(unagreedAdvice),
	forType(heldAdvice),
	forType(func(*verifier.GoneError) string {
		return ". If it was lost, and nobody has edited or removed it, add --again to enter it anew"
	}),
	forType(func(*verifier.KeyError) string { return "; give another key, or add --again for a second write" }),
	forType(func(e *verifier.ThereError) string {
		const advice = ". If it is right, run %s. Otherwise remove it and release it with --db, or add --force"
		return fmt.Sprintf(advice, decision("settle", e.Entry.ID))
	}),
	forType(func(e *verifier.PendingError) string {
		return fmt.Sprintf(". Decide on attempt %s in `reprise review`, and then run this again", e.Entry.ID)
	}),
	forType(func(e *bundles.MissingValuesError) string {
		return fmt.Sprintf("; add --param %s=VALUE", e.Names[0])
	}),
	forType(func(e *bundles.ListFieldError) string {
		return fmt.Sprintf(`; give that as --param %s='[{%q: "..."}]', or use --rows`, e.List, e.Field)
	}),
	forType(func(*target.AmbiguousRowError) string { return " with --param" }),
}

// An adviser finds one kind of cause in an error. It gives the cause's own text and the advice that follows it.
// Both are empty when the error has no such cause.
type adviser func(err error) (plain, advice string)

// forValue advises on a sentinel error.
func forValue(sentinel error, advice string) adviser {
	return func(err error) (string, string) {
		if errors.Is(err, sentinel) {
			return sentinel.Error(), advice
		}
		return "", ""
	}
}

// forType advises on errors of a type.
func forType[E error](advice func(E) string) adviser {
	return func(err error) (string, string) {
		if cause, ok := errors.AsType[E](err); ok {
			return cause.Error(), advice(cause)
		}
		return "", ""
	}
}

func unagreedAdvice(e *contract.UnagreedError) string {
	if sharedpath.Is(e.Path) {
		return ". Write the bundle out with `reprise queue pull`, agree once with `reprise edit BUNDLE --agree` or " +
			"learn it again, and queue the list again with --replace"
	}
	const advice = ". Learn it again, with `reprise compile RECORDING -o BUNDLE --force` or `reprise verify learn`, " +
		"or agree once with `reprise edit %s --agree`"
	return fmt.Sprintf(advice, cmp.Or(e.Path, "BUNDLE"))
}

func heldAdvice(e *verifier.HeldError) string {
	if e.Running() {
		return ""
	}
	return " " + strings.TrimSuffix(Advice(e.Entry.ID, e.Entry.Result), ".")
}

// lacksOnlyCodes reports whether a write would be confirmed if a person accepted the codes that it stored.
func lacksOnlyCodes(r *verifier.Result) bool { return r.Amendment != nil && r.Receipt.LacksOnlyCodes() }

// Offer says how a person accepts a verdict's excuse, which must not be nil.
func Offer(r *verifier.Result) string {
	const offer = "%s, `reprise verify ledger accept %s --reason TEXT` will %s."
	return fmt.Sprintf(offer, r.Amendment.Condition(), r.Receipt.CorrelationID, r.Amendment) + WiderOffers(r)
}

// WiderOffers lists the wider forms of a verdict's excuse, each after a space.
func WiderOffers(r *verifier.Result) string {
	text := ""
	for i, wider := range r.Amendment.Wider {
		text += fmt.Sprintf(" With `--form %d` it will %s.", i+2, &wider)
	}
	return text
}

// Reversal tells of an earlier write that its recheck did not confirm.
func Reversal(late *verifier.Rechecked) string {
	text := fmt.Sprintf("An earlier write is now %s: %s %s", late.Verdict, late.Summary(), late.Aftermath())
	if late.Ledger == "" {
		return text
	}
	return text + " " + Advice(late.Receipt.CorrelationID, late.Result)
}

// NameTheStep is the advice for teaching a run that did not halt at a step.
const NameTheStep = "name the step to teach with --step"

// sentence writes an error as a sentence.
func sentence(err error) string {
	text := []rune(clause(err) + ".")
	text[0] = unicode.ToUpper(text[0])
	return string(text)
}

// clause writes an error as the end of a sentence, without the full stop.
func clause(err error) string { return strings.TrimSuffix(Error(err), ".") }
