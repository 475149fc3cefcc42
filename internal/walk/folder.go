package walk

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// ErrAlsoOutput stops btfilt log >>log from filling the disk.
var ErrAlsoOutput = errors.New("it is also the output")

// A tree is a folder that is being walked. Its paths are absolute and have no links.
type tree struct {
	*walker
	root string
	// seen holds what links have led to outside the root.
	seen map[string]bool
}

func (w *walker) tree(name string) {
	root, err := realPath(name)
	if err != nil {
		w.fail(File{Name: name}, err)
		return
	}
	t := tree{walker: w, root: root, seen: map[string]bool{}}
	t.folder(name, root)
}

func realPath(name string) (string, error) {
	name, err := filepath.EvalSymlinks(name)
	if err != nil || filepath.IsAbs(name) {
		return name, err
	}
	here, err := os.Getwd()
	if err == nil {
		here, err = filepath.EvalSymlinks(here)
	}
	return filepath.Join(here, name), err
}

// holds reports whether a path is a folder itself, or under it.
func holds(folder, path string) bool {
	relative, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(relative)
}

func (t *tree) folder(name, path string) {
	entries, err := os.ReadDir(path)
	t.fail(File{Name: name, Inside: path != t.root}, err)
	prefix := strings.TrimSuffix(strings.TrimSuffix(name, "/"), string(filepath.Separator)) + "/"
	for _, entry := range entries {
		if t.stopped {
			return
		}
		t.entry(prefix+entry.Name(), filepath.Join(path, entry.Name()), entry.Type())
	}
}

func (t *tree) entry(name, path string, mode fs.FileMode) {
	if !holds(t.root, path) {
		if t.seen[path] {
			t.skip(name, readElsewhere)
			return
		}
		t.seen[path] = true
	}
	f := File{Name: name, Inside: true}
	switch {
	case mode.IsDir():
		t.folder(name, path)
	case mode.IsRegular():
		t.fail(f, t.regular(f, path))
	case mode&fs.ModeSymlink != 0:
		t.fail(f, t.link(name, path))
	default:
		t.skip(name, notRegular)
	}
}

const readElsewhere = "it is read under another name"

// link follows one that leads out of the tree, as Bazel's do.
func (t *tree) link(name, path string) error {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrPermission) {
		return err
	}
	if err == nil {
		path, err = filepath.EvalSymlinks(path)
	}
	switch {
	case err != nil:
		t.skip(name, "it is a link that leads nowhere")
	case holds(t.root, path):
		t.skip(name, readElsewhere)
	case holds(path, t.root):
		t.skip(name, "it is a link to a folder that holds it")
	default:
		t.entry(name, path, info.Mode())
	}
	return nil
}

func (t *tree) regular(f File, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	switch {
	case err != nil:
		return err
	case os.SameFile(info, t.output) && t.output.Size() > 0:
		return ErrAlsoOutput
	case os.SameFile(info, t.output):
		t.skip(f.Name, "it is the output")
		return nil
	}
	// What is added meanwhile is left: under "btfilt logs | tee logs/all" it has no end.
	whole := io.NewSectionReader(file, 0, info.Size())
	t.budget = &budget{}
	return t.open(f, source{Reader: t.budget.credit(whole), whole: whole})
}
