package assemble

import "slices"

// Watch has the assembler tell each transition that it takes.
func (a *Assembler) Watch(tell func(transition, state string)) { a.watch = tell }

// TransitionNames returns the name of every transition, sorted.
func TransitionNames() (names []string) {
	for _, transitions := range newTransitionTable() {
		for _, t := range transitions {
			names = append(names, t.name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
