package place

import (
	"btfilt/parse"
	"btfilt/resolve/internal/address"
)

// dropFalseCallers is for the words that an unwinder has found by scanning the stack.
// Many point to a function or to data, and the line before those was never run.
// The kernel's doubtful frames have names and sizes to be judged by.
func (p *Placer) dropFalseCallers() {
	for i := 1; i < len(p.frames); i++ {
		f := &p.frames[i]
		if f.logged.Doubtful && f.placed && !f.name.InKernel && !f.mayBeCaller() {
			f.placed = false
			f.fail(OutsideCode, &Cause{Normal: true})
		}
	}
}

// mayBeCaller goes by the code or, with none, by whether the address is past the start of a function.
func (f *frame) mayBeCaller() bool {
	if f.hasCode() {
		return f.target.returnsTo(f.callSite(f.position), f.position)
	}
	returned := f.Address
	if f.position == parse.Adjusted {
		returned = address.Unstepped(returned)
	}
	symbols := f.target.Symbols()
	_, inFunction := symbols.StartOf(address.StepFor(f.position).Back(f.Address))
	return inFunction && !symbols.IsEntry(returned)
}
