package unwrap

import "bytes"

// This file tells where XML begins in a log, and whether a < in it is markup.

const byteOrderMark = "\ufeff"

func xmlHints() []string {
	return []string{
		"<?xml", "<!--", "<![CDATA[", " xmlns=", " xmlns:", "<testsuite", "</testsuite", "<testcase", "</testcase",
		"<system-", "</system-", "<failure", "</failure", "<error ", "</error>", "<skipped",
	}
}

// enterXML reports whether a document begins with a line, or a damaged one goes on in it.
func (r *Reader) enterXML(l Line) bool {
	d := &r.document
	first := bytes.IndexByte(l.Text, '<')
	if first < 0 {
		return false
	}
	if d.endOfInnermost(l.Text) >= 0 {
		d.place = inDamagedText
		return true
	}
	before := bytes.TrimPrefix(l.Text[:first], []byte(byteOrderMark))
	if !mayPrecedeXML(before) {
		return false
	}
	begins, oneLine := r.beginsXML(l.from(first))
	if !begins {
		return false
	}
	length, speaker := r.Prefix(before)
	if !isBlank(before[length:]) {
		return false
	}
	*d = document{place: inText, prefixed: length > 0, speaker: speaker, oneLine: oneLine}
	return true
}

// mayPrecedeXML goes by the last byte, which tells a prefix from the name of a template.
func mayPrecedeXML(text []byte) bool {
	return len(text) == 0 || bytes.IndexByte([]byte(blanks+":;"), text[len(text)-1]) >= 0
}

// beginsXML takes a line from its first <. It says too whether the only evidence
// is that the line ends the element that it starts.
func (r *Reader) beginsXML(l Line) (begins, oneLine bool) {
	if isDeclaration(l.Text) || hasPrefix(l.Text, "<!--") || hasPrefix(l.Text, cdataStart) {
		return true, false
	}
	t, length, p := r.startTag(l)
	rest := bytes.Trim(l.Text[length:], blanks)
	switch {
	case p == malformed:
		return false, false
	case t.name == "error" || t.name == "skipped" || t.name == "failure":
		// By itself, "<error>" is what a program prints for a value that it does not have.
		if t.hasAttributes || t.isEmpty || t.isEnd {
			return true, false
		}
	case isOfJUnit(t.name):
		return true, false
	}
	switch {
	case t.isEnd || isPlaceholder(t.name):
		return false, false
	case contains(l.Text[:length], " xmlns") || contains(rest, cdataStart) || contains(rest, "<!--"):
		return true, false
	case r.Source.Number == 1 && (t.hasAttributes || len(rest) == 0 || rest[0] == '<'):
		return true, false
	}
	return bytes.HasSuffix(rest, []byte("</"+t.name+">")), true
}

func isDeclaration(text []byte) bool { return hasPrefix(text, "<?xml ") }

// isPlaceholder knows what stands in angle brackets where a stack has no name.
func isPlaceholder(name string) bool {
	switch name {
	case "unknown", "Unknown", "UNKNOWN", "null", "none", "None", "module", "anonymous", "unavailable", "redacted", "snip",
		"TASK", "IRQ", "NMI", "EOI", "SOFTIRQ": // the kernel's stacks
		return true
	}
	return false
}

// isStray reports whether a well-formed start tag is more likely text, as in
// "in <unknown>" or "vector<int>" after a report that was cut short.
func (d *document) isStray(t *tag, after []byte) bool {
	const nearby = 4096
	if t.isEnd || t.isEmpty || t.hasAttributes || isOfJUnit(t.name) || t.name == "br" || t.name == "stackTrace" {
		return false
	}
	return d.hasText && !contains(after[:min(len(after), nearby)], "</"+t.name+">")
}

// hasBareAmpersand is true of text that was never escaped, such as "f(int&)".
func hasBareAmpersand(text []byte) bool {
	for {
		at := bytes.IndexByte(text, '&')
		if at < 0 {
			return false
		}
		if entityName(text[at:]) == nil {
			return true
		}
		text = text[at+1:]
	}
}

func hasPrefix(text []byte, prefix string) bool { return bytes.HasPrefix(text, []byte(prefix)) }
func contains(text []byte, part string) bool    { return bytes.Contains(text, []byte(part)) }
func isBlank(text []byte) bool                  { return len(bytes.TrimLeft(text, blanks)) == 0 }
