package symlist

import (
	"fmt"
	"strconv"
)

type kind int

const (
	perfMap kind = iota
	startEnd
	nmOutput
	pprofRaw
)

// enoughEvidence is how many unambiguous lines settle a file's kind.
const enoughEvidence = 2000

// A tally counts the shapes of lines. No single line decides, since some fit
// two kinds and any may be damaged.
type tally struct {
	bad    int
	nm     int // lines that only nm prints
	ranges int // "HEX HEX name", and not nm
	// either counts lines like "7fe4cf21d000 b name", where b is a size or a
	// type, by the width of the address. nm pads all of its own to nmWidth.
	either  [len("0x") + maxHexDigits + 1]int
	nmWidth int
	// How often the second number looked like a size, and like an end.
	sizes, ends int
}

func detect(text string) (kind, error) {
	var t tally
	var total, badNumber int
	var badLine string
	for number, line := range lines(text) {
		if total == 0 && line == pprofHeader {
			return pprofRaw, nil
		}
		total++
		fits := t.count(line)
		if !fits && badLine == "" {
			badNumber, badLine = number, line
		}
		if t.bad+t.nm+t.ranges == enoughEvidence {
			break
		}
	}
	// Other text has the odd line that fits by chance.
	if 3*t.bad > 2*total {
		return 0, fmt.Errorf("not a perf map, start/end list, nm output or pprof symbol section: line %d is %s",
			badNumber, quoteShort(badLine))
	}
	nmLines := t.nm + t.either[t.nmWidth]
	switch {
	case t.nm > 0 && 2*nmLines >= total-t.bad:
		return nmOutput, nil
	case total > 0 && (t.sizes == 0 || t.ends > t.sizes):
		return startEnd, nil
	}
	return perfMap, nil
}

// count adds a line to the tally, and reports whether it fits any kind.
func (t *tally) count(line string) bool {
	first, second, _, isRange := parseRangeLine(line)
	_, isNM := parseNMLine(line)
	address, rest := cutField(line)
	next, _ := cutField(rest)
	// nm -S pads sizes as it does addresses. So does Java, but with 0x.
	nmSized := len(next) == len(address) && !hasHexPrefix(address)

	switch {
	case isNM && (!isRange || nmSized):
		t.nm++
		t.nmWidth = len(address)
		return true
	case isUndefined(line):
		t.nm++
		return true
	case !isRange:
		t.bad++
		return false
	case isNM && len(next) == 1:
		t.either[len(address)]++
	default:
		t.ranges++
	}
	if second < first {
		t.sizes++
	} else if second-first < first {
		t.ends++
	}
	return true
}

func quoteShort(line string) string {
	const limit = 60
	if len(line) > limit {
		return strconv.Quote(line[:limit]) + "..."
	}
	return strconv.Quote(line)
}
