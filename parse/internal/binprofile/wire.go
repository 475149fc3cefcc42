package binprofile

import (
	"encoding/binary"
	"errors"
)

// This file has as much of protobuf's encoding as it takes to recognise a profile,
// and to sum and measure it before pprof's library decodes it.

// A tag is a field's number and wire type.
type tag uint64

const (
	varint    tag = 0
	fixed64   tag = 1
	delimited tag = 2
	fixed32   tag = 5
)

// The fields of profile.proto's Profile, and then of its Sample.
const (
	sampleTypeTag = 1<<3 | delimited
	sampleTag     = 2<<3 | delimited
	mappingTag    = 3<<3 | delimited
	locationTag   = 4<<3 | delimited
	functionTag   = 5<<3 | delimited
	stringTag     = 6<<3 | delimited
	periodTypeTag = 11<<3 | delimited
	commentsTag   = 13<<3 | delimited

	valueTag  = 2<<3 | varint
	valuesTag = 2<<3 | delimited
)

func (t tag) number() uint64 { return uint64(t >> 3) }

func (t tag) wireType() tag { return t & 7 }

// maxField is far more than any name, or any stack of the greatest depth, takes.
const maxField = 1 << 20

var (
	errPartial  = errors.New("a field ends early")
	errEncoding = errors.New("a field is no protobuf, or is over the limit of 1 MiB")
)

// A field lies in some bytes. Its body is what follows the tag and any length.
type field struct {
	tag       tag
	raw, body []byte
}

// measureField needs only the start of a field. It returns where the body starts and ends.
func measureField(data []byte) (t tag, start, end int, err error) {
	number, start := binary.Uvarint(data)
	t = tag(number)
	value, size := binary.Uvarint(data[max(start, 0):])
	switch {
	case start == 0:
		return t, 0, 0, errPartial
	case start < 0 || t.number() == 0:
	case t.wireType() == fixed64:
		return t, start, start + 8, nil
	case t.wireType() == fixed32:
		return t, start, start + 4, nil
	case size == 0:
		return t, 0, 0, errPartial
	case size > 0 && t.wireType() == varint:
		return t, start, start + size, nil
	case size > 0 && t.wireType() == delimited && value <= maxField:
		return t, start + size, start + size + int(value), nil
	}
	return t, 0, 0, errEncoding
}

// cutField returns the first field of data, and the rest.
func cutField(data []byte) (f field, rest []byte, err error) {
	t, start, end, err := measureField(data)
	if err == nil && end > len(data) {
		err = errPartial
	}
	if err != nil {
		return field{tag: t}, nil, err
	}
	return field{t, data[:end], data[start:end]}, data[end:], nil
}

func appendDelimited(data []byte, t tag, body []byte) []byte {
	data = binary.AppendUvarint(data, uint64(t))
	return append(binary.AppendUvarint(data, uint64(len(body))), body...)
}
