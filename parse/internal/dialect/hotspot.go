package dialect

import (
	"bytes"

	"btfilt/parse/internal/model"
)

// hotspot is the JVM's hs_err file. C and V frames are native:
//
//	C  [libcart.so+0x116f]  cart::checkout(int*, int)+0x9
func hotspot() *Dialect {
	const native = `[CV]  (?:\[{object}\+0x{base}\](?:  {symbol}\+0x{symoffset})?(?: +\(` + place + `\))?|0x{address})$`
	return &Dialect{Name: "hotspot", FirstExact: true, MapFollows: true, rules: []rule{
		{hint: "C  [|V  [|C  0x", pattern: `# ` + native, above: `Problematic frame:$`, do: quoteFrame},
		{hint: "C  [|V  [|C  0x", pattern: `\b` + native, do: addHotspotFrame},
		{pattern: `(?:^|\s)(?:j  \S+\(|J \d+|v  ~)`, do: passForeignFrame},
		{hint: "Native frames: ", pattern: `Native frames: `, do: ignore},
		{hint: "Dynamic libraries:", pattern: `Dynamic libraries:$`, do: ignore},
		{pattern: `(?:^|\s)0x(?<start>[0-9a-f]{16})\s+(?<object>/.+)$`, do: addImage}, // on macOS
		{hint: ") at pc=0x", pattern: `(?<title>{crash} \(0x\w+\) at pc=\w+), pid={pid}`, do: giveSignal},
		{hint: ") at pc=0x", pattern: `(?<title>EXCEPTION_\w+ \(0x` + hexCode + `\) at pc=\w+), pid={pid}`, do: giveSignal, crash: otherException},
		{hint: "Dynamic libraries:", pattern: `Dynamic libraries:$`, do: ignore},
		{pattern: `0x{start} - 0x{end}\s+(?<object>` + drive + `.+)$`, do: addMapRow(model.BaseRelative)},
	}}
}

// addHotspotFrame allows for a failed check. With no signal to start from, the
// stack starts at a return address in the code that reports it.
func addHotspotFrame(m *match) {
	if m.has(fSymbol) && bytes.HasPrefix(m.bytes(fSymbol), []byte("VMError::report")) {
		passForeignFrame(m)
	}
	addFrame(m)
}
