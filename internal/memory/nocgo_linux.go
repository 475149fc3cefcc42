//go:build !cgo

package memory

const hasCLibrary = false
