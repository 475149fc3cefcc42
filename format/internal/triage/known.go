package triage

import (
	"unicode/utf8"

	"btfilt/resolve"
)

// Known is the signatures of the crashes in baselines.
type Known struct {
	signer     *Signer
	signatures map[string]bool
}

// NewKnown returns an empty set. The signer must sign as that of the logs does.
func NewKnown(signer *Signer) *Known { return &Known{signer, map[string]bool{}} }

// Add takes a stored crash, and signs it afresh: in no test, and in each of its tests.
func (k *Known) Add(stored string, t *resolve.Trace, tests []string) {
	const maxCallsSigned = 1 << 20
	k.signatures[stored] = true
	k.signatures[k.signer.sign(t, "").signature] = true
	calls := 1
	for i := range t.Frames {
		calls += max(1, len(t.Frames[i].Known()))
	}
	for _, test := range tests[:min(len(tests), maxCallsSigned/calls)] {
		k.signatures[k.signer.sign(t, test).signature] = true
	}
}

func (k *Known) has(signature string) bool {
	if !utf8.ValidString(signature) {
		signature = string([]rune(signature)) // as JSON has stored it
	}
	return k.signatures[signature]
}
