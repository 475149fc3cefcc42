package space

import (
	"cmp"
	"slices"
	"sort"
	"time"

	"btfilt/parse"
)

// A region is a mapping of code and when it was made. The stamp keeps an
// event that arrives too late for the timeline from undoing later ones.
// It never changes, so that forks and samples can share it.
type region struct {
	parse.Mapping
	stamp time.Duration
}

func (r *region) part(start, end parse.Address) *region {
	part := *r
	part.Offset += parse.Offset(start - r.Start)
	part.Start, part.End = start, end
	return &part
}

type process struct {
	regions []*region           // in ascending order
	began   time.Duration       // at its latest exec or fork
	program string              // the first file that was mapped, once a sample has asked
	files   map[filesKey]*Files // those asked for since regions changed
	threads int
	exited  bool
}

// processes is the state of a recorded system.
type processes struct {
	byPID    map[int]*process
	byThread map[int]thread
	exits    []int // threads, oldest first
}

type thread struct {
	pid    int
	exited bool
}

// remembered is how many exits back a thread is still known; samples can trail an exit.
const remembered = 1024

func (ps *processes) apply(e *parse.Event) {
	if ps.byPID == nil {
		ps.byPID, ps.byThread = map[int]*process{}, map[int]thread{}
	}
	p := ps.byPID[e.PID]
	if p == nil || p.exited && e.Kind != parse.Exit && (e.Time > p.began || e.Time == 0) {
		p = new(process)
		ps.byPID[e.PID] = p
	}
	if known, ok := ps.byThread[e.Thread]; !ok || known.pid != e.PID || known.exited && e.Kind != parse.Exit {
		ps.byThread[e.Thread] = thread{pid: e.PID}
		p.threads++
	}

	switch {
	case e.Kind == parse.Mmap && e.Time >= p.began:
		p.insert(&region{e.Mapping, e.Time})
	case e.Kind == parse.Exec:
		p.restart(e.Time)
	case e.Kind == parse.Fork && e.Parent != e.PID && e.Time >= p.began:
		p.restart(e.Time)
		if parent := ps.byPID[e.Parent]; parent != nil {
			p.inherit(parent, e.Time)
		}
	case e.Kind == parse.Exit:
		ps.exit(p, e)
	}
}

// restart drops the mappings from before t. Output with no times has only its order.
func (p *process) restart(t time.Duration) {
	p.regions = slices.DeleteFunc(p.regions, func(r *region) bool { return r.stamp < t || t == 0 })
	p.began = max(p.began, t)
	p.program = ""
	p.files = nil
}

// inherit lays what the parent had mapped at time t under the process's own regions.
func (p *process) inherit(parent *process, t time.Duration) {
	own := p.regions
	p.regions = slices.DeleteFunc(slices.Clone(parent.regions), func(r *region) bool { return r.stamp > t })
	for _, r := range own {
		p.insert(r)
	}
}

func (ps *processes) exit(p *process, e *parse.Event) {
	if ps.byThread[e.Thread].exited {
		return
	}
	ps.byThread[e.Thread] = thread{e.PID, true}
	p.threads--
	if p.threads <= 0 {
		p.exited, p.began = true, e.Time
	}
	ps.exits = append(ps.exits, e.Thread)
	if len(ps.exits) <= remembered {
		return
	}
	id := ps.exits[0]
	ps.exits = ps.exits[1:]
	if old := ps.byThread[id]; old.exited {
		delete(ps.byThread, id)
		if owner := ps.byPID[old.pid]; owner != nil && owner.exited {
			delete(ps.byPID, old.pid)
		}
	}
}

// insert lays r over older regions and under newer ones. If r holds no code, it only cuts.
func (p *process) insert(r *region) {
	if r.Start >= r.End {
		return
	}
	from := sort.Search(len(p.regions), func(i int) bool { return p.regions[i].End > r.Start })
	to := from
	next := r.Start
	var result []*region
	keep := func(of *region, start, end parse.Address) {
		if start < end && of.Executable {
			result = append(result, of.part(start, end))
		}
	}
	for ; to < len(p.regions) && p.regions[to].Start < r.End; to++ {
		old := p.regions[to]
		switch {
		case old.stamp > r.stamp:
			keep(r, next, old.Start)
			result = append(result, old)
			next = old.End
		case old.End > r.End:
			keep(old, old.Start, r.Start)
			keep(r, next, r.End)
			keep(old, r.End, old.End)
			next = r.End
		default:
			keep(old, old.Start, r.Start)
		}
	}
	keep(r, next, r.End)
	p.regions = slices.Replace(p.regions, from, to, result...)
	p.files = nil
}

// observe fills in a sample from the present state.
func (ps *processes) observe(s *Sample) {
	s.PID = cmp.Or(s.PID, ps.byThread[s.thread].pid, s.thread)
	s.settled = true
	p := ps.byPID[s.PID]
	if p == nil {
		return
	}
	for i, n := range s.numbers {
		m := p.find(n.address)
		if m != nil && !slices.ContainsFunc(s.Mappings, func(noted parse.Mapping) bool { return noted.Start == m.Start }) {
			s.Mappings = append(s.Mappings, *m)
		}
		if n.mayBeOffset {
			s.noteFiles(i, p.filesAt(n))
		}
	}
	if p.program == "" && len(p.regions) > 0 {
		p.program = slices.MinFunc(p.regions, func(a, b *region) int { return cmp.Compare(a.stamp, b.stamp) }).Object
	}
	s.Program = p.program
	s.numbers = nil
}

// find returns the mapping that holds a, or nil.
func (p *process) find(a parse.Address) *parse.Mapping {
	i := sort.Search(len(p.regions), func(i int) bool { return p.regions[i].End > a })
	if i == len(p.regions) || !p.regions[i].Contains(a) {
		return nil
	}
	return &p.regions[i].Mapping
}
