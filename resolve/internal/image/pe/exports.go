package pe

import (
	"debug/pe"
	"encoding/binary"
	"iter"
	"slices"

	"btfilt/resolve/internal/image"
	"btfilt/resolve/internal/source"
)

// exports is the table of what a file exports by name. A name's index is its RVA.
type exports struct {
	*file
	// names and ordinals have an entry for each name. An ordinal is an index into addresses.
	names, ordinals, addresses []byte
}

func (f *file) exports() exports {
	const addressCountAt, nameCountAt, addressesAt, namesAt, ordinalsAt = 20, 24, 28, 32, 36
	header := f.directory(pe.IMAGE_DIRECTORY_ENTRY_EXPORT)
	array := func(at, countAt, size uint64) []byte {
		return upTo(f.from(rva(uint32At(header, at))), 0, size*uint64(uint32At(header, countAt)))
	}
	return exports{f, array(namesAt, nameCountAt, 4), array(ordinalsAt, nameCountAt, 2), array(addressesAt, addressCountAt, 4)}
}

func (t exports) count() int { return min(len(t.names)/4, len(t.ordinals)/2) }

// Len allows for a thunk and a function under each name.
func (t exports) Len() int { return 2 * t.count() }

func (t exports) Symbols() iter.Seq[image.Symbol] {
	unwind := t.unwindTable()
	return func(yield func(image.Symbol) bool) {
		var callees []source.Address
		if t.Machine == pe.IMAGE_FILE_MACHINE_I386 && t.count() > 0 {
			callees = t.callees()
		}
		for i := range t.count() {
			ordinal := binary.LittleEndian.Uint16(t.ordinals[2*i:])
			for _, symbol := range t.symbolsAt(rva(uint32At(t.addresses, 4*uint64(ordinal))), unwind) {
				if next, _ := slices.BinarySearch(callees, symbol.Start+1); next < len(callees) {
					symbol.End = min(symbol.End, callees[next])
				}
				symbol.Name, symbol.Exported = image.NameIndex(uint32At(t.names, 4*uint64(i))), true
				if !yield(symbol) {
					return
				}
			}
		}
	}
}

// symbolsAt returns the code that an export stands for: its function, after the
// thunk that leads there if it has one.
func (t exports) symbolsAt(start rva, unwind unwindTable) []image.Symbol {
	symbol, inCode := unwind.symbolAt(start)
	if !inCode || t.isForwarded(start) {
		return nil
	}
	target, isThunk := t.thunkTarget(start)
	if !isThunk || symbol.Sized {
		return []image.Symbol{symbol}
	}
	function, inCode := unwind.symbolAt(target)
	if !inCode {
		return []image.Symbol{symbol}
	}
	symbol.End, symbol.Sized = symbol.Start+jumpSize, true
	return []image.Symbol{symbol, function}
}

// isForwarded reports whether an export's address is only that of a name in another DLL.
func (t exports) isForwarded(at rva) bool {
	table := t.directories[pe.IMAGE_DIRECTORY_ENTRY_EXPORT]
	return uint32(at)-table.VirtualAddress < table.Size
}

const jumpSize = 5

// thunkTarget reads one of the jumps that an incremental link packs side by side,
// and exports in place of their functions. A function that is only a tail call
// has padding around its jump, or other code.
func (t exports) thunkTarget(at rva) (rva, bool) {
	const jump, leastInRow = 0xe9, 3
	isJump := func(at rva) bool {
		code := t.from(at)
		return len(code) >= jumpSize && code[0] == jump
	}
	if t.Machine == pe.IMAGE_FILE_MACHINE_ARM64 || !isJump(at) {
		return 0, false
	}
	first, last := at, at
	for last-first < (leastInRow-1)*jumpSize {
		switch {
		case isJump(first - jumpSize):
			first -= jumpSize
		case isJump(last + jumpSize):
			last += jumpSize
		default:
			return 0, false
		}
	}
	return at + jumpSize + rva(uint32At(t.from(at), 1)), true
}

// Name leaves an underscore, since x86's linkers have taken off the one that they add.
func (t exports) Name(i image.NameIndex) []byte {
	name := beforeNUL(t.from(rva(i)))
	if t.Machine == pe.IMAGE_FILE_MACHINE_I386 {
		name, _ = withoutArgumentSize(name)
	}
	return name
}
