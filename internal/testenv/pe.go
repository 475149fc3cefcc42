package testenv

import (
	"fmt"
	"strings"
	"testing"
)

// A Call is a call in one of the DLLs under testdata/pe, as llvm-objdump shows it.
type Call struct {
	Function string // without x86's decoration
	Return   uint64
}

// CallsInPE returns the calls in one build of testdata/pe/till.c.
func CallsInPE(t testing.TB, build string) (calls []Call) {
	t.Helper()
	for line := range strings.Lines(Read(t, Path("pe/built/"+build+".calls"))) {
		var call Call
		if _, err := fmt.Sscan(line, &call.Function, &call.Return); err != nil {
			t.Fatal(err)
		}
		call.Function, _, _ = strings.Cut(strings.TrimLeft(call.Function, "_@"), "@")
		calls = append(calls, call)
	}
	return calls
}
