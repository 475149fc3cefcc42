package dialect

import "btfilt/parse/internal/model"

const (
	bccTimed   = "bcc-timed"
	bccCounted = "bcc-counted"
	// bccWindow allows for other output between the stacks.
	bccWindow = 30
	// An address fills 16 columns.
	bccAddress = `(?<address>[0-9a-f]{16}) |(?<address>[0-9a-f]{1,15})  +`
	// Under Python 3, some releases print a name as b'main'.
	bccSymbol = `(?:b')?(?<symbol>[A-Za-z_\[(<].*?)(?:\+0x{symoffset})?(?:_\[k\])?'?$`
)

// bcc is the headings of its tools. Their stacks are mere indented names, which count only below one.
func bcc() *Dialect {
	weighBy := func(name, unit string) action {
		return func(m *match) {
			m.yield(ProfileStart).Weighing = &Weighing{Measure: model.Measure{Name: name, Unit: unit}}
		}
	}
	return tracer("bcc", "", 0,
		rule{hint: " Hertz of |Sampling at every ", pattern: `\bSampling at (?:\d+ Hertz|every \d+ events) of .* stack`, do: weighBy("samples", "count"), next: bccTimed},
		rule{hint: "off-CPU time (us)", pattern: `\bTracing off-CPU time \(us\)`, do: weighBy("off-cpu", "microseconds"), next: bccTimed},
		rule{hint: " functions for ", pattern: `\bTracing \d+ functions for ".*"\.\.\. Hit Ctrl-C`, do: weighBy("calls", "count"), next: bccCounted},
	)
}

// bccProfile is the stacks of profile and offcputime, with 4 blanks before each frame:
//
//	vfs_read
//	--
//	main
//	-                shop (812)
//	    3
//
// Early releases print addresses with no 0x, and no pid or not even the dash.
func bccProfile() *Dialect {
	d := tracer("bcc", bccTimed, bccWindow,
		rule{pattern: `^ {4}--$`, do: startPart},
		rule{pattern: `^ {4}- {16}(?:b')?{command}'? ?(?:\({pid}\))?$`, do: giveProcess},
		rule{pattern: `^ {8}{count}$`, do: giveCount},
		// These go to standard error in the middle of a stack, and the second ends no line.
		rule{pattern: `^WARNING: Couldn't find \.text section in `, do: keepCounting},
		rule{pattern: `^WARNING: BCC can't handle sym look ups for \S+ {4}` + bccSymbol, do: addBareFrame},
		rule{pattern: `^ {4}(?:0x{address}(?: |$)|` + bccAddress + `)?(?:` + bccSymbol + `|$)`, do: addBareFrame},
	)
	d.EndsWithCommand = true
	return d
}

// bccStackCount is those of stackcount, with 2 blanks, and with -v an address in 16 columns:
//
//	4011f8           main+0x12
//	  shop [812]
//	  3
func bccStackCount() *Dialect {
	return tracer("bcc", bccCounted, bccWindow,
		rule{pattern: `^ {4}--$`, do: startPart},
		rule{pattern: `^ {4}(?:b')?{command}'? ?\[{pid}\]$`, do: giveProcess},
		rule{pattern: `^ {4}{count}$`, do: giveCount},
		rule{pattern: `^(?:\d\d:\d\d:\d\d *)?$`, do: ignore}, // all that an idle interval prints
		rule{pattern: `^  (?:` + bccAddress + `)?` + bccSymbol, do: addBareFrame},
	)
}

// addBareFrame is for a frame that can begin its stack.
func addBareFrame(m *match) {
	e := m.yieldFrame(CountedFrame)
	e.Plain = true
	nameKernel(&e.Frame)
}

// keepCounting is for a line that stands in a stack and adds nothing to it.
func keepCounting(m *match) { m.yield(Keys).Profile = &model.Profile{} }

func giveProcess(m *match) {
	e := m.yield(Keys)
	e.Plain = true
	e.Profile = &model.Profile{Labels: []model.Label{{Key: "command", Value: m.interned(fCommand)}}}
	if e.HasPID {
		e.Profile.Labels = append(e.Profile.Labels, model.Label{Key: "pid", Value: m.interned(fPID)})
	}
}
