package dialect

import "btfilt/parse/internal/model"

// chromium names no object, and its names have no parameters:
//
//	Received signal 11 SEGV_MAPERR 000000000000
//	#2 0x55d0c1a2b3c4 <unknown>
//	#3 0x55d0c1a2b412 cart::add()
//
// On Windows they are not numbered, and the offset is decimal:
//
//	cart::add [0x00007FF63A4D1725+53] (C:\src\cart.cc:12)
func chromium() *Dialect {
	const frame = `#{index} 0x(?<address>[0-9a-f]{8,12}) `
	const named = frame + `(?<symbol>[A-Za-z_(][^/]*?)(?: \[` + place + `\])?$`
	const (
		bracketed = ` \[0x(?:0x)?(?<address>[0-9A-Fa-f]{8,16})`
		onWindows = `(?:\t(?<symbol>[^\t]+)|(?:^|\s)(?<symbol>[A-Za-z_]\S*(?:, ?\S+)*))` + bracketed + `\+{decoffset}\](?: \((?<file>.+):{line}\))?$`
	)
	return &Dialect{Name: "chromium", Traits: model.Traits{FramePointers: true}, rules: []rule{
		{hint: "Received signal ", do: giveSignal,
			pattern: `(?:^|[^\w)] )(?<title>Received signal (?<crash>` + fatalSignal + `)(?: (?:[A-Z]+_[A-Z]+|<unknown>) ?[0-9a-f]*)?)$`},
		{hint: "Received fatal exception ", pattern: `Received fatal exception {exception}`, do: giveException, crash: otherException},
		{hint: "(No symbol) [0x", pattern: `\(No symbol\)` + bracketed + `\]`},
		{hint: " [0x0", also: '+', pattern: onWindows},
		{hint: " [0x7ff", also: '\t', pattern: onWindows},
		{pattern: onWindows},
		{hint: ":FATAL:", pattern: `:FATAL:(?<file>[^\s:(\]]+)[:(]{line}\)?\] {title}`, do: giveReason, crash: "fatal-error", fallback: true},
		{hint: " <unknown>", pattern: frame + `<unknown>$`, fallback: true},
		{hint: " base::debug::", pattern: named},
		{pattern: named, fallback: true},
	}}
}
