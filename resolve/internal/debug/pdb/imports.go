package pdb

import (
	"sort"
	"strings"

	"btfilt/resolve/internal/msf"
)

// MSVC's link-time code generation inlines functions of other modules. A site then
// names an entry of its module's imports, which names one of the other's exports.

func (id itemID) isImported() bool { return id>>31 != 0 }

// imported returns the real ID that an imported one stands for.
func (f *File) imported(imports msf.Stream, id itemID) (itemID, bool) {
	const indexBits, moduleMask, headSize = 20, 0x7ff, 8
	var offset uint32
	for range id >> indexBits & moduleMask {
		c := view(imports, offset+4, 4, nil)
		offset += headSize + 4*c.u32()
	}
	c := view(imports, offset, headSize, nil)
	name, named := f.names.Text(c.u32())
	index := uint32(id) % (1 << indexBits)
	listed := index < c.u32()
	entry := view(imports, offset+headSize+4*index, 4, nil)
	local := itemID(entry.u32())
	exporter := f.modulesByName()[strings.ToLower(string(name))]
	if !named || !listed || entry.failed || exporter == nil {
		return 0, false
	}
	return f.exported(exporter, local)
}

// indexModules goes by lower-case names, since an import's may differ in case.
func (f *File) indexModules() map[string]*module {
	byName := make(map[string]*module, len(f.modules))
	for i := range f.modules {
		byName[strings.ToLower(string(f.modules[i].name))] = &f.modules[i]
	}
	return byName
}

// exported looks up a module's own ID in its sorted pairs of those and real ones.
func (f *File) exported(m *module, local itemID) (itemID, bool) {
	const pairSize = 8
	pairs := f.exportsOf(m)
	pair := func(i int) (own, global itemID) {
		c := view(pairs, uint32(i)*pairSize, pairSize, nil)
		return itemID(c.u32()), itemID(c.u32())
	}
	count := int(pairs.Size() / pairSize)
	i := sort.Search(count, func(i int) bool {
		own, _ := pair(i)
		return own >= local
	})
	own, global := pair(i)
	return global, i < count && own == local
}

func (f *File) exportsOf(m *module) (pairs msf.Stream) {
	f.exportsLock.Lock()
	defer f.exportsLock.Unlock()
	pairs, known := f.exports[m]
	if !known {
		// Damage shows as a missing export.
		_ = f.eachSubsection(m, func(kind uint32, contents msf.Stream) {
			if kind == subExports {
				pairs = contents
			}
		})
		f.exports[m] = pairs
	}
	return pairs
}
