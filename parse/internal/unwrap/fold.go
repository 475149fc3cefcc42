package unwrap

import "bytes"

// unfold delivers the lines that were folded into l, if there are any.
func (r *Reader) unfold(l Line) bool {
	switch {
	case mayHaveSyslogEscape(l.Text) && hasSyslogEscape(l.Text):
		if bytes.Contains(l.Text, []byte("#012")) {
			l.Break = Syslog
		}
		r.split(l.decode('#', syslogEscape), r.deliver)
	case bytes.Contains(l.Text, []byte(`\n`)) && !hasWindowsPath(l.Text) && r.unfoldBackslashes(l):
	case hasHTMLBreak(l.Text):
		r.unfoldHTML(l)
	default:
		return false
	}
	return true
}

func hasSyslogEscape(text []byte) bool {
	return bytes.Contains(text, []byte("#011")) || bytes.Contains(text, []byte("#012")) || bytes.Contains(text, []byte("#015"))
}

// unfoldBackslashes delivers each folded string that looks like a report: source
// code and a debugger's frames quote strings with \n in them too.
func (r *Reader) unfoldBackslashes(l Line) (found bool) {
	l.Break = Backslash
	for bytes.Contains(l.Text, []byte(`\n`)) {
		from, to := foldedString(l.Text)
		if folded := l.slice(from, to).decode('\\', backslashEscape); r.isReport(folded) {
			if !found && from > 0 {
				before := l.slice(0, from)
				before.Kind = Aside
				r.deliver(before)
			}
			r.split(folded, r.deliver)
			found = true
		}
		l = l.slice(min(to+1, len(l.Text)), len(l.Text))
	}
	return found
}

func (r *Reader) isReport(folded Line) (isReport bool) {
	const manyLines = 5
	lines, anyKnown := 0, false
	r.split(folded, func(piece Line) {
		lines++
		if !isReport {
			known, frame := r.Classify(piece.decode(escapeByte, terminalSequence).Text)
			anyKnown = anyKnown || known
			isReport = frame || anyKnown && lines >= manyLines
		}
	})
	return isReport
}

// foldedString returns the extent of the quoted string that holds the first \n,
// as in logfmt's msg="...", or else of all the text.
func foldedString(text []byte) (from, to int) {
	quoted, folded := false, false
	for at := 0; at < len(text) && (quoted || !folded); at++ {
		switch {
		case text[at] == '\\':
			at++
			folded = folded || at < len(text) && text[at] == 'n'
		case text[at] != '"':
		case folded:
			return from, at
		default:
			quoted, from = !quoted, at+1
		}
	}
	return 0, len(text)
}
