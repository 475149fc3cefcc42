//go:build race

package memory

// The race detector would take long to shadow a large range.
const hasRaceDetector = true
