package dwarf

import (
	"sort"
	"sync"
)

// A scope is an entry with children, and the offset where they end.
type scope struct {
	start, end uint32
	tag        tag
}

// scopes are those directly inside one entry, as far as they have been looked for.
type scopes struct {
	mu    sync.Mutex
	found []scope
	next  uint64 // offset of the first child that has not been read
	ended bool
	err   error
}

// parent returns the nearest namespace, type or function around an entry.
// Entries do not link upward, so it descends from the root.
func (r ref) parent() (parent ref, err error) {
	u := r.unit
	at := u.rootOffset
	for range maxHops * 4 {
		inner, _ := u.scopes.get(at, func() (*scopes, error) { return u.scopesIn(at), nil })
		around, found, err := inner.around(r)
		if !found {
			return parent, err
		}
		at = uint64(around.start)
		if around.tag != tagBlock {
			parent = ref{u, at}
		}
	}
	return parent, nil
}

func (t tag) isScope() bool {
	switch t {
	case tagModule, tagNamespace, tagClass, tagStruct, tagUnion, tagEnum, tagSubprogram, tagInlined, tagBlock:
		return true
	}
	return false
}

// scopesIn returns none yet of the entry at offset.
func (u *unit) scopesIn(offset uint64) *scopes {
	c, abbrevs := u.cursorAt(offset)
	if a := abbrevs.next(&c); a != nil {
		u.skip(&c, a)
	}
	return &scopes{next: c.offset(), ended: c.err != nil, err: c.err}
}

// around returns the scope that has an entry among its descendants.
func (s *scopes) around(r ref) (scope, bool, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.ended && s.next < r.offset {
		s.readUpTo(r)
	}
	i := sort.Search(len(s.found), func(i int) bool { return uint64(s.found[i].end) > r.offset })
	if i == len(s.found) || uint64(s.found[i].start) >= r.offset {
		return scope{}, false, s.err
	}
	return s.found[i], true, nil
}

func (s *scopes) readUpTo(r ref) {
	c, abbrevs := r.unit.cursorAt(s.next)
	for c.offset() < r.offset {
		abbrevs.skimLeaves(&c)
		start := c.offset()
		a := abbrevs.next(&c)
		if a == nil {
			s.ended = true
			break
		}
		r.unit.skipTree(&c, abbrevs, a)
		if a.hasChildren && a.tag.isScope() {
			s.found = append(s.found, scope{uint32(start), uint32(c.offset()), a.tag})
			r.unit.scopeCount.Add(1)
		}
	}
	s.next, s.err = c.offset(), c.err
}

// skipTree passes over the entry whose code was just read, and its children.
func (u *unit) skipTree(c *cursor, abbrevs *abbrevTable, a *abbrev) {
	for depth := 0; ; a = abbrevs.next(c) {
		switch {
		case a == nil:
			depth--
		case !a.hasChildren:
			u.skip(c, a)
		default:
			if !u.leap(c, a) {
				u.skip(c, a)
				depth++
			}
		}
		if depth == 0 || c.err != nil {
			return
		}
		opened, _ := abbrevs.skim(c, true)
		depth += opened
	}
}
