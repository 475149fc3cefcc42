package triage

import (
	"strings"
	"testing"

	"btfilt/parse"
	"btfilt/resolve"
)

func TestApplesFramesStayOutOfSignatures(t *testing.T) {
	var frames []resolve.Frame
	for _, call := range []string{
		"libsystem_kernel.dylib`__pthread_kill", "libswiftCore.dylib`swift_unexpectedError", "libobjc.A.dylib`lookUpImpOrForward", "shop`add",
		"com.apple.AppKit`run", "/System/Library/PrivateFrameworks/Shelf.framework/Shelf`stock", "UIKitCore`send", "libswiftDispatch.dylib`submit",
		"libdispatch.dylib`drain", "CoreFoundation`spin", "libcart.dylib`checkout", "dyld`start",
	} {
		object, function, _ := strings.Cut(call, "`")
		frames = append(frames, resolve.Frame{Logged: &parse.Frame{}, Object: object, Locations: []parse.Location{{Function: function}}})
	}
	assertEqual(t, "signature", NewSigner(nil).sign(traceOf(parse.Trace{}, frames...), "").signature, "SIGSEGV: add < checkout")
}

func TestAssertionIsOneBugOnBothSystems(t *testing.T) {
	sign := func(title string) string {
		return NewSigner(nil).sign(traceOf(parse.Trace{Crash: "assertion", Title: title}), "").signature
	}
	assertEqual(t, "signature", sign("Assertion failed: (count(cart) > 0)"), sign("Assertion `count(cart) > 0' failed"))
}
