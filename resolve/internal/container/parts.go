package container

import "btfilt/resolve/internal/mapped"

// Parts returns the files in an open blob: each slice of a fat file, the members
// that a [Member] stands for, or else the file itself. Closing any closes all.
// It must run under [mapped.Guard].
func Parts(blob Blob, file *mapped.File) ([]*mapped.File, error) {
	parts := []*mapped.File{file}
	if IsFat(file.Data) {
		var err error
		parts, err = slicesOf(file)
		if err != nil {
			return nil, err
		}
	}
	if m, ok := blob.(member); ok {
		return m.in(parts)
	}
	return parts, nil
}
