package dwarf

import (
	"cmp"
	"errors"
	"strings"

	"btfilt/resolve/internal/section"
)

// maxHops bounds a chain of references, which hostile input can make a cycle.
const maxHops = 16

var errCycle = errors.New("references form a cycle")

type name struct {
	text     string
	plain    bool // text is no linkage name, though the language has them
	declLine uint32
}

// A namer names the functions of one unit. A name it cannot read is empty.
type namer struct {
	unit  *unit
	known map[ref]name
	err   error
}

func (n *namer) start(u *unit) {
	n.unit = u
	n.err = nil
	if n.known == nil {
		n.known = map[ref]name{}
	}
	clear(n.known)
}

func (n *namer) of(offset uint64) name {
	found, err := n.name(ref{n.unit, offset})
	n.err = cmp.Or(n.err, n.unit.damage(err))
	return found
}

// A declaration is what an entry and those it refers to say of its name.
type declaration struct {
	at            ref // the entry that lies in the right scope
	tag           tag
	name, linkage string
	line, file    uint32
	fileIn        *unit // whose line table numbers the file, or nil
}

func (n *namer) name(r ref) (name, error) {
	// An inlined call holds no name itself, and many share one origin.
	var e entry
	if err := r.read(&e); err != nil {
		return name{}, err
	}
	if e.tag == tagInlined && e.fields.has(atOrigin) {
		var err error
		r, err = r.unit.reference(e.get(atOrigin))
		if err != nil {
			return name{}, err
		}
	}
	if found, ok := n.known[r]; ok {
		return found, nil
	}

	d, err := declare(r, true)
	found := name{text: cmp.Or(d.linkage, d.name), declLine: d.line}
	switch {
	case err != nil || isObjectiveC(d.name):
	case isSwift(d.linkage):
		found.text, err = swiftName(r, d.linkage)
	case d.linkage == "" && d.name != "" && (n.unit.mangles() || d.at.unit.mangles()):
		found.plain = true
		found.text, err = qualified(d, maxHops)
	}
	n.known[r] = found
	return found, err
}

func (u *unit) mangles() bool { return mangles(u.root.get(atLanguage).number) }

// read decodes the entry.
func (r ref) read(into *entry) error {
	c, abbrevs := r.unit.cursorAt(r.offset)
	a := abbrevs.next(&c)
	if a == nil {
		return cmp.Or(c.err, errors.New("a reference leads to no entry"))
	}
	r.unit.read(&c, a, into)
	return c.err
}

// declare follows an entry's origins. If a linkage name is wanted it stops at one.
func declare(r ref, wantLinkage bool) (d declaration, err error) {
	var e entry
	for hops := 0; r.unit != nil; hops++ {
		if hops == maxHops {
			return d, errCycle
		}
		if err := r.read(&e); err != nil {
			return d, err
		}
		d.at = r
		d.tag = e.tag
		d.line = cmp.Or(d.line, uint32(e.get(atDeclLine).number))
		if d.fileIn == nil && e.fields.has(atDeclFile) {
			d.file, d.fileIn = uint32(e.get(atDeclFile).number), r.unit
		}
		if wantLinkage && e.fields.has(atLinkageName) {
			d.linkage, err = r.unit.text(e.get(atLinkageName))
			return d, err
		}
		if d.name == "" {
			d.name, err = r.unit.text(e.get(atName))
			if err != nil {
				return d, err
			}
		}
		r, err = r.unit.reference(e.get(atOrigin))
		if err != nil {
			return d, err
		}
	}
	return d, nil
}

// qualified spells a name with its enclosing scopes, as a demangler would. gcc
// gives no linkage name to functions that other units cannot call.
func qualified(d declaration, hops int) (string, error) {
	own := d.name
	switch {
	case own == "" && d.tag == tagNamespace:
		own = "(anonymous namespace)"
	case own == "" || strings.HasPrefix(own, "<lambda"):
		own = "{unnamed type}"
	}
	parent, err := d.at.parent()
	if err != nil || parent.unit == nil || hops == 0 || len(own) == section.MaxString {
		return own, err
	}
	outer, err := declare(parent, false)
	if err != nil {
		return own, err
	}
	prefix, err := qualified(outer, hops-1)
	if closure, unnamed := strings.CutSuffix(prefix, "{unnamed type}"); unnamed && strings.HasPrefix(own, "operator()") {
		prefix = closure + "{lambda}"
	}
	full := prefix + "::" + own
	return full[:min(len(full), section.MaxString)], err
}
