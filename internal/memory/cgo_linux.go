//go:build cgo

package memory

// The net package links it, unless the build has CGO_ENABLED=0 as a release does.
const hasCLibrary = true
