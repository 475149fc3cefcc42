package binprofile

import (
	"encoding/binary"
	"errors"
	"io"
	"slices"
)

// A condenser copies a protobuf, and makes one sample of all that differ only in their
// values. pprof's library holds all that it is given, in many times the space.
type condenser struct {
	*cursor
	out       []byte // all but the samples
	samples   []rawSample
	sampleIDs map[string]int

	// These are reused.
	key    []byte
	values []int64
}

type rawSample struct {
	key    string // its fields, apart from the values
	values []int64
}

func condense(from *cursor) ([]byte, error) {
	c := condenser{cursor: from, sampleIDs: map[string]int{}}
	for f, ok := c.next(); ok; f, ok = c.next() {
		if f.tag == sampleTag {
			c.addSample(f.body)
			continue
		}
		c.hold(decodedSize(f))
		c.out = append(c.out, f.raw...)
	}
	if c.err != nil {
		return nil, c.err
	}
	var body []byte
	for _, s := range c.samples {
		body = append(body[:0], s.key...)
		for _, value := range s.values {
			body = binary.AppendUvarint(append(body, byte(valueTag)), uint64(value))
		}
		c.out = appendDelimited(c.out, sampleTag, body)
	}
	return c.out, nil
}

// next returns a field that is valid until the next call.
func (c *condenser) next() (f field, ok bool) {
	head, readErr := c.in.Peek(2 * binary.MaxVarintLen64)
	if len(head) == 0 && errors.Is(readErr, io.EOF) {
		return field{}, false
	}
	t, start, end, err := measureField(head)
	switch {
	case errors.Is(err, errPartial) && readErr != nil:
		c.fail(readErr)
	case err != nil:
		c.fail(damaged(err))
	}
	raw := c.take(end)
	return field{t, raw, raw[start:]}, c.err == nil
}

func (c *condenser) addSample(body []byte) {
	if err := c.split(body); err != nil {
		c.fail(damaged(err))
		return
	}
	i, known := c.sampleIDs[string(c.key)]
	if !known {
		c.hold(decodedSize(field{tag: sampleTag, body: body}))
		key := string(c.key)
		c.sampleIDs[key] = len(c.samples)
		c.samples = append(c.samples, rawSample{key, slices.Clone(c.values)})
		return
	}
	totals := c.samples[i].values
	if len(totals) != len(c.values) {
		c.fail(damaged(errors.New("its samples differ in their number of values")))
		return
	}
	for j, value := range c.values {
		totals[j] = sum(totals[j], value)
	}
}

// split parts a sample into its key and values.
func (c *condenser) split(body []byte) error {
	c.key, c.values = c.key[:0], c.values[:0]
	for len(body) > 0 {
		f, rest, err := cutField(body)
		if err != nil {
			return err
		}
		body = rest
		if f.tag != valueTag && f.tag != valuesTag {
			c.key = append(c.key, f.raw...)
			continue
		}
		for packed := f.body; len(packed) > 0; {
			value, size := binary.Uvarint(packed)
			if size <= 0 {
				return errEncoding
			}
			c.values = append(c.values, int64(value))
			packed = packed[size:]
		}
	}
	return nil
}

// decodedSize estimates the memory that a field will take. One byte can be a whole
// number in a list, and two a whole line or label.
func decodedSize(f field) int {
	const perField, perByte, perPart = 256, 20, 128
	if f.tag == stringTag {
		return perField + 2*len(f.body)
	}
	size := perField + perByte*len(f.body)
	for part, rest, err := cutField(f.body); err == nil; part, rest, err = cutField(rest) {
		if part.tag.wireType() == delimited {
			size += perPart
		}
	}
	return size
}
