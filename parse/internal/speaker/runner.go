package speaker

import "bytes"

// StartTest makes a test's number a prefix, as ctest -V prints it, until the test ends.
func (t *Transcript) StartTest(test []byte) {
	if len(t.running) < MaxSpeakers {
		t.running[string(test)] = true
	}
}

// EndTest reports whether the test had been started.
func (t *Transcript) EndTest(test []byte) (started bool) {
	started = t.running[string(test)]
	delete(t.running, string(test))
	return started
}

// withoutTestNumber removes the prefix of a running test, and those inside it.
func (t *Transcript) withoutTestNumber(b Body) Body {
	width := len(b.Text) - len(bytes.TrimLeft(b.Text, "0123456789"))
	rest, isNumbered := bytes.CutPrefix(b.Text[width:], []byte(":"))
	if width == 0 || !isNumbered || len(rest) > 0 && rest[0] != ' ' {
		return b
	}
	test := Nested(b.Speaker, b.Text[:width])
	if !t.running[string(test)] {
		return b
	}
	rest = bytes.TrimPrefix(rest, []byte(" "))
	return withoutPrefixes(Body{Origin{Speaker: test}, rest, b.Start + len(b.Text) - len(rest)})
}
