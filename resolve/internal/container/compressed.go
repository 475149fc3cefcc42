package container

import (
	"errors"
	"fmt"
	"io"

	"btfilt/internal/unpack"
	"btfilt/resolve/internal/cabinet"
	"btfilt/resolve/internal/cache"
	"btfilt/resolve/internal/mapped"
)

// maxUnpacked has room for a kernel with its debug info.
const maxUnpacked = 1536 << 20

// headSize is how much of its contents shows a file's kind.
const headSize = 512

// MayHold reports whether the contents of a file can start as wanted, for all that
// its own start shows. That can be too short to decompress.
func MayHold(start []byte, wanted func(head []byte) bool) bool {
	contents, err := unpack.Head(start, headSize)
	if errors.Is(err, unpack.ErrPlain) {
		return wanted(start) || cabinet.Sniff(start)
	}
	return err != nil || wanted(contents)
}

// Decompress gives an open blob its contents in the place of its bytes, if it is
// compressed and they start as wanted. Large ones are kept under slot, or in a
// temporary file unless they are sure to fit in memory. It must run under [mapped.Guard].
func Decompress(file *mapped.File, wanted func(head []byte) bool, slot cache.Slot, fits func(size uint64) bool) error {
	if cabinet.Sniff(file.Data) {
		return unpackCabinet(file, wanted, fits)
	}
	contents, err := unpack.Head(file.Data, headSize)
	if errors.Is(err, unpack.ErrPlain) || err == nil && !wanted(contents) {
		return nil
	}
	const smallSize = 256 << 10 // such as a kernel's module, of which there can be thousands
	mayNotFit := !fits(uint64(min(maxUnpacked, unpackedLimit(int64(len(file.Data))))))
	switch {
	case err != nil:
	case len(file.Data) > smallSize && file.OnDisk() && (slot.Enabled() || mayNotFit):
		err = unpackToDisk(file, slotFor(file.Version, slot).For([]byte("contents of "+absolute(file.Path))))
	default:
		err = unpackToMemory(file)
	}
	if err != nil {
		return fmt.Errorf("does not decompress: %w", err)
	}
	return nil
}

func unpackToMemory(file *mapped.File) error {
	contents, err := unpack.All(file.Data, maxUnpacked)
	if err == nil {
		file.Unpack(contents)
	}
	return err
}

func unpackToDisk(file *mapped.File, slot cache.Slot) error {
	size := int64(len(file.Data))
	contents := unpack.Open(io.NewSectionReader(file, 0, size))
	defer contents.Close()
	unpacked, err := slot.Copy(func() (io.Reader, error) {
		_, err := contents.Seek(0, io.SeekStart)
		return &bounded{contents, unpackedLimit(size)}, err
	})
	if err != nil {
		return err
	}
	defer unpacked.Close()
	whole, err := mapped.Map(unpacked.File, 0, unpacked.Size)
	if err == nil {
		file.Replace(whole)
	}
	return err
}

// A bounded reader fails once it has given too much.
type bounded struct {
	io.Reader
	left int64
}

func (b *bounded) Read(p []byte) (int, error) {
	n, err := b.Reader.Read(p)
	b.left -= int64(n)
	if b.left < 0 {
		return n, errors.New("it is over the limit for its size")
	}
	return n, err
}

func unpackCabinet(file *mapped.File, wanted func(head []byte) bool, fits func(size uint64) bool) error {
	packed, err := cabinet.Open(file.Data, maxUnpacked)
	if err != nil {
		return err
	}
	head, err := packed.Head()
	if err != nil || !wanted(head) {
		return err
	}
	if !fits(packed.Size()) {
		return fmt.Errorf("%w for the %d MiB in this cabinet", mapped.ErrNoMemory, packed.Size()>>20)
	}
	contents, err := packed.All()
	if err == nil {
		file.Unpack(contents)
	}
	return err
}
