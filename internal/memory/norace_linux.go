//go:build !race

package memory

const hasRaceDetector = false
