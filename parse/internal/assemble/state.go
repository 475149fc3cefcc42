package assemble

import "btfilt/parse/internal/dialect"

// A state is how far a speaker has come in a trace. States are bits, so that a
// transition can start from several.
type state uint8

const (
	// idle: no trace is open, though a report may still take another.
	idle state = 1 << iota
	// headed: a heading waits for its stack.
	headed
	// faulted: the faulting instruction has come, ahead of its stack.
	faulted
	// inStack: frames are coming.
	inStack

	beforeStack = headed | faulted
	withFrames  = faulted | inStack
	anyState    = idle | headed | faulted | inStack
)

func (s state) String() string {
	return map[state]string{idle: "idle", headed: "headed", faulted: "faulted", inStack: "in stack"}[s]
}

func (s *stream) state() state {
	if s.draft == nil {
		return idle
	}
	return s.draft.state
}

// A transition is what one kind of event does in some states.
type transition struct {
	name string
	from state
	// when, if set, must hold too.
	when func(*stream, *dialect.Event) bool
	do   func(*stream, *dialect.Event)
	// again has the event taken anew, in the state that do has left.
	again bool
}

// A transitionTable lists the transitions of each kind of event. The first that
// applies is taken, and an event to which none applies is dropped.
type transitionTable [dialect.KindCount][]transition

func (s *stream) take(e *dialect.Event) {
	for {
		t := s.transitionFor(e)
		if t == nil {
			return
		}
		t.do(s, e)
		if s.watch != nil {
			s.watch(t.name, s.state().String())
		}
		if !t.again {
			return
		}
	}
}

// dropEvent is for a transition that only keeps later ones from being taken.
func (*stream) dropEvent(*dialect.Event) {}

func (s *stream) transitionFor(e *dialect.Event) *transition {
	current := s.state()
	candidates := s.transitions[e.Kind]
	for i := range candidates {
		t := &candidates[i]
		if t.from&current != 0 && (t.when == nil || t.when(s, e)) {
			return t
		}
	}
	return nil
}
