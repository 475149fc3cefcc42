package container

// IsABI reports whether a folder is named as those are that hold an app's libraries.
func IsABI(folder string) bool {
	switch folder {
	case "arm64-v8a", "armeabi-v7a", "armeabi", "x86_64", "x86", "riscv64":
		return true
	}
	return false
}

// A Library is a native library of an Android app.
type Library struct {
	Blob
	// APK is the path of the package that holds it.
	APK string
	// Start and End are where its bytes lie in that. Both are zero if it is compressed.
	Start, End int64
}

// Libraries returns those in all the packages.
func (ps *Packages) Libraries() (libraries []Library) {
	for _, blob := range ps.OfKind(AndroidLibrary) {
		m, _ := blob.(packed)
		library := Library{Blob: blob, APK: m.pack.path}
		if m.InPlace {
			library.Start, library.End = m.Position, m.Position+m.Size
		}
		libraries = append(libraries, library)
	}
	return libraries
}
