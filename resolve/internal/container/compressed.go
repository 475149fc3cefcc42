package container

import (
	"errors"
	"fmt"

	"btfilt/internal/unpack"
	"btfilt/resolve/internal/cabinet"
	"btfilt/resolve/internal/mapped"
)

// maxUnpacked has room for a kernel with its debug info.
const maxUnpacked = 1536 << 20

// Decompress gives an open blob its contents in the place of its bytes, if it is
// compressed and they start as wanted. It must run under [mapped.Guard].
func Decompress(file *mapped.File, wanted func(head []byte) bool) error {
	const headSize = 512
	if cabinet.Sniff(file.Data) {
		return unpackCabinet(file, wanted)
	}
	contents, err := unpack.Head(file.Data, headSize)
	if errors.Is(err, unpack.ErrPlain) || err == nil && !wanted(contents) {
		return nil
	}
	if err == nil {
		contents, err = unpack.All(file.Data, maxUnpacked)
	}
	if err != nil {
		return fmt.Errorf("does not decompress: %w", err)
	}
	file.Unpack(contents)
	return nil
}

func unpackCabinet(file *mapped.File, wanted func(head []byte) bool) error {
	packed, err := cabinet.Open(file.Data, maxUnpacked)
	if err != nil {
		return err
	}
	head, err := packed.Head()
	if err != nil || !wanted(head) {
		return err
	}
	contents, err := packed.All()
	if err == nil {
		file.Unpack(contents)
	}
	return err
}
