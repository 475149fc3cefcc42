package flame_test

import (
	"encoding/xml"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"btfilt/format"
	"btfilt/format/internal/flame"
	"btfilt/format/internal/stacks"
	"btfilt/parse"
)

type builder struct{ stacks.Profile }

// frame takes "FUNCTION" or "FUNCTION@LINE" for each call, innermost first.
func (b *builder) frame(calls ...string) stacks.FrameID {
	var frame stacks.Frame
	for _, call := range calls {
		name, line, _ := strings.Cut(call, "@")
		at := parse.Location{Function: name}
		if line != "" {
			at.File = "shop.cc"
			at.Line, _ = strconv.Atoi(line)
		}
		frame.Calls = append(frame.Calls, at)
	}
	b.Frames = append(b.Frames, frame)
	return stacks.FrameID(len(b.Frames) - 1)
}

// add takes frames outermost first.
func (b *builder) add(weight uint64, types string, frames ...stacks.FrameID) {
	slices.Reverse(frames)
	b.Stacks = append(b.Stacks, stacks.Stack{Frames: frames, Types: types, Weight: weight})
	b.Total += weight
}

func (b *builder) draw(t *testing.T) string {
	t.Helper()
	var out strings.Builder
	err := flame.Draw(&out, &b.Profile, flame.Spelling{
		Amount: func(weight uint64) string { return fmt.Sprint(weight, " calls") },
		Share:  func(weight uint64) string { return fmt.Sprint(100*weight/b.Total, "%") },
		Path:   func(path string) string { return "src/" + path },
		Text:   format.Printable,
	})
	if err != nil {
		t.Fatal(err)
	}
	return out.String()
}

type drawnBox struct {
	X     string `xml:"x,attr"`
	Y     int    `xml:"y,attr"`
	Width string `xml:"width,attr"`
	Title string `xml:"title"`
	Label string `xml:"text"`
}

// read returns the boxes, and the heading and the note on a line each.
func read(t *testing.T, svg string) (boxes []drawnBox, words string) {
	t.Helper()
	var picture struct {
		Boxes []drawnBox `xml:"svg>svg"`
		Words []string   `xml:"g>text"`
	}
	if err := xml.Unmarshal([]byte(svg), &picture); err != nil {
		t.Fatal(err)
	}
	return picture.Boxes, strings.Join(picture.Words, "\n")
}

func shop() *builder {
	b := &builder{}
	write := b.frame("write")
	b.Frames[write].Object, b.Frames[write].System = "libc.so.6", true
	b.add(40, "", b.frame("main@7"), write)
	b.add(25, "Wire<Socket>", b.frame("main@9"), b.frame("tax@2", "price(int)@4"))
	b.add(25, "", b.frame("main@9"), b.frame("price(int)@5"), b.frame("price(int)@5"))
	b.add(10, "", b.frame("main@8"), b.frame("price(int)@5"))
	b.add(0, "", b.frame("weightless"))
	return b
}

func TestBoxesMergeByFunction(t *testing.T) {
	boxes, words := read(t, shop().draw(t))
	var got []string
	for _, b := range boxes {
		row := (boxes[0].Y - b.Y) / (boxes[0].Y - boxes[1].Y)
		got = append(got, fmt.Sprint(row, " ", b.X, "+", b.Width, " ", b.Title))
	}
	want := []string{
		"0 0.000%+100.000% all\n100 calls, 100%",
		"1 0.000%+100.000% main\n100 calls, 100%\nsrc/shop.cc:9",
		"2 0.000%+60.000% price(int)\n60 calls, 60%\nsrc/shop.cc:5",
		"3 0.000%+25.000% price(int)\n25 calls, 25%\nsrc/shop.cc:5",
		"3 25.000%+25.000% tax\n25 calls, 25%, inlined\nsrc/shop.cc:2",
		"4 25.000%+25.000% Wire<Socket>\n25 calls, 25%",
		"2 60.000%+40.000% write\n40 calls, 40%, system\nlibc.so.6",
	}
	if diff := cmp.Diff(want, got); diff != "" || words != "100 calls\n" {
		t.Errorf("says %q, and draws:\n%s", words, diff)
	}
}

func TestAnEmptyProfileSaysSo(t *testing.T) {
	if boxes, words := read(t, new(builder).draw(t)); len(boxes) > 0 || !strings.Contains(words, "empty") {
		t.Errorf("drew %v and said %q", boxes, words)
	}
}

func TestNamesStayText(t *testing.T) {
	const markup = `</title><script>f("&")</script>]]>`
	for name, want := range map[string]string{
		markup:                         markup,
		"a\nb\x01\xe9\uffff":           `a\x0ab\x01\xe9` + "\ufffd",
		strings.Repeat("€", 999) + "f": strings.Repeat("€", 83) + "…" + strings.Repeat("€", 83) + "f",
	} {
		var b builder
		b.add(1, "", b.frame(name))
		boxes, _ := read(t, b.draw(t))
		if got, _, _ := strings.Cut(boxes[1].Title, "\n"); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestLabelsDoWithoutOuterQualifiers(t *testing.T) {
	for name, want := range map[string]string{
		"apache::thrift::TProtocol::write(std::string)": "TProtocol::write(std::string)",
		"shop::net::Wire<shop::Socket>::send()":         "Wire<shop::Socket>::send()",
		"shop::add_tax(int)":                            "shop::add_tax(int)",
		"example.org/shop/till.(*Till).Ring":            "till.(*Till).Ring",
		"operator/(Cents, int)":                         "operator/(Cents, int)",
	} {
		var b builder
		b.add(1, "", b.frame(name))
		if boxes, _ := read(t, b.draw(t)); boxes[1].Label != want {
			t.Errorf("got %q, want %q", boxes[1].Label, want)
		}
	}
}

func TestManyStacksStaySmall(t *testing.T) {
	var b builder
	var frames []stacks.FrameID
	for i := range 10 {
		frames = append(frames, b.frame(fmt.Sprint(strings.Repeat("std::vector<int>, ", 200), i)))
	}
	for i := range 100_000 {
		b.add(1, "", frames[i%10], frames[i/10%10], frames[i/100%10], frames[i/1000%10], frames[i/10_000])
	}
	b.add(1000, "", frames[9], frames[9], frames[9], frames[9], frames[9], b.frame("hot"))
	svg := b.draw(t)
	_, words := read(t, svg)
	if len(svg) > 3<<20 || !strings.Contains(words, "too thin") || !strings.Contains(svg, "<title>hot\n") {
		t.Errorf("%d bytes that say %q", len(svg), words)
	}
	slices.Reverse(b.Stacks)
	if b.draw(t) != svg {
		t.Error("the picture depends on the order of the stacks")
	}
}

func TestAThinBoxIsCountedInItsParent(t *testing.T) {
	var b builder
	b.add(19_999, "", b.frame("main"))
	b.add(1, "", b.frame("main"), b.frame("rare"))
	boxes, _ := read(t, b.draw(t))
	if len(boxes) != 2 || !strings.HasSuffix(boxes[1].Title, "too thin to draw on top: 1 calls") {
		t.Errorf("drew %v", boxes)
	}
}

func TestADeepStackKeepsItsEnds(t *testing.T) {
	var b builder
	frames := slices.Repeat([]stacks.FrameID{b.frame("recurse")}, 100_000)
	frames[0], frames[len(frames)-1] = b.frame("main"), b.frame("leaf")
	b.add(1, "Type", frames...)
	boxes, words := read(t, b.draw(t))
	var names []string
	for _, box := range boxes {
		name, _, _ := strings.Cut(box.Title, "\n")
		names = append(names, name)
	}
	want := []string{"all", "main", "recurse", "[calls left out]", "recurse", "leaf", "Type"}
	if got := slices.Compact(names); !slices.Equal(got, want) || len(boxes) != 1+256 || !strings.Contains(words, "256 calls deep") {
		t.Errorf("drew %d boxes of %q, and said %q", len(boxes), got, words)
	}
}
