package elf

import "bytes"

// KernelRelease reads a module's "vermagic=6.1.0-18-amd64 SMP", or the kernel's
// "Linux version 6.1.0-18-amd64 (".
func (f *file) KernelRelease() string {
	if info := f.header.Section(".modinfo"); info != nil {
		release := releaseAfter(f.stored(info), "vermagic=")
		if release != "" {
			return release
		}
	}
	if len(f.Segments) == 0 {
		return "" // a module can quote any version in its messages
	}
	return releaseAfter(f.stored(f.header.Section(".rodata")), "Linux version ")
}

// releaseAfter passes over formats, such as "Linux version %s".
func releaseAfter(data []byte, label string) string {
	const longestRelease = 64
	for {
		_, rest, found := bytes.Cut(data, []byte(label))
		if !found {
			return ""
		}
		end := bytes.IndexAny(rest[:min(len(rest), longestRelease+1)], " \x00")
		if end > 0 && '0' <= rest[0] && rest[0] <= '9' {
			return string(rest[:end])
		}
		data = rest
	}
}
