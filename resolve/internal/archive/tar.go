package archive

import (
	"archive/tar"
	"errors"
	"io"
)

const tarBlock = 512

type tarArchive struct{ payload }

func (*tarArchive) Preview() (Preview, error) { return Preview{}, nil }

func (t *tarArchive) Members() ([]Member, error) {
	if err := t.rewind(); err != nil {
		return nil, err
	}
	var list listing
	files := map[string]Member{} // for hard links
	headers := tar.NewReader(&t.payload)
	for {
		header, err := headers.Next()
		if errors.Is(err, io.EOF) {
			return list.members, t.finish()
		}
		if err != nil && !errors.Is(err, tar.ErrInsecurePath) {
			return nil, err
		}
		if err := list.count(); err != nil {
			return nil, err
		}
		switch {
		case len(header.Name) > maxName, isSparse(header):
		case header.Typeflag == tar.TypeReg:
			file := t.fileHere(header.Name, header.Size)
			file.Modified = header.ModTime.Unix()
			files[rooted(header.Name)] = file
			list.add(file)
		case header.Typeflag == tar.TypeSymlink && header.Linkname != "":
			list.add(Member{Name: header.Name, Link: header.Linkname})
		case header.Typeflag == tar.TypeLink:
			if file, known := files[rooted(header.Linkname)]; known {
				file.Name = header.Name
				list.add(file)
			}
		}
	}
}

// isSparse is for a file that is stored without its holes, and so is not what it seems.
func isSparse(header *tar.Header) bool {
	return header.PAXRecords["GNU.sparse.major"] != "" || header.PAXRecords["GNU.sparse.size"] != ""
}
