package triage

import (
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"btfilt/parse"
	"btfilt/resolve"
)

// stack returns a resolved frame for each "function" or "function@file:line", innermost first.
func stack(calls ...string) (frames []resolve.Frame) {
	for _, call := range calls {
		function, place, _ := strings.Cut(call, "@")
		file, number, _ := strings.Cut(place, ":")
		line, _ := strconv.Atoi(number)
		frames = append(frames, resolve.Frame{Logged: &parse.Frame{}, Locations: []parse.Location{{Function: function, File: file, Line: line}}})
	}
	return frames
}

// nameless returns a frame that has only a runtime address, and perhaps an object.
func nameless(object string, address parse.Address) resolve.Frame {
	return resolve.Frame{Logged: &parse.Frame{Address: address, HasAddress: true}, Object: object}
}

// traceOf gives frames to a trace, which is of a segfault unless it says otherwise.
func traceOf(logged parse.Trace, frames ...resolve.Frame) *resolve.Trace {
	if logged.Crash == "" {
		logged.Crash = "SIGSEGV"
	}
	return &resolve.Trace{Logged: &logged, Frames: frames}
}

func assertEqual[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}
