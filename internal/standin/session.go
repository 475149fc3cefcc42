package standin

import (
	"bufio"
	"errors"
	"io"
	"math"
	"slices"

	"btfilt/internal/memory"
	"btfilt/parse"
	"btfilt/resolve"
)

// A request is one line or argument.
type request struct {
	kind kind
	// module is the object as the client spells it.
	module string
	target resolve.Target
	// symbol is set if address is an offset from that.
	symbol  string
	address resolve.ELFAddress
	// shift is added to the address before it is looked up, and so is the object's base if isRelative is set.
	shift      resolve.ELFAddress
	isRelative bool
}

type kind uint8

const (
	// junk is answered as unknown, whatever the object holds.
	junk kind = iota
	code
	data
	// frame asks for a function's local variables, which btfilt does not read.
	frame
)

// A reply is a request, and all that was found for it.
type reply struct {
	request
	// err is why the object could not be opened.
	err error
	// places has an address, or one for each function of the name that was asked for.
	places []place
	// These two are for data.
	variable resolve.Symbol
	declared parse.Location
}

type place struct {
	address resolve.ELFAddress
	resolve.Answer
}

type session struct {
	*command
	resolver *resolve.Resolver
	out      *bufio.Writer
	say      func(message string)
	told     map[string]bool
}

func (s *session) sayOnce(message string) {
	const maxMessages = 1000
	if !s.told[message] && len(s.told) < maxMessages {
		s.told[message] = true
		s.say(message)
	}
}

// converse never waits for input while it owes an answer.
func (s *session) converse(in *lineReader) error {
	for {
		lines, readErr := in.waiting()
		s.answer(lines, "", "")
		if err := s.out.Flush(); err != nil || errors.Is(readErr, io.EOF) {
			return err
		}
		if readErr != nil {
			return readErr
		}
	}
}

func (s *session) answerArguments() error {
	before, between, after := s.frame()
	s.answer(s.requests, before, between)
	_, _ = s.out.WriteString(after) // an error sticks until Flush
	return s.out.Flush()
}

// answer writes some text before the first reply, and other text between the rest.
func (s *session) answer(requests []string, before, between string) {
	for part := range slices.Chunk(requests, passSize()) {
		replies := s.resolve(part)
		for i := range replies {
			_, _ = s.out.Write(s.print(append(s.out.AvailableBuffer(), before...), &replies[i])) // an error sticks until Flush
			before = between
		}
	}
}

// passSize is how many requests are resolved at a time. An answer with its details can take some kilobytes.
func passSize() int { return int(max(100, min(math.MaxInt32, memory.HeapLimit()/(32<<10)))) }

// resolve makes one pass over each object.
func (s *session) resolve(lines []string) []reply {
	replies := make([]reply, len(lines))
	var targets []resolve.Target
	byTarget := map[resolve.Target][]*reply{}
	for i, line := range lines {
		r := &replies[i]
		r.request = s.parse(line)
		if r.kind == junk {
			continue
		}
		if byTarget[r.target] == nil {
			targets = append(targets, r.target)
		}
		byTarget[r.target] = append(byTarget[r.target], r)
	}
	for _, target := range targets {
		object, err := s.resolver.Open(target, s.style)
		if err == nil {
			s.lookUp(object, byTarget[target])
			continue
		}
		s.sayOnce(err.Error())
		for _, r := range byTarget[target] {
			r.err = err
		}
	}
	return replies
}

func (s *session) lookUp(object *resolve.Object, replies []*reply) {
	var addresses []resolve.ELFAddress
	for _, r := range replies {
		starts := []resolve.ELFAddress{r.shift}
		if r.symbol != "" {
			starts = object.AddressesOf(r.symbol)
		} else if r.isRelative {
			starts[0] += object.Base()
		}
		for _, start := range starts {
			r.places = append(r.places, place{address: start + r.address})
			if r.kind == code {
				addresses = append(addresses, start+r.address)
			}
		}
	}
	answers := object.Lookup(addresses)
	for _, r := range replies {
		for i := range r.places {
			at := &r.places[i]
			switch r.kind {
			case code:
				at.Answer, answers = answers[0], answers[1:]
				s.complete(object, r.module, at)
			case data:
				r.variable, r.declared = variableAt(object, at.address)
			case junk, frame:
			}
		}
	}
}

// complete names an address that is in a variable, as both tools do, and tells of damage.
func (s *session) complete(object *resolve.Object, module string, at *place) {
	isSentinel := at.address == 0 || at.address == ^resolve.ELFAddress(0) // clients send these with every question
	switch {
	case at.Problem == resolve.OutsideCode && !isSentinel:
		if symbol, found := object.SymbolAt(at.address); found {
			at.Locations = []parse.Location{{Function: symbol.Name}}
			at.Details = []resolve.Detail{{Start: symbol.Start, HasStart: true}}
		}
	case at.Problem == resolve.DamagedDebugInfo:
		s.sayOnce(module + ": its debug info is damaged or incomplete; btfilt -e gives the cause")
	case at.Problem == resolve.OutOfMemory:
		s.sayOnce(module + ": there is not enough memory to read its debug info")
	case at.Problem == resolve.InternalError:
		s.sayOnce(module + ": btfilt met a bug of its own; btfilt -e gives the cause")
	}
}

func variableAt(object *resolve.Object, a resolve.ELFAddress) (resolve.Symbol, parse.Location) {
	symbol, found := object.SymbolAt(a)
	if !found {
		return resolve.Symbol{}, parse.Location{}
	}
	return symbol, object.Declaration(symbol.Start)
}
