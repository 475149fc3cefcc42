package archive

import (
	"archive/zip"
	"errors"
	"io"
	"io/fs"
	"strings"

	"btfilt/internal/unpack"
)

// A zipArchive gives a compressed member its index as its position.
type zipArchive struct {
	data   *io.SectionReader
	reader *zip.Reader
}

func (z *zipArchive) open() (err error) {
	if z.reader == nil {
		z.reader, err = unpack.OpenZip(z.data)
	}
	if err != nil {
		return refusal(err.Error())
	}
	return nil
}

func (z *zipArchive) Preview() (Preview, error) {
	members, err := z.list(func(_ int, file *zip.File) (Member, error) { return Member{Name: file.Name}, nil })
	return PreviewOf(members, FilesAndLinks), err
}

func (z *zipArchive) Members() ([]Member, error) { return z.list(z.member) }

func (z *zipArchive) list(describe func(index int, file *zip.File) (Member, error)) ([]Member, error) {
	if err := z.open(); err != nil {
		return nil, err
	}
	var list listing
	for i, file := range z.reader.File {
		if err := list.count(); err != nil {
			return nil, err
		}
		if file.Mode().IsDir() {
			continue
		}
		m, err := describe(i, file)
		if err != nil {
			return nil, err
		}
		// PowerShell's Compress-Archive has written names with backslashes.
		m.Name = strings.ReplaceAll(m.Name, `\`, "/")
		list.add(m)
	}
	return list.members, nil
}

func (z *zipArchive) member(index int, file *zip.File) (m Member, err error) {
	m = Member{Name: file.Name, Size: int64(min(file.UncompressedSize64, 1<<62)), Position: int64(index), Modified: file.Modified.Unix()}
	switch {
	case file.Mode()&fs.ModeSymlink != 0 && m.Size <= maxName && !unpack.IsEncrypted(file):
		m.Link, err = z.target(m)
	case file.Method == zip.Store && !unpack.IsEncrypted(file):
		m.InPlace = true
		m.Position, err = file.DataOffset()
		if err == nil && (m.Position < 0 || m.Size > z.data.Size()-m.Position) {
			err = errCutShort
		}
	}
	return m, err
}

func (z *zipArchive) target(link Member) (string, error) {
	contents, err := z.Contents(link)
	if err != nil {
		return "", err
	}
	target, err := io.ReadAll(contents)
	return string(target), err
}

func (z *zipArchive) Contents(m Member) (io.Reader, error) {
	if m.InPlace {
		return io.NewSectionReader(z.data, m.Position, m.Size), nil
	}
	if err := z.open(); err != nil {
		return nil, err
	}
	if m.Position < 0 || m.Position >= int64(len(z.reader.File)) {
		return nil, errors.New("it has changed")
	}
	return unpack.ZipMember(z.reader.File[m.Position])
}

func (*zipArchive) Close() {}
