package ips

import (
	"bytes"
	"encoding/json"
	"sync"

	"btfilt/parse/internal/pattern"
	"btfilt/parse/internal/unwrap"
)

// Hints are in each line at which [Starts] can hold.
const Hints = "bug_type|procRole|coalitionID|faultingThread|lastExceptionBacktrace|EXC_"

// Files of other types have the same first line, and then text.
var crashHeader = sync.OnceValue(func() *pattern.Pattern { return pattern.MustCompile(`"bug_type" *: *"309"`, nil) })

var telltale = sync.OnceValue(func() *pattern.Pattern {
	return pattern.MustCompile(`"(?:procRole|coalitionID|faultingThread|lastExceptionBacktrace)" *:|"exception" *: *\{[^{]*"EXC_`, nil)
})

// Starts reports whether a line is a report's first, or shows that it lies in one whose start is missing.
func Starts(line []byte) bool { return crashHeader().Matches(line) || telltale().Matches(line) }

// IsHeader reports whether a line is a report's first. The second value can give the type too.
func IsHeader(line []byte) bool {
	return crashHeader().Matches(line) && bytes.HasPrefix(bytes.TrimLeft(line, " \t"), []byte(`{"`)) && !telltale().Matches(line)
}

// A role says what an object or array is to a report.
type role uint8

const (
	other role = iota
	top
	exception
	thrown
	messages
	threads
	thread
	stack
	frame
	added
	images
	image
)

// A Reader reads one report.
type Reader struct {
	Report

	open  []container
	key   string
	items int
	// stack and frame are those being read.
	stack *[]Frame
	frame Frame

	pastHeader, done bool
}

type container struct {
	role    role
	isArray bool
	// wantsKey is set where an object's next string is a key.
	wantsKey bool
}

// Done reports whether the report has ended.
func (r *Reader) Done() bool { return r.done }

// Read takes a line, which has to be a piece of JSON. Locate says where a part of it lies in the log.
func (r *Reader) Read(line []byte, locate func(start, end int) Place) {
	frameStart := len(line) - len(bytes.TrimLeft(line, " \t"))
	for token := range unwrap.JSONTokens(line) {
		text := line[token.Start:token.End]
		if len(r.open) == 0 && text[0] != '{' { // the start is missing
			r.open = append(r.open, container{role: top, wantsKey: true})
		}
		before := r.role()
		if !r.take(text) {
			continue
		}
		switch now := r.role(); {
		case now != frame:
		case before == stack:
			frameStart = token.Start
		default:
			r.frame.Where = locate(frameStart, token.End)
		}
	}
}

func (r *Reader) role() role {
	if len(r.open) == 0 {
		return other
	}
	return r.open[len(r.open)-1].role
}

// take reports whether a token has begun or ended a value.
func (r *Reader) take(token []byte) bool {
	if r.done {
		return false
	}
	switch token[0] {
	case '{', '[':
		r.enter(token[0] == '[')
		return true
	case '}', ']':
		r.leave()
		return true
	}
	inner := &r.open[len(r.open)-1]
	switch {
	case token[0] == ':':
	case token[0] == ',':
		inner.wantsKey = !inner.isArray
	case inner.wantsKey:
		inner.wantsKey = false
		r.key = string(valueOf(token))
	default:
		if inner.role != other {
			r.set(inner.role, valueOf(token))
		}
		return true
	}
	return false
}

func valueOf(token []byte) value {
	var text string
	if bytes.IndexByte(token, '\\') < 0 || json.Unmarshal(token, &text) != nil {
		return value(bytes.Trim(token, `"`))
	}
	return value(text)
}

// roleIn returns that of what opens next.
func (r *Reader) roleIn(outer role, isArray bool) role {
	type member struct {
		of      role
		key     string
		isArray bool
	}
	switch (member{outer, r.key, isArray}) {
	case member{top, "exception", false}:
		return exception
	case member{top, "exceptionReason", false}:
		return thrown
	case member{top, "asi", false}:
		return messages
	case member{top, "threads", true}:
		return threads
	case member{top, "lastExceptionBacktrace", true}, member{thread, "frames", true}:
		return stack
	case member{top, "usedImages", true}:
		return images
	case member{frame, unwrap.MemberKey, true}:
		return added
	}
	switch {
	case outer == messages:
		return messages
	case isArray:
	case outer == threads:
		return thread
	case outer == stack:
		return frame
	case outer == images:
		return image
	}
	return other
}

func (r *Reader) enter(isArray bool) {
	const maxDepth = 64
	outer := r.role()
	inner := r.roleIn(outer, isArray)
	if len(r.open) == 0 {
		inner = top
	}
	if inner != other && !r.hasRoom() {
		inner = other
	}
	r.open = append(r.open, container{role: inner, isArray: isArray, wantsKey: !isArray})
	r.done = len(r.open) > maxDepth
	switch {
	case inner == thread:
		r.Threads = append(r.Threads, Thread{})
	case inner == image:
		r.Images = append(r.Images, Image{})
	case inner == frame:
		r.frame = Frame{}
	case inner == stack && outer == top:
		r.stack = &r.Thrown
	case inner == stack:
		r.stack = &r.Threads[len(r.Threads)-1].Frames
	}
}

func (r *Reader) hasRoom() bool {
	r.items++
	r.Overflowed = r.items > maxItems
	return !r.Overflowed
}

func (r *Reader) leave() {
	if r.role() == frame && r.frame.HasOffset {
		*r.stack = append(*r.stack, r.frame)
	}
	r.open = r.open[:len(r.open)-1]
	// The first line is a value of its own, which says none of these.
	r.done = len(r.open) == 0 && (r.Exception != "" || len(r.Threads) > 0 || r.pastHeader)
	r.pastHeader = r.pastHeader || len(r.open) == 0
}

func (r *Reader) set(of role, v value) {
	switch of {
	case top:
		r.Report.set(r.key, v)
	case exception:
		r.setException(r.key, v)
	case thrown:
		r.setThrown(r.key, v)
	case thread:
		latest := &r.Threads[len(r.Threads)-1]
		latest.triggered = latest.triggered || r.key == "triggered" && v == "true"
	case frame:
		r.frame.set(r.key, v)
	case image:
		r.Images[len(r.Images)-1].set(r.key, v)
	case messages:
		if r.hasRoom() {
			r.Messages = append(r.Messages, string(v))
		}
	case added:
		if r.hasRoom() {
			r.frame.Added = append(r.frame.Added, string(v))
		}
	default:
	}
}
