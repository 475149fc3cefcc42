package parallel

import (
	"iter"
	"slices"
	"testing"
)

func TestEachJobIsDoneOnce(t *testing.T) {
	for _, count := range []int{0, 1, 1000} {
		done := make([]int, count)
		Share(count, func(jobs iter.Seq[int]) {
			for job := range jobs {
				done[job]++
			}
		})
		if !slices.Equal(done, slices.Repeat([]int{1}, count)) {
			t.Errorf("of %d jobs: %v", count, done)
		}
	}
}
