package memory

// limits are what is left under each kind of limit.
type limits struct {
	cgroup, data, addresses Size
}

// room returns how large the heap may grow.
func (l limits) room() Size {
	// With less, there is no point in trying to be careful.
	const least = 16 << 20
	room := min(l.cgroup, l.data)
	if l.addresses != Unlimited {
		room = min(room, l.addresses/3) // the rest is for mapping objects
	}
	return max(least, room)
}
