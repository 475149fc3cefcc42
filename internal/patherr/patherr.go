// Package patherr words the errors of files for messages that name the file themselves.
package patherr

import (
	"errors"
	"io/fs"
)

// Cause returns err without the operation and the path that package os puts before it.
func Cause(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}
