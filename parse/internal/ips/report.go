// Package ips reads the JSON crash reports of Apple's systems, a line at a time.
// Their frames mean nothing until the list of images has come, so no rule for one line would do.
package ips

import (
	"strconv"

	"btfilt/parse/internal/model"
)

// maxItems bounds the frames, threads, images and messages of one report, all together.
const maxItems = 1 << 18

// A Report is what matters of one.
type Report struct {
	PID int
	// Exception is Mach's name for it, such as EXC_BAD_ACCESS.
	Exception, Signal, Subtype string
	// Messages are what the program and its libraries said last.
	Messages []string
	// Thrown is where an uncaught exception was raised, and ThrownName and ThrownReason say which.
	Thrown                   []Frame
	ThrownName, ThrownReason string
	Threads                  []Thread
	Images                   []Image
	// Overflowed is set if it had more than is kept.
	Overflowed bool

	faulting    int
	hasFaulting bool
}

// A Thread is one stack.
type Thread struct {
	Frames    []Frame
	triggered bool
}

// A Frame is one entry of a stack.
type Frame struct {
	Offset                     uint64
	Symbol                     string
	SymbolOffset               uint64
	File                       string
	Line                       int
	HasOffset, HasSymbolOffset bool
	Inlined                    bool
	// Added are the lines of an earlier run.
	Added []string
	// Where ends with its last member.
	Where Place

	image    uint64
	hasImage bool
}

// A Place is a part of one line of the log.
type Place struct {
	Site model.Site
	// Number and Offset are those of the raw line.
	Number int
	Offset int64
}

// An Image is a loaded file. One with no base stands for all other memory.
type Image struct {
	Base, Size                uint64
	UUID, Machine, Path, Name string
}

// ImageOf returns the image that a frame's offset counts from, or nil if the report is cut short before it.
func (r *Report) ImageOf(f *Frame) *Image {
	if !f.hasImage || f.image >= uint64(len(r.Images)) {
		return nil
	}
	return &r.Images[f.image]
}

// Crashed reports whether the thread with an index is the one that did.
func (r *Report) Crashed(thread int) bool {
	return r.Threads[thread].triggered || r.hasFaulting && r.faulting == thread
}

// A value is a string, or a number or other word.
type value string

func (v value) number() (n uint64, ok bool) {
	n, err := strconv.ParseUint(string(v), 10, 64)
	if err != nil {
		return 0, false
	}
	return n, true
}

func (v value) int() int {
	n, err := strconv.ParseUint(string(v), 10, 31)
	if err != nil {
		return 0
	}
	return int(n)
}

func (r *Report) set(key string, v value) {
	switch key {
	case "pid":
		r.PID = v.int()
	case "faultingThread":
		r.faulting, r.hasFaulting = v.int(), true
	}
}

func (r *Report) setException(key string, v value) {
	switch key {
	case "type":
		r.Exception = string(v)
	case "signal":
		r.Signal = string(v)
	case "subtype":
		r.Subtype = string(v)
	}
}

func (r *Report) setThrown(key string, v value) {
	switch key {
	case "name":
		r.ThrownName = string(v)
	case "composed_message":
		r.ThrownReason = string(v)
	}
}

func (f *Frame) set(key string, v value) {
	switch key {
	case "imageOffset":
		f.Offset, f.HasOffset = v.number()
	case "imageIndex":
		f.image, f.hasImage = v.number()
	case "symbol":
		f.Symbol = string(v)
	case "symbolLocation":
		f.SymbolOffset, f.HasSymbolOffset = v.number()
	case "sourceFile":
		f.File = string(v)
	case "sourceLine":
		f.Line = v.int()
	case "inline":
		f.Inlined = v == "true"
	}
}

func (i *Image) set(key string, v value) {
	switch key {
	case "base":
		i.Base, _ = v.number() // zero is for none
	case "size":
		i.Size, _ = v.number()
	case "uuid":
		i.UUID = string(v)
	case "arch":
		i.Machine = string(v)
	case "path":
		i.Path = string(v)
	case "name":
		i.Name = string(v)
	}
}
