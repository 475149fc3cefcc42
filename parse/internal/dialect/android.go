package dialect

import "btfilt/parse/internal/model"

// android is a tombstone. The offset into a container is not to be added:
//
//	#01 pc 000000000001a2b4  /data/base.apk!libcart.so (offset 0x5000) (cart::poke(int)+36) (BuildId: 7ac3)
//
// Before Android 11, the number is a file offset in a library that lld linked.
func android() *Dialect {
	traits := model.Traits{Alternative: model.FileOffset, FaultStep: 1}
	return &Dialect{Name: "android", Traits: traits, Position: model.Adjusted, FirstExact: true, ManyStacks: true, RepeatsNumbers: true, rules: []rule{
		{hint: " pc ", pattern: `#{index} +pc +(?:0x)?{elf} +(?<object>\S+)(?: \(deleted\))?(?: \(offset 0x{apkoffset}\))?` +
			`(?: \(BuildId: {buildid}\)| \({symbol}(?:\+{decoffset})?\)(?: \(BuildId: {buildid}\))?)?$`},
		{hint: "ABI: '", pattern: `(?:^|\s)ABI: '{abi}'$`, do: giveABI},
		// Not the "Fatal signal" line that comes before the tombstone.
		{hint: "), code ", pattern: `(?:^|[^l] )(?<title>signal \d+ \({crash}\), code .*)`, do: giveSignal},
		// It may quote an assertion or an exception, which is no further crash.
		{hint: "Abort message: '", pattern: `Abort message: '(?<title>.+?)'?$`, do: extendTitle},
	}}
}

func giveABI(m *match) { m.yield(ABI).Name = m.interned(fABI) }
