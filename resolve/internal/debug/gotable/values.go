package gotable

import (
	"encoding/binary"
	"errors"
	"sort"
)

// A codeOffset is a distance in bytes from a function's entry.
type codeOffset uint32

// noValue is a value table's answer for code that it does not describe.
const noValue = -1

// A valueTable gives a number, such as a line, to each byte of a function.
type valueTable []valueRun

// A valueRun lasts from the end of the run before it.
type valueRun struct {
	end   codeOffset
	value int32
}

func (t valueTable) at(offset codeOffset) int32 {
	i := sort.Search(len(t), func(i int) bool { return t[i].end > offset })
	if i == len(t) {
		return noValue
	}
	return t[i].value
}

// valueTable decodes the table at start, for a function of the given size. It
// is pairs of a change in value and a length, ended by a change of zero.
func (h *header) valueTable(start uint32, size codeOffset) (valueTable, error) {
	if start == 0 {
		return nil, nil
	}
	var (
		table valueTable
		end   uint64
		value int32 = noValue
	)
	data := tail(h.values, uint64(start))
	for end < uint64(size) {
		change, n := binary.Varint(data)
		if n > 0 && change == 0 && table != nil {
			break
		}
		length, m := binary.Uvarint(data[max(n, 0):])
		if n <= 0 || m <= 0 || length > uint64(size) || uint64(len(table)) > uint64(size) {
			return nil, errors.New("value table is malformed")
		}
		data = data[n+m:]
		value += int32(change)
		end = min(end+length*uint64(h.quantum), uint64(size))
		table = append(table, valueRun{codeOffset(end), value})
	}
	return table, nil
}
