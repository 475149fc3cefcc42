//go:build !linux

package mapped

// Populate does nothing here.
func Populate([]byte) {}
