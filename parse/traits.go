package parse

import "btfilt/parse/internal/dialect"

// TraitsOf returns those of a trace's dialect.
func TraitsOf(t *Trace) Traits { return dialect.ForLogs().Traits(t.Dialect) }
