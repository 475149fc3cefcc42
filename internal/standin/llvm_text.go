package standin

import "fmt"

func (l *llvm) print(out []byte, r *reply) []byte {
	if l.style == jsonStyle {
		return l.appendJSON(out, r)
	}
	if l.addresses && r.kind != junk && r.symbol == "" {
		out = fmt.Appendf(out, "%#x%s", uint64(r.address), l.either(": "))
	}
	switch r.kind {
	case data:
		out = fmt.Appendf(appendKnown(out, r.variable.Name), "\n%d %d\n", r.variable.Start, r.variable.Size)
		if r.declared.File == "" {
			out = append(out, "??:?\n"...)
		} else {
			out = append(appendNumber(appendKnown(out, r.declared.File), ":", r.declared.Line), '\n')
		}
	case frame:
		out = append(out, "??\n"...)
	case code, junk:
		calls := l.callsFor(r)
		if calls == nil {
			calls = make([]call, 1)
		}
		for i := range calls {
			out = l.appendCall(out, &calls[i], i > 0 && r.symbol == "")
		}
	}
	if l.style == llvmStyle {
		out = append(out, '\n')
	}
	return out
}

func (l *llvm) either(ifPretty string) string {
	if l.pretty {
		return ifPretty
	}
	return "\n"
}

func (l *llvm) appendCall(out []byte, c *call, isCaller bool) []byte {
	if l.names != noNames {
		if isCaller && l.pretty {
			out = append(out, " (inlined by) "...)
		}
		out = append(appendKnown(out, c.function), l.either(" at ")...)
	}
	if l.verbose {
		return c.appendVerbose(out)
	}
	out = appendNumber(appendKnown(out, c.file), ":", c.line)
	if l.style == gnuStyle {
		return append(c.appendDiscriminator(out), '\n')
	}
	return append(appendNumber(out, ":", c.column), '\n')
}

func (c *call) appendVerbose(out []byte) []byte {
	out = appendKnown(append(out, "  Filename: "...), c.file)
	if c.DeclLine != 0 {
		out = appendKnown(append(out, "\n  Function start filename: "...), c.DeclPath)
		out = appendNumber(out, "\n  Function start line: ", c.DeclLine)
	}
	if c.HasStart {
		out = fmt.Appendf(out, "\n  Function start address: %#x", uint64(c.Start))
	}
	out = appendNumber(appendNumber(out, "\n  Line: ", c.line), "\n  Column: ", c.column)
	if c.Discriminator != 0 {
		out = appendNumber(out, "\n  Discriminator: ", c.Discriminator)
	}
	return append(out, '\n')
}
