package main

import (
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"strings"
)

// loadLibrary compiles the public packages of a checkout, and reads their types.
func loadLibrary(checkout string) ([]*types.Package, error) {
	public := []string{"btfilt/parse", "btfilt/resolve", "btfilt/format"}
	exports, err := exportFiles(checkout, public)
	if err != nil {
		return nil, err
	}
	compiled := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) {
		return os.Open(exports[path])
	})
	var library []*types.Package
	for _, path := range public {
		pkg, err := compiled.Import(path)
		if err != nil {
			return nil, err
		}
		library = append(library, pkg)
	}
	return library, nil
}

// exportFiles returns where the compiler put the types of each package.
func exportFiles(checkout string, packages []string) (map[string]string, error) {
	list := exec.Command("go", "list", "-export", "-f", "{{.ImportPath}} {{.Export}}")
	list.Args = append(list.Args, packages...)
	list.Dir = checkout
	list.Stderr = os.Stderr
	out, err := list.Output()
	if err != nil {
		return nil, fmt.Errorf("go list: %w", err)
	}
	files := map[string]string{}
	for line := range strings.Lines(string(out)) {
		path, file, _ := strings.Cut(strings.TrimSpace(line), " ")
		files[path] = file
	}
	return files, nil
}
