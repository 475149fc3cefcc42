package assemble

import (
	"math"
	"time"

	"btfilt/parse/internal/dialect"
	"btfilt/parse/internal/model"
)

// A weighing is what the latest heading of a profile said, whose that was, and where.
// Its Total and Trailer are what has yet to come.
type weighing struct {
	dialect.Weighing
	producer *dialect.Dialect
	line     int
}

func (s *stream) noteWeighing(e *dialect.Event) {
	s.leaveProfile()
	s.weighing = weighing{*e.Weighing, e.Dialect, s.line.Number}
}

func (s *stream) weighingOf(e *dialect.Event) dialect.Weighing {
	if s.weighing.producer == nil || s.weighing.producer.Name != e.Dialect.Name {
		return dialect.Weighing{}
	}
	return s.weighing.Weighing
}

// weigh turns the numbers of an entry into weights, as its profile's heading says.
func (s *stream) weigh(e *dialect.Event) {
	w, p := s.weighingOf(e), e.Profile
	if p.Weights == nil && w.Measure.Name != "" {
		p.Weights = []model.Weight{{Measure: w.Measure, Value: p.Count, Default: true}}
	}
	if w.Rate > 1 {
		unsample(p.Weights, w.Rate)
	}
	for i := range p.Weights {
		weight := &p.Weights[i]
		if w.CyclesPerSecond > 0 && weight.Unit == "nanoseconds" {
			weight.Value = scaled(weight.Value, float64(time.Second)/float64(w.CyclesPerSecond))
		}
		if weight.Default {
			p.Count = weight.Value
		}
	}
	s.weighing.Total -= min(w.Total, p.Count)
}

// unsample turns the blocks and bytes that were sampled into an estimate of all. A
// block is sampled with a chance of 1 - exp(-size/rate), so small ones stand for many.
func unsample(pairs []model.Weight, rate uint64) {
	for i := 0; i+1 < len(pairs); i += 2 {
		blocks, bytes := &pairs[i], &pairs[i+1]
		if blocks.Value == 0 || bytes.Value == 0 {
			continue
		}
		size := float64(bytes.Value) / float64(blocks.Value)
		factor := -1 / math.Expm1(-size/float64(rate))
		blocks.Value, bytes.Value = scaled(blocks.Value, factor), scaled(bytes.Value, factor)
	}
}

func scaled(value uint64, factor float64) uint64 { return uint64(min(float64(value)*factor, 1<<63)) }
