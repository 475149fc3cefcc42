//go:build !unix

package standin

import (
	"os"
	"time"
)

// isReadable can only vouch for a file on disk here.
func isReadable(file *os.File, _ time.Duration) bool {
	info, err := file.Stat()
	return err == nil && info.Mode().IsRegular()
}
