package archive

import (
	"archive/tar"
	"errors"
	"io"
	"strconv"
	"strings"
)

// debMagic starts an ar archive whose first member says that it is a package: see deb(5).
const debMagic = arMagic + "debian-binary"

const arMagic = "!<arch>\n"

type deb struct {
	data           *io.SectionReader
	control, files tarArchive
}

// split finds the two tars.
func (d *deb) split() error {
	const headerSize, maxParts = 60, 16
	at := int64(len(arMagic))
	for parts := 0; d.files.packed == nil; parts++ {
		var header [headerSize]byte
		if _, err := d.data.ReadAt(header[:], at); err != nil {
			return err
		}
		at += headerSize
		size, err := strconv.ParseInt(strings.TrimSpace(string(header[48:58])), 10, 64)
		switch {
		case err != nil || size < 0 || string(header[58:]) != "`\n" || parts == maxParts:
			return errors.New("it has no data.tar")
		case size > d.data.Size()-at:
			return errCutShort
		}
		part := tarArchive{payload{packed: io.NewSectionReader(d.data, at, size), start: at}}
		switch name := string(header[:16]); {
		case strings.HasPrefix(name, "control.tar"):
			d.control = part
		case strings.HasPrefix(name, "data.tar"):
			d.files = part
		}
		at += size + size%2
	}
	return nil
}

// Preview reads md5sums, which a package need not have, and which leaves links out.
func (d *deb) Preview() (Preview, error) {
	if err := d.split(); err != nil || d.control.packed == nil {
		return Preview{}, err
	}
	sums, err := d.controlFile("/md5sums")
	if err != nil || sums == "" {
		return Preview{}, nil // the files can be read all the same
	}
	var list listing
	for line := range strings.Lines(sums) {
		if err := list.count(); err != nil {
			return Preview{}, err
		}
		_, name, _ := strings.Cut(strings.TrimRight(line, "\r\n"), " ")
		list.add(Member{Name: strings.TrimLeft(name, " *")})
	}
	return PreviewOf(list.members, Files), nil
}

func (d *deb) controlFile(name string) (string, error) {
	if err := d.control.rewind(); err != nil {
		return "", err
	}
	headers := tar.NewReader(&d.control.payload)
	for d.control.position < maxMetadata {
		header, err := headers.Next()
		if err != nil || header.Size > maxMetadata {
			return "", err
		}
		if rooted(header.Name) == name {
			text, err := io.ReadAll(headers)
			return string(text), err
		}
	}
	return "", nil
}

func (d *deb) Members() ([]Member, error) {
	if err := d.split(); err != nil {
		return nil, err
	}
	return d.files.Members()
}

func (d *deb) Contents(m Member) (io.Reader, error) {
	if err := d.split(); err != nil {
		return nil, err
	}
	return d.files.Contents(m)
}

func (d *deb) Close() {
	d.control.Close()
	d.files.Close()
}
