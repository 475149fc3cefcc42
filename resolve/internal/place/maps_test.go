package place

import (
	"testing"

	"btfilt/parse"
)

func TestImageOfAnotherReportIsNotUsed(t *testing.T) {
	image := &parse.Mapping{Start: 0x102a64000, End: 0x102a68000, Kind: parse.BaseRelative, Object: "/srv/shop"}
	for _, c := range []struct {
		frame   parse.Frame
		isOther bool
	}{
		{parse.Frame{Object: "shop", Kind: parse.BaseRelative, Offset: 0x142c}, false},
		{parse.Frame{Object: "shop", Kind: parse.BaseRelative, Offset: 0x42c}, true},
		{parse.Frame{Object: "shop", Kind: parse.SymbolRelative}, false},
		{parse.Frame{Object: "org.example.shop", Kind: parse.SymbolRelative}, false},
		{parse.Frame{Object: "libcart.dylib", Kind: parse.SymbolRelative}, true},
	} {
		c.frame.Address, c.frame.HasAddress = 0x102a6542c, true
		if got := isOtherImage(image, &c.frame); got != c.isOther {
			t.Errorf("%+v: %v", c.frame, got)
		}
	}
}
