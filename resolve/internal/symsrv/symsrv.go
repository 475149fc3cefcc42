// Package symsrv finds PDBs and Windows' binaries in symbol stores, and on the
// servers in _NT_SYMBOL_PATH.
package symsrv

import (
	"cmp"
	"context"
	"errors"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"btfilt/internal/logpath"
	"btfilt/resolve/internal/container"
	"btfilt/resolve/internal/download"
)

// Options connect a path to its program. They are as in [download.Options].
type Options struct {
	Getenv func(string) string
	// Verify returns an error unless the file has the ID. It may be called concurrently.
	Verify           func(path, id string) error
	Check            func(head []byte) error
	Notice, Progress func(message string)
}

// A Path is what _NT_SYMBOL_PATH names. It is safe for concurrent use.
type Path struct {
	// Folders are on this machine. Each may be a store.
	Folders []container.Container

	options Options
	remotes []remote
	telling sync.Mutex // keeps the messages of several remotes apart
}

// A remote is a server, and the store that caches its files.
type remote struct {
	*download.Client
	cache string
}

// Read takes the variable apart, and opens nothing.
func Read(options Options) *Path {
	p := &Path{options: options}
	var shared string // the cache for all that follows
	for element := range strings.SplitSeq(options.Getenv("_NT_SYMBOL_PATH"), ";") {
		words := strings.Split(strings.TrimSpace(element), "*")
		switch kind := strings.ToLower(words[0]); {
		case len(words) == 1:
			p.addFolder(words[0])
		case kind == "cache":
			shared = p.addFolder(words[1])
		case kind == "srv":
			p.addStores(words[1:], shared)
		case kind == "symsrv": // the name of a DLL comes first
			p.addStores(words[2:], shared)
		}
	}
	return p
}

func isURL(word string) bool { return strings.Contains(word, "://") }

// addFolder returns "" for what is no folder here, such as C:\symbols on Linux.
func (p *Path) addFolder(name string) string {
	if name == "" || isURL(name) || logpath.IsAbs(name) && logpath.IsWindows(name) && filepath.Separator == '/' {
		return ""
	}
	p.Folders = append(p.Folders, container.Folder(name))
	return name
}

// addStores takes a chain, in which the first folder caches the servers after it.
func (p *Path) addStores(stores []string, shared string) {
	var first string
	for _, store := range stores {
		if isURL(store) {
			p.addServer(store, cmp.Or(first, shared, defaultCache(p.options.Getenv)))
		} else {
			first = cmp.Or(first, p.addFolder(store))
		}
	}
}

// defaultCache lies beside the cache of work, from which old files are deleted.
func defaultCache(getenv func(string) string) string {
	parent := cmp.Or(getenv("XDG_CACHE_HOME"), getenv("LOCALAPPDATA"))
	if home := getenv("HOME"); parent == "" && home != "" {
		parent = filepath.Join(home, ".cache")
	}
	if parent == "" {
		return ""
	}
	return filepath.Join(parent, "btfilt-symbols")
}

func (p *Path) addServer(url, cache string) {
	// No miss is recorded: a debugger that shares the store would take the empty file for a PDB.
	service := download.Service{Cache: cache, NoCache: errors.New("_NT_SYMBOL_PATH names no cache, and HOME is not set")}
	if server, ok := download.NewServer(url); ok {
		service.Servers = []*download.Server{server}
	} else { // the URL is not shown, since it may hold a password
		service.Complaints = []string{"ignoring a server in _NT_SYMBOL_PATH: not an http, https or file URL"}
	}
	options := download.Options{
		Label: "symbol server", Getenv: p.options.Getenv, Check: p.options.Check,
		Notice: p.inTurn(p.options.Notice), Progress: p.inTurn(p.options.Progress),
	}
	p.remotes = append(p.remotes, remote{download.New(options, func() download.Service { return service }), cache})
}

func (p *Path) inTurn(tell func(string)) func(string) {
	if tell == nil {
		return nil
	}
	return func(message string) {
		p.telling.Lock()
		defer p.telling.Unlock()
		tell(message)
	}
}

// HasServers reports whether Fetch has anyone to ask.
func (p *Path) HasServers() bool { return len(p.remotes) > 0 }

// Fetch returns the path of a verified file, from the first server that has it.
func (p *Path) Fetch(ctx context.Context, key Key) (string, error) {
	var failure error
	for _, r := range p.remotes {
		for _, file := range p.filesFor(key, r.cache) {
			found, err := r.Fetch(ctx, file)
			if err == nil {
				return found, nil
			}
			if !errors.Is(err, download.ErrNotFound) {
				failure = cmp.Or(failure, err)
			}
		}
	}
	return "", cmp.Or(failure, download.ErrNotFound)
}

// filesFor returns the plain file and the cabinet. One that is cached comes first, which spares a request.
func (p *Path) filesFor(key Key, cache string) (files []*download.File) {
	store := container.Folder(cache)
	for _, name := range key.names() {
		file := &download.File{Name: name, Path: path.Join(key.Folder(), name)}
		file.Key = file.Path
		if cache != "" && hasTwoTiers(store) {
			file.Key = path.Join(key.tier(), file.Path)
		}
		file.Verify = func(path string) error { return p.options.Verify(path, key.id) }
		files = append(files, file)
	}
	if cache != "" && exists(store.Below(files[1].Key)) {
		slices.Reverse(files)
	}
	return files
}

// Close is as in [download.Client].
func (p *Path) Close() (err error) {
	if p == nil {
		return nil
	}
	for _, r := range p.remotes {
		err = errors.Join(err, r.Close())
	}
	return err
}
