package walk

import (
	"archive/tar"
	"bufio"
	"errors"
	"io"
	"strings"

	"btfilt/internal/unpack"
)

// tar reads to the very end: a compression's checksum is there, or another tar.
func (w *walker) tar(name string, in *bufio.Reader, depth int) error {
	for {
		err := w.tarMembers(name, in, depth)
		if err != nil || w.stopped {
			return explain(err, archive)
		}
		_, err = unpack.SkipZeros(in)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
	}
}

func (w *walker) tarMembers(name string, in io.Reader, depth int) error {
	// Package tar is content with an archive that is cut between members.
	members := tar.NewReader(readerFunc(func(p []byte) (int, error) {
		n, err := in.Read(p)
		if errors.Is(err, io.EOF) {
			err = io.ErrUnexpectedEOF
		}
		return n, err
	}))
	for !w.stopped {
		header, err := members.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil && !errors.Is(err, tar.ErrInsecurePath) {
			return err
		}
		if err := w.budget.addMember(); err != nil {
			return err
		}
		f := member(name, header.Name)
		switch header.Typeflag {
		case tar.TypeDir, tar.TypeXGlobalHeader:
		case tar.TypeLink, tar.TypeSymlink, tar.TypeChar, tar.TypeBlock, tar.TypeFifo:
			w.skip(f.Name, notRegular)
		default:
			w.file(f, source{Reader: w.budget.charge(members, archive), depth: depth + 1})
		}
	}
	return nil
}

const notRegular = "it is not a regular file"

func member(archiveName, name string) File {
	const maxName = 4096
	name = strings.TrimLeft(strings.TrimPrefix(name, "./"), "/")
	return File{Name: archiveName + "/" + name[:min(len(name), maxName)], Inside: true}
}
