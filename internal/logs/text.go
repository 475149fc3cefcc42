package logs

import "bytes"

// sampleSize is how much of a file tells whether it is text.
const sampleSize = 64 << 10

// isText errs towards yes, since a log that is skipped hides its crashes. It asks
// for no encoding: in random data one byte in ten is a control character.
func isText(sample []byte) bool {
	const (
		fewHoles     = 8  // runs of NUL, which a log of any length may have
		bytesPerFlaw = 32 // at the least
		shortLine    = 12 // which binary data has by chance
	)
	var controls, holes, length, inCleanLines int
	for line := range bytes.Lines(sample) {
		flaws := controls + holes
		for i, b := range line {
			switch {
			case b == 0 && i > 0 && line[i-1] == 0:
				continue
			case b == 0:
				holes++
			case isControl(b):
				controls++
			}
			length++
		}
		if flaws == controls+holes && len(line) > shortLine && line[len(line)-1] == '\n' {
			inCleanLines += len(line)
		}
	}
	// The second is for a log that quotes raw data, as a fuzzer's does.
	return (controls+max(0, holes-fewHoles))*bytesPerFlaw <= length || inCleanLines*4 >= length
}

// isControl leaves out those that programs write to a terminal.
func isControl(b byte) bool {
	const shiftIn, escape = 0x0f, 0x1b
	return b < '\a' || b > shiftIn && b < ' ' && b != escape
}
