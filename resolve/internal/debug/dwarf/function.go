package dwarf

import (
	"errors"
	"iter"

	"btfilt/resolve/internal/source"
)

const (
	// maxDepth bounds the nesting of entries.
	maxDepth = 4096
	// maxChain bounds the functions at one address, and so the text of a frame.
	maxChain = 256
)

var errTooDeep = errors.New("entries are nested too deeply")

// A function is a subprogram or an inlined call that holds a wanted address.
type function struct {
	entry      uint64 // offset in the unit
	caller     link   // none for a subprogram
	outermost  link   // the subprogram
	depth      int32  // 1 for a subprogram
	name       name
	calledFrom position // where the caller made this call
}

// A link is an index into functions.all, whose first element stands for none.
type link int32

const none link = 0

// functions holds the inline chain of each address of a group.
type functions struct {
	all       []function
	innermost []link
}

func (fs *functions) chain(i int) iter.Seq[*function] {
	return func(yield func(*function) bool) {
		for at := fs.innermost[i]; at != none; at = fs.all[at].caller {
			if !yield(&fs.all[at]) {
				return
			}
		}
	}
}

// outermost returns the zero function if the address has none.
func (fs *functions) outermost(i int) *function { return &fs.all[fs.all[fs.innermost[i]].outermost] }

// totalDepth counts an address with no function as one location.
func (fs *functions) totalDepth() (total int) {
	for _, at := range fs.innermost {
		total += max(1, int(fs.all[at].depth))
	}
	return total
}

// A walk matches the entries of one unit against sorted addresses.
type walk struct {
	functions
	unit      *unit
	addresses []source.Address
	missing   int // addresses with no function yet
	ranges    rangeReader
	entry     entry
	parents   []link

	// What it has leapt over: these namespaces, and anything else.
	namespaces []uint64
	leapt      bool
}

// findFunctions returns what it found even if it met damage. If the unit's
// subprograms are known, it reads only those that it needs.
func (w *walk) findFunctions(u *unit, text Text, known *outline, addresses []source.Address) (functions, error) {
	w.unit = u
	w.addresses = addresses
	w.missing = len(addresses)
	w.ranges.text = text
	w.ranges.bytesRead = 0
	w.all = zeroed(w.all, 1)
	w.innermost = zeroed(w.innermost, len(addresses))
	if subprograms, isListed := known.holding(addresses, u, text); isListed {
		for _, offset := range subprograms {
			if err := w.run(offset, inNamespaces); err != nil {
				return w.functions, u.damage(err)
			}
		}
		return w.functions, nil
	}
	// gcc puts nearly all functions at the top, and else in namespaces. Lambdas and
	// the like can lie inside types and other functions, where only a last walk looks.
	w.namespaces, w.leapt = w.namespaces[:0], false
	err := w.run(u.rootOffset, topLevel)
	for i := 0; i < len(w.namespaces) && err == nil && w.missing > 0; i++ {
		err = w.run(w.namespaces[i], inNamespaces)
	}
	if err == nil && w.leapt && w.missing > 0 {
		err = w.run(u.rootOffset, everywhere)
	}
	return w.functions, u.damage(err)
}

// A reach is where a walk looks for functions, if sibling links let it leap over the rest.
type reach uint8

const (
	topLevel reach = iota
	inNamespaces
	everywhere
)

// run walks the entry at root and its children.
func (w *walk) run(root uint64, where reach) error {
	u := w.unit
	c, abbrevs := u.cursorAt(root)
	mayLeap := where != everywhere
	inside := none           // the matched function whose children are being read
	parents := w.parents[:0] // the value of inside around each open entry
	unfinished := 0          // how many of those are not none
	for !c.done() && (w.missing > 0 || inside != none || unfinished > 0) && (len(parents) > 0 || c.offset() == root) {
		if inside == none && len(parents) > 0 {
			opened, leapt := abbrevs.skim(&c, mayLeap)
			parents = append(parents, make([]link, opened)...)
			w.leapt = w.leapt || leapt
		}
		if len(parents) > maxDepth {
			c.fail(errTooDeep)
		}
		if c.done() {
			break
		}
		start := c.offset()
		a := abbrevs.next(&c)
		if a == nil {
			if last := len(parents) - 1; last >= 0 && c.err == nil {
				inside = parents[last]
				parents = parents[:last]
				if inside != none {
					unfinished--
				}
			}
			continue
		}

		below := none
		isNamespace := a.tag == tagNamespace || a.tag == tagModule
		switch {
		case (a.tag == tagSubprogram || a.tag == tagInlined && inside != none) && a.hasCode():
			u.read(&c, a, &w.entry)
			below = w.match(&c, start, inside)
			if next := w.entry.sibling(); below == none && mayLeap && next >= c.offset() {
				c.seek(next)
				w.leapt = true
				continue
			}
		case !a.hasChildren:
			u.skip(&c, a)
		case inside != none && (a.tag == tagBlock || a.tag == tagTryBlock || a.tag == tagCatchBlock):
			u.skip(&c, a)
			below = inside
		case mayLeap && len(parents) > 0 && (!isNamespace || where == topLevel):
			if !u.leap(&c, a) {
				u.skip(&c, a)
				break
			}
			if isNamespace {
				w.namespaces = append(w.namespaces, start)
			} else {
				w.leapt = true
			}
			continue
		default:
			u.skip(&c, a)
		}
		if a.hasChildren && c.err == nil {
			if inside != none {
				unfinished++
			}
			parents = append(parents, inside)
			inside = below
		}
	}
	if c.err != nil {
		w.forget(append(parents, inside))
	}
	w.parents = parents
	return c.err
}

// match records the entry just read as the innermost function of the addresses
// it covers, and returns it if there are any.
func (w *walk) match(c *cursor, offset uint64, caller link) link {
	e := &w.entry
	ranges, err := w.ranges.of(w.unit, e)
	if err != nil {
		c.fail(err)
	}
	if c.err != nil {
		return none
	}
	self := link(len(w.all))
	// A subprogram takes addresses that have no function yet, and an inlined
	// call those of its own subprogram.
	owner, outermost := none, self
	if e.tag == tagSubprogram {
		caller = none
	} else {
		owner = w.all[caller].outermost
		outermost = owner
	}
	matched := false
	for _, r := range ranges {
		for i, to := within(w.addresses, r); i < to; i++ {
			if w.innermost[i] != self && w.all[w.innermost[i]].outermost == owner {
				if w.innermost[i] == none {
					w.missing--
				}
				w.innermost[i] = self
				matched = true
			}
		}
	}
	if !matched {
		return none
	}
	if w.all[caller].depth == maxChain {
		c.fail(errTooDeep)
	}
	w.all = append(w.all, function{
		entry: offset, caller: caller, outermost: outermost, depth: w.all[caller].depth + 1,
		calledFrom: position{uint32(e.get(atCallFile).number), uint32(e.get(atCallLine).number), uint32(e.get(atCallColumn).number),
			uint32(e.get(atDiscriminator).number)},
	})
	return self
}

// forget drops the chains of functions that were not read to their end: the
// line could belong to an inlined call that was never seen.
func (w *walk) forget(unfinished []link) {
	dropped := map[link]bool{}
	for _, f := range unfinished {
		dropped[w.all[f].outermost] = true
	}
	for i, at := range w.innermost {
		if dropped[w.all[at].outermost] {
			w.innermost[i] = none
		}
	}
}
