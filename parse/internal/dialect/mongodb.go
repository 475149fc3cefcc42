package dialect

import "btfilt/parse/internal/model"

// mongoDB prints a JSON object for each frame, with its object's load address (b)
// and the offset from that (o). Since 4.4 it prints the stack twice:
//
//	{"a":"55D0C1A0121A","b":"55D0C1A00000","o":"121A","s":"_ZN4cart3addEi","s+":"1A"}
func mongoDB() *Dialect {
	const frame = `^\{(?:"a": ?"` + hex + `", ?)?"b": ?"{start}", ?"o": ?"{base}"(?:, ?"s": ?"(?<symbol>[^"]+)")?`
	return &Dialect{Name: "mongodb", ManyStacks: true, PrintsTwice: true, rules: []rule{
		{hint: `"o":"|"o": "`, pattern: frame, records: true, do: addMongoFrame},
	}}
}

func addMongoFrame(m *match) {
	f := &m.yieldFrame(Frame).Frame
	f.Address, f.HasAddress = model.Address(m.hex(fStart)+m.hex(fBase)), true
}
