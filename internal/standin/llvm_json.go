package standin

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
)

// The members of these are in the order of their names, as the tool has them.
type (
	jsonReply struct {
		Address    string     `json:"Address,omitempty"`
		Data       *jsonData  `json:"Data,omitzero"`
		Error      *jsonError `json:"Error,omitzero"`
		Frame      []struct{} `json:"Frame,omitzero"`
		Loc        []jsonCall `json:"Loc,omitzero"`
		ModuleName string     `json:"ModuleName"`
		SymName    string     `json:"SymName,omitempty"`
		Symbol     []jsonCall `json:"Symbol,omitzero"`
	}
	jsonCall struct {
		Column, Discriminator       int
		FileName, FunctionName      string
		Line                        int
		StartAddress, StartFileName string
		StartLine                   int
	}
	jsonData  struct{ Name, Size, Start string }
	jsonError struct{ Message string }
)

func (l *llvm) frame() (before, between, after string) {
	switch {
	case l.style != jsonStyle:
		return "", "", ""
	case l.pretty:
		return "[\n  ", ",\n  ", "\n]\n"
	}
	return "[", ",", "]\n"
}

func (l *llvm) appendJSON(out []byte, r *reply) []byte {
	text := bytes.NewBuffer(out)
	encoder := json.NewEncoder(text)
	encoder.SetEscapeHTML(false)
	if l.pretty && l.inArray {
		encoder.SetIndent("  ", "  ")
	} else if l.pretty {
		encoder.SetIndent("", "  ")
	}
	_ = encoder.Encode(l.asJSON(r)) // strings and numbers cannot fail
	if l.inArray {
		return bytes.TrimSuffix(text.Bytes(), []byte("\n"))
	}
	return text.Bytes()
}

func (l *llvm) asJSON(r *reply) jsonReply {
	j := jsonReply{ModuleName: r.module, SymName: r.symbol}
	if r.kind != junk && r.symbol == "" {
		j.Address = hexadecimal(uint64(r.address))
	}
	switch {
	case errors.Is(r.err, fs.ErrNotExist):
		j.Error = &jsonError{"No such file or directory"}
	case r.err != nil:
		j.Error = &jsonError{errors.Unwrap(r.err).Error()}
	case r.kind == data:
		j.Data = &jsonData{r.variable.Name, hexadecimal(r.variable.Size), hexadecimal(uint64(r.variable.Start))}
	case r.kind == frame:
		j.Frame = []struct{}{}
	case r.symbol != "":
		j.Loc = callsAsJSON(l.callsFor(r))
	default:
		j.Symbol = callsAsJSON(l.callsFor(r))
	}
	return j
}

func hexadecimal(number uint64) string { return fmt.Sprintf("%#x", number) }

func callsAsJSON(calls []call) []jsonCall {
	all := make([]jsonCall, len(calls))
	for i, c := range calls {
		all[i] = jsonCall{
			Column: c.column, Discriminator: c.Discriminator, FileName: c.file, FunctionName: c.function, Line: c.line,
			StartFileName: c.DeclPath, StartLine: c.DeclLine,
		}
		if c.HasStart {
			all[i].StartAddress = hexadecimal(uint64(c.Start))
		}
	}
	return all
}
