package main

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

type workload struct {
	name    string
	prepare preparer
}

// A preparer writes a workload's inputs.
type preparer func(*bench) (*race, error)

// depth is the number of frames in each trace.
const depth = 32

func usualWorkloads() []workload {
	return []workload{
		{"crash", symbolizing(plainCeph, depth, 1)},
		{"profile", symbolizing(plainCeph, 100_000, 1)},
		{"crash-zlib", symbolizing(ceph, depth, 1)},
		{"crash-zlib-again", secondCrash},
		{"crash-libc", symbolizing(libc, depth, 1)},
		{"profile-c", symbolizing(python, 50_000, 1)},
		{"crash-pdb", symbolizing(windowsPython, depth, 1)},
		{"profile-pdb", symbolizing(windowsPython, 50_000, 1)},
		{"dialogue", dialogue},
		{"passthrough", passingThrough(256)},
	}
}

func scalingWorkloads() []workload {
	return []workload{
		{"million-frames", symbolizing(plainCeph, 1_000_000, 1)},
		{"long-log", passingThrough(2560)},
		{"many-objects", manyObjects},
		{"many-batches", symbolizing(plainCeph, 1000*depth, 1000)},
		{"crash-clang", symbolizing(clangBuilt, depth, 1)},
		{"profile-clang", symbolizing(clangBuilt, 100_000, 1)},
	}
}

// symbolizing gives btfilt logs, each of which it resolves apart, and leaves it
// to find the debug file. The peers get that file and bare addresses.
func symbolizing(from source, frames, logs int) preparer {
	return func(b *bench) (*race, error) { return b.symbolize(from, frames, logs, 1) }
}

func (b *bench) symbolize(from source, frames, logs int, seed uint64) (*race, error) {
	bin, err := from(b)
	if err != nil {
		return nil, err
	}
	addresses, err := b.draw(bin.path, frames, seed)
	if err != nil {
		return nil, err
	}
	files := map[string]string{"addresses": strings.Join(addresses, "\n") + "\n"}
	r := &race{
		btfilt: &entrant{command: []string{b.btfilt}},
		llvm:   &entrant{command: []string{"llvm-symbolizer" + b.llvmSuffix, "-e", bin.debugFile}, stdin: b.input("addresses")},
		frames: frames,
	}
	if !bin.hasPDB {
		r.gimli = &entrant{command: []string{b.gimli, bin.debugFile}, stdin: b.input("addresses")}
	}
	if bin.debugDir != "" {
		r.btfilt.command = append(r.btfilt.command, "--debug-dir", bin.debugDir)
	}
	for part := range slices.Chunk(addresses, frames/logs) {
		name := fmt.Sprint(len(files), ".log")
		log := sanitizerLog(bin.path, part)
		files[name] = log
		r.logLines += strings.Count(log, "\n")
		r.btfilt.command = append(r.btfilt.command, b.input(name))
	}
	return r, b.writeInputs(files)
}

// dialogue asks each tool one address at a time, as perf and the sanitizers do.
func dialogue(b *bench) (*race, error) {
	const questions = 2000
	bin, err := plainCeph(b)
	if err != nil {
		return nil, err
	}
	addresses, err := b.draw(bin.path, questions, 1)
	asked := func(command ...string) *entrant {
		return &entrant{command: command, questions: addresses}
	}
	return &race{
		btfilt: asked(b.btfilt, "--as", "llvm-symbolizer", "-e", bin.debugFile),
		llvm:   asked("llvm-symbolizer"+b.llvmSuffix, "-e", bin.debugFile),
		gimli:  asked(b.gimli, bin.debugFile, "dialogue"),
		// An answer has two lines for each function, and an empty one.
		logLines: 2 * questions, frames: questions,
	}, err
}

// secondCrash starts with the cache that another crash of the program left.
func secondCrash(b *bench) (*race, error) {
	first, err := b.symbolize(ceph, depth, 1, 2)
	if err != nil {
		return nil, err
	}
	cache := filepath.Join(b.work, "warm-cache")
	if err := emptyFolder(cache); err != nil {
		return nil, err
	}
	first.btfilt.cache = cache
	if _, err := b.lap(first.btfilt, nil); err != nil {
		return nil, err
	}
	if err := errors.Join(os.Remove(cache), os.Rename(b.lapCache(), cache)); err != nil {
		return nil, err
	}
	second, err := b.symbolize(ceph, depth, 1, 1)
	if err == nil {
		second.btfilt.cache = cache
	}
	return second, err
}

// manyObjects has a trace in each of many copies of a library. They have no
// build ID, so that no tool can tell that they are alike.
func manyObjects(b *bench) (*race, error) {
	const count, library = 500, "usr/lib/python3.11/lib-dynload/_sqlite3.cpython-311d-x86_64-linux-gnu.so"
	root, err := b.debian("libpython3.11-dbg")
	if err != nil {
		return nil, err
	}
	original := filepath.Join(root, library)
	copyIn := func(dir string, i int) string { return filepath.Join(dir, fmt.Sprintf("lib%d.so", i)) }
	dir, err := b.once("many-objects", func(dir string) (err error) {
		for i := 0; i < count && err == nil; i++ {
			err = tool("", "llvm-objcopy"+b.llvmSuffix, "--remove-section=.note.gnu.build-id", original, copyIn(dir, i))
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	addresses, err := b.draw(original, count*depth, 1)
	if err != nil {
		return nil, err
	}
	var log, queries strings.Builder
	for i := range count {
		trace := addresses[i*depth:][:depth]
		log.WriteString(sanitizerLog(copyIn(dir, i), trace))
		for _, address := range trace {
			fmt.Fprintf(&queries, "\"%s\" %s\n", copyIn(dir, i), address)
		}
	}
	return &race{
		btfilt: &entrant{command: []string{b.btfilt, b.input("log")}},
		llvm:   &entrant{command: []string{"llvm-symbolizer" + b.llvmSuffix}, stdin: b.input("queries")},
		frames: len(addresses), logLines: strings.Count(log.String(), "\n"),
	}, b.writeInputs(map[string]string{"log": log.String(), "queries": queries.String()})
}

// passingThrough has no frames. The peer is LLVM's own log filter.
func passingThrough(mebibytes int) preparer {
	return func(b *bench) (*race, error) {
		block := chatter()
		times := mebibytes << 20 / len(block)
		dir, err := b.once(fmt.Sprint("chatter-", mebibytes), func(dir string) error {
			file, err := os.Create(filepath.Join(dir, "log"))
			for i := 0; i < times && err == nil; i++ {
				_, err = file.Write(block)
			}
			return errors.Join(err, file.Close())
		})
		log := filepath.Join(dir, "log")
		return &race{
			btfilt:   &entrant{command: []string{b.btfilt}, stdin: log},
			llvm:     &entrant{command: []string{"llvm-symbolizer" + b.llvmSuffix, "--filter-markup"}, stdin: log},
			logLines: times * bytes.Count(block, []byte("\n")),
		}, err
	}
}

// chatter returns a server's log, in which some lines have the marks of a frame:
// hexadecimal numbers, brackets and "#".
func chatter() (block []byte) {
	random := rand.New(rand.NewPCG(1, 1))
	for n := range 40_000 {
		block = fmt.Appendf(block, "2026-01-15T10:%02d:%02d.%03dZ INFO [pool-%d] ", n/1000, n/17%60, n%1000, random.IntN(12))
		kind := random.IntN(20)
		switch {
		case kind == 0:
			block = fmt.Appendf(block, "unmapped region %#x after %d faults\n", random.Uint64()>>17, n)
		case kind == 1:
			block = fmt.Appendf(block, "task #%d waits at the gate\n", n)
		case kind < 6:
			block = fmt.Appendf(block, "session %016x (attempt %d) closed\n", random.Uint64(), n%4)
		default:
			block = fmt.Appendf(block, "POST /v2/carts/%d/items code=201 elapsed=%dms\n", random.IntN(1e6), random.IntN(250))
		}
	}
	return block
}

// sanitizerLog lays addresses out as AddressSanitizer does.
func sanitizerLog(object string, addresses []string) string {
	var log strings.Builder
	for trace := range slices.Chunk(addresses, depth) {
		for i, address := range trace {
			fmt.Fprintf(&log, "    #%d %s  (%s+%s)\n", i, address, object, address)
		}
		log.WriteString("\n")
	}
	return log.String()
}

// input returns the path of a file of the current workload.
func (b *bench) input(name string) string { return filepath.Join(b.work, "inputs", name) }

func (b *bench) writeInputs(files map[string]string) error {
	err := emptyFolder(b.input(""))
	for name, text := range files {
		if err == nil {
			err = os.WriteFile(b.input(name), []byte(text), 0o666)
		}
	}
	return err
}
