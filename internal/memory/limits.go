package memory

// limits are what is left under each kind of limit.
type limits struct {
	cgroup, data, addresses Size
	// threadSize is what each further thread takes of the last two.
	threadSize Size
}

// afterThreads returns on how many of the cores there is room to run, and what their threads leave.
func (l limits) afterThreads(cores int) (left limits, used int) {
	const idleThreads = 2 // in system calls
	tightest := min(l.data, l.addresses)
	if l.threadSize == 0 || tightest == Unlimited {
		return l, cores
	}
	used = int(max(1, min(Size(cores), tightest/8/l.threadSize)))
	threads := Size(used+idleThreads) * l.threadSize
	for _, limit := range []*Size{&l.data, &l.addresses} {
		if *limit != Unlimited {
			*limit -= min(*limit, threads)
		}
	}
	return l, used
}

// room returns how large the heap may grow.
func (l limits) room() Size {
	// With less, there is no point in trying to be careful.
	const least = 8 << 20
	room := min(l.cgroup, l.data)
	if l.addresses != Unlimited {
		room = min(room, l.addresses/3) // the rest is for mapping objects
	}
	return max(least, room)
}
