package assemble

import (
	"math"

	"btfilt/parse/internal/dialect"
)

// A weighing is what the latest heading of a profile said, and whose that was.
type weighing struct {
	dialect.Weighing
	producer string
}

func (s *stream) noteWeighing(e *dialect.Event) { s.weighing = weighing{*e.Weighing, e.Dialect.Name} }

func (s *stream) weighingOf(e *dialect.Event) dialect.Weighing {
	if s.weighing.producer != e.Dialect.Name {
		return dialect.Weighing{}
	}
	return s.weighing.Weighing
}

// unsample turns the blocks and bytes that were sampled into an estimate of all. A
// block is sampled with a chance of 1 - exp(-size/rate), so small ones stand for many.
func (s *stream) unsample(e *dialect.Event) {
	rate, p := s.weighingOf(e).Rate, e.Profile
	for i := 0; rate > 1 && i+1 < len(p.Weights); i += 2 {
		blocks, bytes := &p.Weights[i], &p.Weights[i+1]
		if blocks.Value == 0 || bytes.Value == 0 {
			continue
		}
		size := float64(bytes.Value) / float64(blocks.Value)
		factor := -1 / math.Expm1(-size/float64(rate))
		blocks.Value, bytes.Value = scaled(blocks.Value, factor), scaled(bytes.Value, factor)
		if bytes.Default {
			p.Count = bytes.Value
		}
	}
}

func scaled(value uint64, factor float64) uint64 { return uint64(min(float64(value)*factor, 1<<63)) }
