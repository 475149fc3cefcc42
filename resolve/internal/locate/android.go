package locate

import (
	"path/filepath"
	"strings"

	"btfilt/internal/logpath"
	"btfilt/resolve/internal/container"
)

// This file finds the libraries of Android's apps. An app has each under one name
// for every ABI, and may load it straight from its APK.

// abi returns the folder of an APK that the library came from, or "" if the log does not tell.
func (n Name) abi() string {
	machine := n.ABI
	// The installer unpacks into /data/app/com.example.shop-1/lib/arm64/.
	if folder, _ := logpath.Split(n.Object); strings.HasPrefix(folder, "/data/app/") && !strings.Contains(n.Object, ".apk") {
		machine = logpath.Base(strings.TrimSuffix(folder, "/"))
	}
	switch machine {
	case "arm64":
		return "arm64-v8a"
	case "arm":
		return "armeabi"
	case "x86", "x86_64", "riscv64":
		return machine
	}
	return ""
}

// isOfOtherABI leaves it to a build ID, if there is one: an emulator runs ARM's code on x86.
func (n Name) isOfOtherABI(blob container.Blob) bool {
	folder := filepath.Base(filepath.Dir(blob.Path()))
	return n.BuildID == "" && container.IsABI(folder) && n.abi() != "" && strings.TrimSuffix(folder, "-v7a") != n.abi()
}

// apk returns the package in "base.apk!libcart.so", and the SONAME if one follows.
func (n Name) apk() (name, soname string) {
	name, soname, _ = strings.Cut(n.Object, "!")
	if !strings.HasSuffix(name, ".apk") {
		return "", ""
	}
	return logpath.Base(name), soname
}

// atAPKOffset goes by the logged offset. That holds only for the very APK that
// was installed, which is seldom called base.apk by those who built it.
func (s *Search) atAPKOffset() (found []Candidate) {
	apk, soname := s.name.apk()
	offset := int64(s.name.APKOffset)
	if apk == "" || offset == 0 {
		return nil
	}
	for _, library := range s.finder.packages.Libraries() {
		if offset < library.Start || offset >= library.End || s.name.isOfOtherABI(library) {
			continue
		}
		// Old releases print the offset of the mapping, which is further in.
		agrees := offset == library.Start || filepath.Base(library.APK) == apk
		if soname != "" {
			agrees = container.Means(soname, library.Path())
		}
		found = append(found, Candidate{File: s.finder.open(library.Blob), Logged: s.logged(), Guess: !agrees})
	}
	return found
}

// inAPKs offers every library, since the log may name none, or a SONAME that is not the file's name.
func (s *Search) inAPKs() (found []Candidate) {
	if apk, _ := s.name.apk(); apk == "" {
		return nil
	}
	for _, d := range s.finder.dirs {
		for _, library := range d.OfKind(container.AndroidLibrary) {
			if !s.name.isOfOtherABI(library) {
				found = append(found, Candidate{File: s.finder.open(library), Logged: s.logged(), Guess: true})
			}
		}
	}
	for _, file := range s.finder.Given() {
		found = append(found, Candidate{File: file, Logged: s.logged(), Guess: true})
	}
	return found
}
