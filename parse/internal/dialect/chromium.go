package dialect

import "btfilt/parse/internal/model"

// chromium names no object, and its names have no parameters:
//
//	Received signal 11 SEGV_MAPERR 000000000000
//	#2 0x55d0c1a2b3c4 <unknown>
//	#3 0x55d0c1a2b412 cart::add()
func chromium() *Dialect {
	const frame = `#{index} 0x(?<address>[0-9a-f]{8,12}) `
	const named = frame + `(?<symbol>[A-Za-z_(][^/]*?)(?: \[` + place + `\])?$`
	return &Dialect{Name: "chromium", Traits: model.Traits{FramePointers: true}, rules: []rule{
		{hint: "Received signal ", do: giveSignal,
			pattern: `(?:^|[^\w)] )(?<title>Received signal (?<crash>` + fatalSignal + `)(?: (?:[A-Z]+_[A-Z]+|<unknown>) ?[0-9a-f]*)?)$`},
		{hint: ":FATAL:", pattern: `:FATAL:(?<file>[^\s:(\]]+)[:(]{line}\)?\] {title}`, do: giveReason, crash: "fatal-error", fallback: true},
		{hint: " <unknown>", pattern: frame + `<unknown>$`, fallback: true},
		{hint: " base::debug::", pattern: named},
		{pattern: named, fallback: true},
	}}
}
