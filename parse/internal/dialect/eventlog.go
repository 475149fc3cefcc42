package dialect

import "btfilt/parse/internal/model"

// The labels are translated, so these go by the order and shape of the values.
const (
	eventColon  = `(?:: |： ?)`
	eventModule = eventColon + `(?<object>[^:,]+?)(?:, |，|、 ?)[^:,]+` + eventColon + `[\d.]+[^:]+` + eventColon + `0x(?<buildid>[0-9a-fA-F]{8})`
	eventCode   = eventColon + `0x` + hexCode
	eventOffset = eventColon + `0x(?<base>[0-9a-fA-F]{8,16})`
)

// eventLog is an Application Error in Windows' Event Log:
//
//	Faulting module name: cart.dll, version: 1.0.0.0, time stamp: 0x69a7bdbf
//	Exception code: 0xc0000005
//	Fault offset: 0x0000000000001000
func eventLog() *Dialect {
	const onOneLine = `Faulting module name` + eventModule + `\s+(?<title>Exception code` + eventCode + `)\s+Fault offset` + eventOffset
	return &Dialect{Name: "event-log", Traits: model.Traits{LoneFrameIsPartial: true}, Position: model.Exact, rules: []rule{
		{hint: "Fault offset: 0x", pattern: onOneLine, do: inOrder(giveSignal, addFaultOffset), crash: otherException},
		{hint: "Exception code: 0x|" + exceptionHex, pattern: `^\s*(?<title>.*` + eventCode + `)$`, above: eventModule + `$`, do: giveSignal, crash: otherException},
		{pattern: eventOffset + `$`, above: eventCode + `$`, do: addFaultOffsetBelowModule},
	}}
}

var faultingModule = lazy(eventModule + `$`)

func addFaultOffsetBelowModule(m *match) {
	above := m.linesAbove(2)
	m.above = captures{}
	if len(above) == 2 && m.above.find(faultingModule, above[1]) {
		addFaultOffset(m)
	}
}

// addFaultOffset allows for a fault in no module, whose offset is its address.
func addFaultOffset(m *match) {
	f := &m.yieldFrame(Frame).Frame
	if f.BuildID == "00000000" {
		f.BuildID = ""
	}
	if f.Object == "unknown" {
		f.Kind, f.Address, f.HasAddress = model.Absolute, model.Address(f.Offset), true
		f.Object, f.Offset = "", 0
	}
	endReport(m)
}
