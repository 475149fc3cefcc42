package speaker

import "bytes"

// StartTest makes a test's number a prefix, as ctest -V prints it, until the test ends.
func (t *Transcript) StartTest(test []byte) {
	if len(t.running) < MaxSpeakers {
		t.running[string(test)] = true
	}
}

// EndTest makes it none again.
func (t *Transcript) EndTest(test []byte) { delete(t.running, string(test)) }

// withoutTestNumber removes the prefix of a running test, and those inside it.
func (t *Transcript) withoutTestNumber(b Body) Body {
	label, rest := cutLabel(b.Text)
	if label == nil {
		return b
	}
	test := Nested(b.Speaker, label)
	if !t.running[string(test)] {
		return b
	}
	return withoutPrefixes(Body{Origin{Speaker: test}, rest, b.Start + len(b.Text) - len(rest)})
}

// StartRank makes the number before a crash's heading a prefix, as srun --label prints
// it. Elsewhere, "  7: " could as well number a frame. It reports whether it did.
func (t *Transcript) StartRank(heading *Body) bool {
	label, _ := cutLabel(heading.Text)
	if label == nil || len(t.running) == MaxSpeakers {
		return false
	}
	// If the line above has it too, the report may have begun there, and nothing interleaves.
	if above, _ := cutLabel(t.LineAbove(heading.Speaker)); bytes.Equal(above, label) {
		return false
	}
	t.StartTest(Nested(heading.Speaker, label))
	return true
}

// cutLabel returns a line's leading number, with the blanks that pad it, and what follows its colon.
func cutLabel(line []byte) (label, rest []byte) {
	digits := bytes.TrimLeft(line, " ")
	rest = bytes.TrimLeft(digits, "0123456789")
	label = line[:len(line)-len(rest)]
	if len(rest) == len(digits) || !bytes.HasPrefix(rest, []byte(": ")) && string(rest) != ":" {
		return nil, line
	}
	return label, rest[min(len(rest), len(": ")):]
}
