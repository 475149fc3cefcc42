//go:build !linux

package memory

func readLimits() limits { return limits{cgroup: Unlimited, data: Unlimited, addresses: Unlimited} }

func claimAddresses(limits, Size) {}
