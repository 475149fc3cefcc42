package parse_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"btfilt/parse"
)

func benchmarkParse(b *testing.B, line func(n int) string) {
	var log bytes.Buffer
	for n := range 50_000 {
		log.WriteString(line(n))
	}
	b.SetBytes(int64(log.Len()))
	for b.Loop() {
		parser := parse.NewParser(parse.Options{})
		for chunk := range slices.Chunk(log.Bytes(), 256<<10) {
			parser.Feed(chunk)
		}
		parser.Close()
	}
}

func BenchmarkFrames(b *testing.B) {
	benchmarkParse(b, func(n int) string {
		offset := rand.N(1 << 24)
		return fmt.Sprintf("    #%d %#x  (/srv/app/releases/current/bin/shop+%#x)\n", n%32, 0x55a2a7000000+offset, offset)
	})
}

func BenchmarkOrdinaryText(b *testing.B) {
	benchmarkParse(b, func(n int) string {
		return fmt.Sprintf("2026-03-04T05:06:%02d.%03dZ INFO [worker-%d] request %016x served status=200\n", n%60, n%1000, n%16, rand.Uint64())
	})
}
