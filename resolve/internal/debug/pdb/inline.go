package pdb

// maxDepth bounds how deep inline sites may nest.
const maxDepth = 1 << 10

// An inlinee is a function that was inlined into a module.
type inlinee struct {
	start position // which its sites' lines count from
	name  string
	named bool
}

// findInlined adds the inline sites of the function that has just claimed some
// addresses. It returns false if they are damaged.
func (w *walk) findInlined(function symbol, parts []Span) bool {
	c := view(function.nested, 0, function.nested.Size(), &w.inner)
	// The stack has the scope of the function and of each open site.
	w.sites = append(w.sites[:0], int32(len(w.frames)))
	unhit := 0 // open sites from the first that holds no address
	for c.more() {
		k, size := c.head()
		body := cursor{rest: c.take(1, size)}
		switch {
		case k == symInlineSiteEnd && unhit > 0:
			unhit--
		case k == symInlineSiteEnd && len(w.sites) > 1:
			w.sites = w.sites[:len(w.sites)-1]
		case k != symInlineSite && k != symInlineSite2:
		case unhit > 0 || !w.enterSite(k, &body, parts):
			unhit++
		}
		if body.failed || len(w.sites) > maxDepth {
			return false
		}
	}
	return !c.failed
}

// enterSite gives a site those addresses of the enclosing scope that it covers,
// and reports whether there are any.
func (w *walk) enterSite(k kind, c *cursor, parts []Span) bool {
	c.skip(8) // parent and end
	id := itemID(c.u32())
	if k == symInlineSite2 {
		c.u32() // a count of calls
	}
	outer := w.sites[len(w.sites)-1]
	scope := int32(len(w.frames) + 1)
	var function inlinee
	for stretch := range stretches(c, parts) {
		from, to := w.within(stretch.code)
		for i := from; i < to; i++ {
			found := &w.findings[i]
			if found.scope != outer {
				continue
			}
			if !function.named {
				function = w.inlinee(id)
			}
			w.frames = append(w.frames, frame{name: function.name, at: stretch.from(function.start), outer: found.frame})
			found.frame, found.scope = int32(len(w.frames)), scope
			found.depth++
		}
	}
	if function.named {
		w.sites = append(w.sites, scope)
	}
	return function.named
}

// inlinee returns what the module knows of a function, by the ID that its sites use.
func (w *walk) inlinee(id itemID) inlinee {
	if len(w.tables.inlineeLists) > 0 || w.tables.inlinees == nil {
		w.readInlinees()
	}
	function := w.tables.inlinees[id]
	if !function.named {
		name, err := w.inlineeName(id)
		w.note(err)
		function.name, function.named = name, true
		w.tables.inlinees[id] = function
	}
	return function
}

func (w *walk) readInlinees() {
	const listsMoreFiles = 1
	if w.tables.inlinees == nil {
		w.tables.inlinees = map[itemID]inlinee{}
	}
	for _, list := range w.tables.inlineeLists {
		c := view(list, 0, list.Size(), nil)
		signature := c.u32()
		for c.more() {
			id := itemID(c.u32())
			w.tables.inlinees[id] = inlinee{start: position{file: c.u32(), line: c.u32()}}
			if signature == listsMoreFiles {
				c.take(c.u32(), 4)
			}
		}
		if c.failed {
			w.note(damaged("list of inlined functions"))
		}
	}
	w.tables.inlineeLists = w.tables.inlineeLists[:0]
}
