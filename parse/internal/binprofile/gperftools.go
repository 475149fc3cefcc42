package binprofile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"math/bits"

	"btfilt/parse/internal/model"
)

// gperftools' layout is in the words of the machine that wrote it:
//
//	0 3 0 PERIOD 0          the period is in microseconds
//	COUNT DEPTH ADDRESS...  any number of these
//	0 1 0
//
// The memory map follows as text.

// A wordLayout is how a machine stores a word.
type wordLayout struct {
	size  int
	order binary.ByteOrder
}

func (w wordLayout) decode(word []byte) uint64 {
	if w.size == 4 {
		return uint64(w.order.Uint32(word))
	}
	return w.order.Uint64(word)
}

type gperftoolsReader struct {
	*cursor
	words    wordLayout
	profile  Profile
	stackIDs map[string]int // by the bytes of their addresses
	placeIDs map[model.Address]PlaceID
}

func readGperftools(c *cursor, words wordLayout) (*Profile, error) {
	r := gperftoolsReader{cursor: c, words: words, stackIDs: map[string]int{}, placeIDs: map[model.Address]PlaceID{}}
	magic := r.take(3 * words.size)
	if !bytes.Equal(magic, words.magic()) {
		r.fail(damaged(errors.New("its header is not that of gperftools, though its records are")))
	}
	period := r.word()
	r.word()
	r.readRecords()
	r.readMap()
	if r.err != nil {
		return nil, r.err
	}
	p := &r.profile
	p.Callers = model.ReturnAddress
	if period == 0 { // Thrift counts calls, and takes its stacks with backtrace()
		p.Dialect, p.Leaf, p.Measures = "thrift-binary", model.ReturnAddress, []Measure{{"calls", "count"}}
		return p, nil
	}
	p.Dialect, p.Leaf, p.Measures = "gperftools-cpu", model.Exact, []Measure{{"samples", "count"}, {"cpu", "nanoseconds"}}
	for i := range p.Stacks {
		s := &p.Stacks[i]
		s.Values = append(s.Values, product(s.Values[0], product(period, 1000)))
	}
	return p, nil
}

// product sticks at the most that pprof's signed numbers can hold.
func product(a, b uint64) uint64 {
	high, low := bits.Mul64(a, b)
	if high > 0 {
		return math.MaxInt64
	}
	return min(low, math.MaxInt64)
}

func (r *gperftoolsReader) word() uint64 { return r.words.decode(r.take(r.words.size)) }

func (r *gperftoolsReader) readRecords() {
	for {
		count := r.word()
		depth := r.word()
		if depth > maxDepth {
			r.fail(damaged(errTooDeep))
			return
		}
		addresses := r.take(int(depth) * r.words.size)
		switch {
		case r.err != nil, count == 0 && depth == 1 && r.words.decode(addresses) == 0:
			return
		case count == 0 && depth == 0: // as in a file whose end was never written
			r.fail(damaged(errors.New("it has zeros in place of a record")))
			return
		}
		total := &r.stackOf(addresses).Values[0]
		*total = uint64(sum(int64(*total), int64(min(count, math.MaxInt64))))
	}
}

func (r *gperftoolsReader) stackOf(addresses []byte) *Stack {
	const perStack = 160
	i, known := r.stackIDs[string(addresses)]
	if !known {
		r.hold(perStack + 2*len(addresses))
		places := make([]PlaceID, len(addresses)/r.words.size)
		for j := range places {
			places[j] = r.placeOf(model.Address(r.words.decode(addresses[j*r.words.size:])))
		}
		i = len(r.profile.Stacks)
		r.stackIDs[string(addresses)] = i
		r.profile.Stacks = append(r.profile.Stacks, Stack{Places: places, Values: make([]uint64, 1, 2)})
	}
	return &r.profile.Stacks[i]
}

func (r *gperftoolsReader) placeOf(address model.Address) PlaceID {
	const perPlace = 100
	id, known := r.placeIDs[address]
	if !known {
		r.hold(perPlace)
		id = PlaceID(len(r.profile.Places))
		r.placeIDs[address] = id
		r.profile.Places = append(r.profile.Places, Place{Address: address})
	}
	return id
}

// readMap allows for none, since Thrift writes none if it cannot read its own.
func (r *gperftoolsReader) readMap() {
	const maxMap = 64 << 20
	if r.err != nil {
		return
	}
	text, err := io.ReadAll(io.LimitReader(r.in, maxMap+1))
	switch {
	case err != nil:
		r.fail(err)
	case len(text) > maxMap:
		r.fail(fmt.Errorf("the profile's memory map is over the limit of %d MiB", maxMap>>20))
	case bytes.IndexByte(text, 0) >= 0:
		r.fail(damaged(errors.New("binary data follows its last record")))
	case len(text) > 0 && text[len(text)-1] != '\n':
		r.fail(errCutShort)
	}
	r.profile.MapText = text
}
