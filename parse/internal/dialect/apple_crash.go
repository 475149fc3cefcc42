package dialect

import (
	"cmp"

	"btfilt/parse/internal/model"
)

// appleCrash is a crash report in text. Its frames are the lines of [apple]:
//
//	Exception Type:        EXC_BAD_ACCESS (SIGSEGV)
//	Thread 0 Crashed:: Dispatch queue: com.apple.main-thread
//	0   shop    0x102a643e8 0x102a64000 + 1000
//	Binary Images:
//	0x102a64000 - 0x102a67fff +shop (1.0 - 1) <4C4C447F-5555-3144-A167-0876BD4D1515> /srv/shop
func appleCrash() *Dialect {
	const (
		thread = `(?:^|\s)Thread \d+(?<verdict> Crashed)?:`
		// Once a report has been symbolicated, a frame may have no distance.
		frame = appleRow + `{symbol}(?: \(in [^()]+\))?(?: \+ {decoffset})?(?:` + appleSource + `)?` + appleEnd
		image = `\b0x{start} +- +(?:0x{end}|\?\?\?) +\+?(?<symbol>\S.*?)(?: +{machine})? +<(?<buildid>` + uuid + `)>(?: +{object})?$`
		notes = `(?:^|\s)(?:Exception (?:Codes|Subtype|Note|Message|Reason)|Termination (?:Signal|Reason|Description)|Terminating Process|` +
			`Triggered by Thread|Crashed Thread|VM Regions? (?:Info|Near \w+)|Application Specific \w+):`
	)
	traits := model.Traits{FramePointers: true, Outside: true}
	return &Dialect{Name: "apple-crash", Extends: "apple", Traits: traits, ManyStacks: true, MapFollows: true, Quotes: true, Window: 24, rules: []rule{
		{hint: " EXC_", pattern: `Exception [Tt]ype:\s+(?<title>(?<type>EXC_\w+)(?: \({crash}\b.*)?)`, do: giveMachException},
		{hint: "Exception Type:  SIG", pattern: `Exception Type:\s+(?<title>{crash})$`, do: giveMachException}, // PLCrashReporter
		{hint: "Last Exception Backtrace|Specific Backtrace 1", pattern: `(?:Last Exception Backtrace|Application Specific Backtrace 1):$`,
			do: nestReason, crash: "exception"},
		{hint: " Crashed:", pattern: `(?:^|\s)Thread \d+ Crashed:`, do: announceStack},
		{hint: " crashed with ", pattern: `Thread \d+ crashed with .*Thread State`, do: endStack},
		{hint: plusDecimal, also: 'x', pattern: frame, above: thread, do: startThread},
		{pattern: frame, above: thread, do: startThread},
		{pattern: frame, do: addAppleFrame},
		{pattern: addressList, each: `0x{address}`},
		{hint: "Termination Signal:|Termination Reason:|Crashed Thread:|Specific Information:", pattern: notes, do: keepWaiting},
		{pattern: notes, do: keepWaiting},

		// sample and spindump have this list too.
		{hint: "Binary Images:", pattern: `Binary Images:$`, do: endStack},
		{hint: "> /", also: '<', pattern: image, do: inOrder(addImage, keepWaiting)},
		{pattern: image, do: inOrder(addImage, keepWaiting)},
	}}
}

// machCrash gives a Mach exception the kind that the same bug has on Linux. A
// write to read-only memory is SIGBUS only on Apple's systems.
func machCrash(exception, signal string) string {
	switch exception {
	case "EXC_BAD_ACCESS":
		return "SIGSEGV"
	case "EXC_BAD_INSTRUCTION":
		return "SIGILL"
	case "EXC_ARITHMETIC":
		return "SIGFPE"
	case "EXC_BREAKPOINT":
		return "SIGTRAP"
	}
	return cmp.Or(signal, exception)
}

var processLine = lazy(`^\s*Process: +.* \[{pid}\]$`)

func giveMachException(m *match) {
	const longestHeader = 48
	e := m.yieldHeading(Signal)
	e.Heading.Crash = machCrash(m.string(fType), m.string(fCrash))
	for _, line := range m.linesAbove(longestHeader) {
		var process match
		if process.find(processLine, line) {
			e.PID = process.int(fPID)
			return
		}
	}
}

// startThread is for the frame at which a thread stood.
func startThread(m *match) {
	if m.has(fVerdict) {
		announceStack(m)
	} else {
		announceBystander(m)
	}
	m.yieldAppleFrame().Position = model.Exact
}

// addImage is for a row of a list of images. Its end is its last byte, if the row has one.
func addImage(m *match) {
	if m.hex(fStart) == 0 { // it stands for all memory that is in no image
		continueMap(m)
		return
	}
	e := m.yield(MapRow)
	e.Frame.Site = m.site()
	e.Mapping = m.mapping(model.BaseRelative)
	e.Mapping.Object = cmp.Or(e.Mapping.Object, m.string(fSymbol))
	e.Mapping.BuildID = m.uuid(fBuildID)
	if m.has(fEnd) {
		e.Mapping.End++
	}
}
