//go:build !linux

package memory

func readLimits() limits { return limits{Unlimited, Unlimited, Unlimited} }

func claimAddresses(limits, Size) {}
