//go:build !linux || race

package cli

func preferHugePages() {}
