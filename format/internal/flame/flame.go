// Package flame draws a profile as a flame graph: one SVG that needs no other file.
//
// towers.go spreads each stack into its calls and sorts them, boxes.go merges
// those and picks what is wide enough, and this file writes the picture. That is
// complete without flame.js, which adds zoom and search.
package flame

import (
	"bufio"
	_ "embed" // for the picture's fixed parts
	"fmt"
	"hash/crc32"
	"io"
	"slices"
	"strings"

	"btfilt/format/internal/stacks"
)

var (
	//go:embed flame.css
	style string
	//go:embed flame.js
	script string
	//go:embed panel.xml
	panel string
)

// Heights are in pixels. Widths are in percent, so that the picture fits any window.
const (
	panelHeight = 100 // as in flame.css
	rowHeight   = 18
	margin      = 8
	// A narrower box has no label until a zoom widens it.
	labelledPercent = 1.5
	shades          = 4 // as in flame.css
)

type picture struct {
	out   *bufio.Writer
	spell Spelling
	total uint64
	rows  int
}

// Draw writes the flame graph of a profile that was collected with [stacks.Lines].
func Draw(w io.Writer, profile *stacks.Profile, spell Spelling) error {
	p := picture{out: bufio.NewWriter(w), spell: spell, total: profile.Total}
	skyline := newSkyline(profile)
	var boxes []*box
	if p.total > 0 {
		boxes = skyline.layOut(p.total, spell)
	}
	var thin uint64
	for _, b := range boxes {
		p.rows = max(p.rows, b.row+1)
		thin = stacks.Sum(thin, b.thin)
	}

	// An <img> takes the width from here. In a window, the style overrides it.
	fmt.Fprintf(p.out, `<?xml version="1.0" encoding="UTF-8"?>
<svg xmlns="http://www.w3.org/2000/svg" width="1200" height="%d">
<style><![CDATA[
%s]]></style>
<rect class="paper" width="100%%" height="100%%"/>
<svg id="graph" x="1%%" width="98%%" data-partial="%t">
`, panelHeight+p.rows*rowHeight+margin, style, thin > 0 || skyline.deep > 0)
	for _, b := range boxes {
		p.drawBox(b)
	}
	fmt.Fprintf(p.out, `</svg>
<g id="panel">
<rect class="paper" width="100%%" height="96"/>
%s%s<text id="heading" x="1%%" y="22">%s</text>
<text id="note" x="1%%" y="66">%s</text>
</g>
<script><![CDATA[
%s]]></script>
</svg>
`, legend(boxes), panel, p.heading(), p.note(thin, skyline.deep), script)
	return p.out.Flush()
}

// legend explains Thrift's types only where there are some.
func legend(boxes []*box) string {
	const step = 96
	keys := []struct{ class, text string }{{"own0", "function"}, {"own0 inlined", "inlined"}, {"system", "system"}, {"types", "Thrift type"}}
	if !slices.ContainsFunc(boxes, func(b *box) bool { return b.site.role == ofTypes }) {
		keys = keys[:len(keys)-1]
	}
	var out strings.Builder
	out.WriteString(`<svg id="legend" x="1%" y="32" height="17">`)
	for i, key := range keys {
		fmt.Fprintf(&out, `<svg class="%s" x="%d" width="90"><rect width="100%%" height="100%%"/><text x="4" y="13">%s</text></svg>`, key.class, i*step, key.text)
	}
	return out.String() + "</svg>\n"
}

func (p *picture) heading() string {
	if p.total == 0 {
		return "The profile is empty"
	}
	return p.spell.markup(p.spell.Amount(p.total))
}

// note says what was left out.
func (p *picture) note(thin, deep uint64) string {
	var sentences []string
	if thin > 0 {
		sentences = append(sentences, fmt.Sprintf("Boxes too thin to see are left out; %s of the weight ends in them.", p.spell.Share(thin)))
	}
	if deep > 0 {
		sentences = append(sentences, fmt.Sprintf("Stacks over %d calls deep have their middle left out (%s).", maxDepth, p.spell.Share(deep)))
	}
	return strings.Join(sentences, " ")
}

// drawBox makes each box an <svg> of its own, which clips the label at whatever width it gets.
func (p *picture) drawBox(b *box) {
	percent := func(weight uint64) float64 { return 100 * float64(weight) / float64(p.total) }
	skip := qualifierLength(b.name)
	fmt.Fprintf(p.out, `<svg class="%s" x="%.3f%%" y="%d" width="%.3f%%" height="%d" data-start="%d" data-weight="%d" data-skip="%d">`,
		classOf(b.site), percent(b.start), panelHeight+(p.rows-1-b.row)*rowHeight, percent(b.weight), rowHeight-1, b.start, b.weight, skip)
	fmt.Fprintf(p.out, `<title>%s</title><rect width="100%%" height="100%%"/>`, p.title(b))
	if percent(b.weight) >= labelledPercent {
		fmt.Fprintf(p.out, `<text x="4" y="13">%s</text>`, b.name[skip:])
	}
	fmt.Fprintln(p.out, "</svg>")
}

// title is what hovering shows. The script takes its first line for the name.
func (p *picture) title(b *box) string {
	facts := p.spell.markup(p.spell.Amount(b.weight)) + ", " + p.spell.Share(b.weight)
	if b.site.inlined {
		facts += ", inlined"
	}
	if b.site.system {
		facts += ", system"
	}
	lines := []string{b.name, facts}
	if b.place != "" {
		lines = append(lines, b.place)
	}
	if b.thin > 0 {
		lines = append(lines, "too thin to draw on top: "+p.spell.markup(p.spell.Amount(b.thin)))
	}
	return strings.Join(lines, "\n")
}

func classOf(at site) string {
	var class string
	switch {
	case at.role == ofTypes:
		class = "types"
	case at.role != ofFunction:
		class = "plain"
	case at.system:
		class = "system"
	default: // A function has the same shade everywhere.
		class = fmt.Sprint("own", crc32.ChecksumIEEE([]byte(at.name))%shades)
	}
	if at.inlined {
		class += " inlined"
	}
	return class
}
