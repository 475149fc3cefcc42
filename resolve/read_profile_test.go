package resolve_test

import (
	"bytes"
	"testing"

	"github.com/google/pprof/profile"

	"btfilt/resolve"
)

func TestReadTakesABinaryProfile(t *testing.T) {
	function := &profile.Function{ID: 1, Name: "main.price"}
	locations := []*profile.Location{{ID: 1, Line: []profile.Line{{Function: function}}}}
	p := profile.Profile{
		SampleType: []*profile.ValueType{{Type: "samples", Unit: "count"}}, Function: []*profile.Function{function},
		Location: locations, Sample: []*profile.Sample{{Location: locations, Value: []int64{3}}},
	}
	var packed bytes.Buffer
	if err := p.Write(&packed); err != nil {
		t.Fatal(err)
	}
	resolver, err := resolve.New(t.Context(), resolve.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer resolver.Close()
	for length, want := range map[int]string{packed.Len(): "main.price", packed.Len() - 1: "the profile is cut short"} {
		var got []string
		for frame, err := range resolve.Frames(resolver.Read(bytes.NewReader(packed.Bytes()[:length]), resolve.Readable)) {
			if err != nil {
				got = append(got, err.Error())
			} else {
				got = append(got, frame.Known()[0].Function)
			}
		}
		if len(got) != 1 || got[0] != want {
			t.Errorf("%d bytes: got %q, want %q", length, got, want)
		}
	}
}
