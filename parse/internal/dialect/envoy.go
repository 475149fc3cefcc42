package dialect

import "btfilt/parse/internal/model"

// envoy says first where its own code is:
//
//	Address mapping: 55d0c1a00000-55d0c5a00000 /usr/local/bin/envoy
//	#3: [0x55d0c1a2b3c4]
//	#4: Envoy::Server::run() [0x55d0c1a2c01a]
func envoy() *Dialect {
	return &Dialect{Name: "envoy", Traits: model.Traits{FramePointers: true}, rules: []rule{
		{hint: "Address mapping: ", pattern: `Address mapping: {start}-{end} {object}$`, do: inOrder(forgetMappings, declareMapping(model.SegmentRelative))},
		{hint: " [0x", pattern: `(?:^|\] |[^e] )#{index}: (?:(?<symbol>[^\s/.][^+]*?) )?\[0x{address}\]$`},
		{hint: "thr<", pattern: `thr<\d+> #{index} 0x{address}(?: {symbol})?$`}, // before 2019
		{hint: "suspect faulting", pattern: `Caught (?<crash>[\w ]+), suspect faulting address`, do: giveSignal},
	}}
}
