package dialect

import (
	"cmp"
	"strings"

	"btfilt/parse/internal/model"
)

// stackwalk is the text that Breakpad's minidump_stackwalk and rust-minidump make of a minidump:
//
//	Crash reason:  SIGSEGV /SEGV_MAPERR
//	Thread 0 (crashed)
//	 1  libcart.so + 0x1129
//	    rip = 0x00007f7504e45129
//	    Found by: previous frame's frame pointer
//	Loaded modules:
//	0x7f7504e44000 - 0x7f7504e48fff  libcart.so  ???  (WARNING: No symbols, libcart.so, 61F12B2BA158B78472CD0BFD15EE2AC00)
//
// On x86 Breakpad prints return addresses, and rust-minidump steps them back. Elsewhere both do.
func stackwalk() *Dialect {
	const (
		processors = "CPU: x86|CPU: amd64|CPU: arm|CPU: mips|CPU: ppc|CPU: riscv|CPU: sparc"

		start   = `(?:^|\s){index}  `
		module  = `(?<object>[^\s!][^!]*?)`
		unnamed = start + module + ` \+ 0x{base}$`
		// The offset after a line counts from that line, and an inlined call has none.
		placed  = start + module + `!{symbol} \[(?<file>[^\[\]]+) : {line}(?: \+ 0x` + hex + `)?\]$`
		named   = start + module + `!{symbol}(?: \+ 0x{symoffset})?$`
		outside = start + `0x{address}(?: \(unloaded .*\))?$`
		thread  = `(?:^|\s)Thread \d+(?: .*[^:])?$`
		loaded  = `(?:^|\s)0x{start} - 0x{end}  (?<object>\S.*?)  (?:\?\?\?|\d[\d.]*)(?:  \(main\))?(?:  \(WARNING: \w+ symbols, .*, {buildid}?\))?$`
		details = `(?:^|\s)(?:Crash(?:ing)? (?:address|instruction|parameters)|Process uptime|Memory accessed by instruction|Assertion|Address|Access type):`
	)
	return &Dialect{
		Name: "stackwalk", Traits: model.Traits{Outside: true}, Position: model.ReturnOrAdjusted,
		FirstExact: true, ManyStacks: true, MapFollows: true, Window: 12,
		rules: []rule{
			{hint: processors, pattern: `(?:^|\s)CPU: (?<type>x86|amd64|arm|arm64|(?:mips|ppc|riscv|sparc)(?:64)?)$`,
				above: `Operating system: |^\s*\d+\.\d+\.\d`, do: giveProcessor},
			{hint: "Crash reason: ", pattern: `(?:^|\s)Crash reason: (?<title> \S.*|(?:SIG|EXC|STATUS_)[A-Z_].*)`, do: giveCrashReason},
			{pattern: `(?:^|\s)(?<title>No crash)$`, do: headBackground},
			{pattern: details, do: keepWaiting},

			{hint: " (crashed)|, did not crash)", pattern: `(?:^|\s)Thread \d+ (?:.* )?\((?:crashed|requested dump, did not crash)\)(?: - tid: \d+)?$`, do: announceWalkedStack},
			{pattern: thread, do: inOrder(announceBystander, keepWaiting)},
			{pattern: placed, do: addWalkedFrame},
			{pattern: named, do: addWalkedFrame},
			{pattern: unnamed, do: addWalkedFrame},
			{pattern: outside, do: addWalkedFrame},
			// An excerpt can start at any thread.
			{hint: " + 0x", pattern: unnamed, above: `^\s*Thread \d+$`, do: addWalkedFrame},
			{hint: "  Found by: ", pattern: `Found by: (?:(?<doubt>stack scanning)|given as|call frame|previous frame|inlin|recovered|simulating)`, do: giveTrust},
			{pattern: `\s(?:[re]ip|pc) = 0x{address}`, do: giveProgramCounter},
			{pattern: `\s\w{1,3} = 0x` + hex + `$`, do: passForeignFrame},

			{hint: "Loaded modules:", pattern: `(?:^|\s)Loaded modules:$`, do: endStack},
			{pattern: loaded, do: addLoadedModule},
		},
	}
}

// stackwalkFields is minidump_stackwalk -m. A frame has its thread, number, module, function, file, line and offset.
//
//	Crash|SIGSEGV /SEGV_MAPERR|0x0|0
//	Module|shop||shop|E58B94C9548DBC3655894497830E82A50|0x55d24bdbd000|0x55d24bdc1fff|1
//	0|2|shop||||0x1199
func stackwalkFields() *Dialect {
	const (
		start  = `(?:^|\s){thread}\|{index}\|`
		module = `(?<object>[^|]+)\|`
		loaded = `(?:^|\s)Module\|` + module + `[^|]*\|[^|]*\|{buildid}?\|0x` + hex + `\|0x` + hex + `\|[01]$`
	)
	return &Dialect{
		Name: "stackwalk-m", Traits: model.Traits{Outside: true}, Position: model.ReturnOrAdjusted,
		FirstExact: true, ManyStacks: true, Window: 8,
		rules: []rule{
			{hint: `OS\|Linux|OS\|Android|OS\|Windows|OS\|Mac OS|OS\|iOS`, pattern: `(?:^|\s)OS\|[^|]+\|[^|]*$`, do: forgetMappings},
			{pattern: `(?:^|\s)CPU\|(?<type>\w+)\|[^|]*\|\d+$`, do: giveProcessor},
			{hint: `Crash\|`, pattern: `(?:^|\s)Crash\|(?<title>[^|]+)\|(?:0x` + hex + `)?\|{thread}?$`, do: giveCrashAndThread},
			{pattern: loaded, do: declareModule},
			{hint: `\|\|\|\|0x`, pattern: start + module + `\|\|\|0x{base}$`, do: addFrameOfThread},
			{pattern: start + module + `\|\|\|0x{base}$`, do: addFrameOfThread},
			{pattern: start + `\|\|\|\|0x{address}$`, do: addFrameOfThread},
			{pattern: start + module + `(?<symbol>[^|]+)\|\|\|0x{symoffset}$`, do: addFrameOfThread},
			{pattern: start + module + `(?<symbol>[^|]+)\|(?<file>[^|]+)\|{line}\|0x` + hex + `$`, do: addFrameOfThread},
		},
	}
}

func announceWalkedStack(m *match) {
	announceStack(m)
	keepWaiting(m)
}

func giveProcessor(m *match) {
	position := model.Adjusted
	if cpu := m.string(fType); cpu == "x86" || cpu == "amd64" {
		position = model.ReturnOrAdjusted
	}
	m.yield(Callers).Frame.Position = position
}

// giveCrashReason takes a signal, a Mach exception or one of Windows', with its details after a slash.
func giveCrashReason(m *match) {
	words := strings.FieldsFunc(m.string(fTitle), func(r rune) bool { return r == ' ' || r == '/' })
	if len(words) == 0 {
		return
	}
	switch reason := words[0]; {
	case reason == "DUMP_REQUESTED", reason == "Simulated", reason == "No": // the program went on
		headBackground(m)
	case model.IsSignal(reason):
		m.yieldHeading(Signal).Heading.Crash = reason
	case strings.HasPrefix(reason, "EXC_"):
		m.yieldHeading(Signal).Heading.Crash = machCrash(reason, "")
	default:
		name := strings.TrimSuffix(strings.TrimSuffix(reason, "_READ"), "_WRITE")
		m.yieldHeading(Signal).Heading.Crash = cmp.Or(crashOfException(name), otherException)
	}
}

func giveCrashAndThread(m *match) {
	giveCrashReason(m)
	m.yield(FailedThread).Name = m.string(fThread)
}

func addFrameOfThread(m *match) {
	if m.number() == 0 {
		m.yield(Thread).Name = m.string(fThread)
	}
	addWalkedFrame(m)
}

// addWalkedFrame allows for the names that dump_syms makes up, such as "<unknown in shop.pdb>".
func addWalkedFrame(m *match) {
	f := &m.yieldFrame(Frame).Frame
	if strings.HasPrefix(f.Symbol, "<unknown in ") || strings.HasPrefix(f.Symbol, "<.") {
		f.Symbol, f.HasSymbolOffset, f.SymbolOffset, f.Kind = "", false, 0, model.NameOnly
	}
}

func giveTrust(m *match) { m.yield(FrameDetail).Frame.Doubtful = m.has(fDoubt) }

func giveProgramCounter(m *match) {
	f := &m.yield(FrameDetail).Frame
	f.Address, f.HasAddress = model.Address(m.hex(fAddress)), true
}

// addLoadedModule is for a row whose end is its last byte.
func addLoadedModule(m *match) {
	e := m.yield(MapRow)
	e.Frame.Site = m.site()
	e.Mapping = m.mapping(model.BaseRelative)
	e.Mapping.End++
}
