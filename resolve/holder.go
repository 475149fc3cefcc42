package resolve

import "sync"

// A holder passes messages on, or keeps them until it is known whether they matter.
// The search for a candidate's objects is told of only if it is a trace.
type holder struct {
	tell func(string)

	mu      sync.Mutex
	holding bool
	held    []string
}

func (h *holder) say(message string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.holding {
		h.held = append(h.held, message)
		return
	}
	h.tell(message)
}

func (h *holder) hold() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.holding = true
}

// release tells what was held, if it matters.
func (h *holder) release(matters bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for i := 0; matters && i < len(h.held); i++ {
		h.tell(h.held[i])
	}
	h.holding, h.held = false, nil
}
