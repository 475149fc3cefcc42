package symlist

// parseRangeLine reads "HEX HEX name". The second number is a size in a perf
// map, and an end in a start/end list.
func parseRangeLine(line string) (first, second Address, name string, ok bool) {
	field, rest := cutField(line)
	first, ok = parseHex(field)
	if !ok {
		return 0, 0, "", false
	}
	field, name = cutField(rest)
	second, ok = parseHex(field)
	return first, second, name, ok && name != ""
}

func parsePerfLine(line string) (symbol, bool) {
	start, size, name, ok := parseRangeLine(line)
	return symbol{start, start + size, name}, ok && start+size >= start
}

func (l *List) readPerfMap(text string) {
	l.reserve(expectedLines(text))
	for _, line := range lines(text) {
		if s, ok := parsePerfLine(line); ok {
			l.add(s)
		} else {
			l.skipped++
		}
	}
}

func (l *List) readStartEnd(text string) {
	l.reserve(expectedLines(text))
	for _, line := range lines(text) {
		if start, end, name, ok := parseRangeLine(line); ok && start <= end {
			l.symbols = append(l.symbols, symbol{start, end, name})
		} else {
			l.skipped++
		}
	}
	// An empty range has only its end, which yields to every other entry.
	for id, s := range l.symbols {
		if s.start == s.end {
			l.index.add(span{s.end, s.end + 1, id})
		}
	}
	for id, s := range l.symbols {
		l.index.add(span{s.start, s.end, id})
	}
}
