// Package address holds all the arithmetic that leads from a logged number to
// the address that is looked up. It judges nothing: which way to read a number
// is for package place to say.
package address

import (
	"btfilt/parse"
	"btfilt/resolve/internal/image"
	"btfilt/resolve/internal/machine"
	"btfilt/resolve/internal/source"
)

// Nowhere is outside the code of every object.
const Nowhere = ^source.Address(0)

// AsLinked takes a runtime address for a link-time one, as it is in a fixed image.
func AsLinked(runtime parse.Address) source.Address { return source.Address(runtime) }

// AsWritten returns what a number means that was given as a link-time address.
func AsWritten(layout *image.Layout, number source.Address) source.Address {
	if number < layout.OffsetsBelow {
		return layout.Segments[0].Start + number
	}
	return number
}

// InCode reports whether a is in the code, or is the return address of its last call.
func InCode(layout *image.Layout, a source.Address) bool {
	return layout.Text.Contains(a) || layout.Text.Contains(a-1)
}

// FromOffset returns where an offset of the given kind leads, if the layout says.
func FromOffset(file *image.Description, kind parse.Kind, offset parse.Offset) (source.Address, bool) {
	distance := source.Address(offset)
	if kind == parse.FileOffset && file.NoFileOffsets {
		kind = parse.BaseRelative
	}
	switch kind {
	case parse.ELFAddress:
		return AsWritten(&file.Layout, distance), true
	case parse.TextRelative:
		return file.TextSection + distance, file.HasTextSection
	case parse.BaseRelative:
		if len(file.Segments) > 0 {
			return pageStart(file.Segments[0].Start) + distance, true
		}
	case parse.SegmentRelative:
		for segment := range file.CodeSegments() {
			return pageStart(segment.Start) + distance, true
		}
	case parse.FileOffset:
		return fromFileOffset(file, offset)
	}
	return 0, false
}

func fromFileOffset(file *image.Description, offset parse.Offset) (source.Address, bool) {
	for segment := range file.CodeSegments() {
		// A debug-only file keeps its segments' sizes in memory, but not in the file.
		into := uint64(offset) - segment.FileOffset
		if into <= segment.FileSize && segment.FileSize == segment.Size {
			return segment.Start + source.Address(into), true
		}
	}
	if file.Code.Present() {
		return Nowhere, true
	}
	return 0, false
}

// FromMapping returns where an address in a mapping of the file leads.
func FromMapping(file *image.Description, m *parse.Mapping, runtime parse.Address) (source.Address, bool) {
	into := runtime - m.Start
	if m.Kind != parse.SegmentRelative {
		a, ok := FromOffset(file, m.Kind, m.Offset+parse.Offset(into))
		if ok {
			return a, true
		}
	}
	// The log has no file offset, or a debug-only file has lost its own.
	start, ok := mappingStart(file, m)
	if !ok {
		return 0, false
	}
	return start + source.Address(into), true
}

// mappingStart finds the one segment of code that is as long as a mapping, in
// whole pages of some size.
func mappingStart(file *image.Description, m *parse.Mapping) (start source.Address, found bool) {
	for segment := range file.CodeSegments() {
		for _, page := range [...]source.Address{source.PageSize, 16 << 10, 64 << 10} {
			first := roundDown(segment.Start, page)
			end := roundUp(segment.Start+source.Address(segment.Size), page)
			loadable := page == source.PageSize || uint64(page) <= segment.Alignment && source.Address(m.Start)%page == 0
			if !loadable || end-first != source.Address(m.End-m.Start) {
				continue
			}
			if found && first != start {
				return 0, false
			}
			start, found = first, true
		}
	}
	return start, found
}

// FromFirstCode returns where an address leads if its mapping starts at the
// file's first page of code, whatever its length.
func FromFirstCode(file *image.Description, m *parse.Mapping, runtime parse.Address) (source.Address, bool) {
	return FromOffset(file, parse.SegmentRelative, parse.Offset(runtime-m.Start))
}

func pageStart(a source.Address) source.Address { return roundDown(a, source.PageSize) }

func roundDown(a, unit source.Address) source.Address { return a &^ (unit - 1) }

func roundUp(a, unit source.Address) source.Address { return roundDown(a+unit-1, unit) }

// InFunction returns the address at an offset into a function.
func InFunction(start source.Address, offset parse.Size) source.Address {
	return start + source.Address(offset)
}

// FunctionStart returns where a function starts if a lies at an offset into it.
func FunctionStart(a source.Address, offset parse.Size) source.Address {
	return a - source.Address(offset)
}

// SymbolOffset returns how far into a function a lies.
func SymbolOffset(start, a source.Address) parse.Size { return parse.Size(a - start) }

// Bias is what was added to an object's link-time addresses when it was loaded.
type Bias uint64

// Between returns the bias that moves a link-time address to a runtime one.
func Between(linked source.Address, runtime parse.Address) Bias { return Bias(runtime) - Bias(linked) }

// ShownBy returns the bias that a frame with both numbers shows, if a loader
// could have chosen it. Either number may carry the Thumb bit.
func ShownBy(code *machine.Code, linked source.Address, runtime parse.Address) (Bias, bool) {
	bias := Between(code.WithoutThumbBit(linked), runtime) &^ 1
	return bias, bias%source.PageSize == 0
}

// OnlyBias returns the bias that puts a runtime address in the code, if the
// layout's load alignment allows just one.
func OnlyBias(layout *image.Layout, runtime parse.Address) (bias Bias, only bool) {
	step, count := layout.LoadAlignment, 0
	if step == 0 {
		return 0, false
	}
	for _, code := range layout.Text {
		into := (AsLinked(runtime) - code.Start) % step
		for ; into < code.End-code.Start && count < 2; into += step {
			bias = Between(code.Start+into, runtime)
			count++
		}
	}
	return bias, count == 1
}

// Remove returns the link-time address of a runtime one.
func (b Bias) Remove(runtime parse.Address) source.Address { return source.Address(Bias(runtime) - b) }

// A Step is the distance back from where a frame leads to the address that is looked up.
type Step uint8

// StepFor returns the step that leads from a return address into its call, on
// every architecture. Other positions take none.
func StepFor(position parse.Position) Step {
	if position == parse.ReturnAddress || position == parse.ReturnOrAdjusted {
		return 1
	}
	return 0
}

// StepIn is like [StepFor], and also steps over the Thumb bit of a. In an address
// that was adjusted already, that bit is a part of the number.
func StepIn(code *machine.Code, a source.Address, position parse.Position) Step {
	if position == parse.Adjusted {
		return 0
	}
	return Step(a-code.WithoutThumbBit(a)) + StepFor(position)
}

// Back takes the step from a.
func (s Step) Back(a source.Address) source.Address { return a - source.Address(s) }

// IsAlignedAsFunction reports whether a runtime address is a multiple of what compilers align functions to.
func IsAlignedAsFunction(a parse.Address) bool {
	const alignment = 16
	return a != 0 && a%alignment == 0
}

// Unstepped returns what a was, if a producer stepped it back by one byte.
func Unstepped(a source.Address) source.Address { return a + 1 }

// AfterCall undoes a producer's step back into a call, however long that was.
func AfterCall(code *machine.Code, adjusted parse.Address) parse.Address {
	return (adjusted | parse.Address(code.Alignment()-1)) + 1
}

// Restored undoes a producer's step back, of at least so many bytes, from the
// start of an instruction.
func Restored(code *machine.Code, a source.Address, least parse.Size) source.Address {
	if least == 0 {
		a = code.WithoutThumbBit(a)
	}
	return roundUp(a+source.Address(least), source.Address(max(1, code.Alignment())))
}

// IsSteppedFrom reports whether a lies a given step before another address.
func IsSteppedFrom(a, from parse.Address, step parse.Size) bool { return a+parse.Address(step) == from }

// BaseOf returns what a frame's offset counts from, if it has an address too.
func BaseOf(f *parse.Frame) Bias { return Between(source.Address(f.Offset), f.Address) }
