//go:build !linux

package mapped

// Populate does nothing here.
func Populate([]byte) {}

// Expect does nothing here.
func Expect([]byte) {}
