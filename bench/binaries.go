package main

import (
	"bufio"
	"debug/elf"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"
)

// A binary is an object, and the file that holds its DWARF.
type binary struct {
	path, debugFile string
	debugDir        string // the build-ID store that leads btfilt to debugFile, if any
	hasPDB          bool   // beside debugFile, in the place of DWARF
}

// A source provides a binary, fetching or building it the first time.
type source func(*bench) (binary, error)

func ceph(b *bench) (binary, error) {
	return b.packaged("usr/bin/ceph-osd", "ceph-osd", "ceph-osd-dbg")
}

func libc(b *bench) (binary, error) {
	return b.packaged("lib/x86_64-linux-gnu/libc.so.6", "libc6", "libc6-dbg")
}

func python(b *bench) (binary, error) {
	root, err := b.debian("python3.11-dbg")
	return selfContained(filepath.Join(root, "usr/bin/python3.11d")), err
}

// windowsPython is CPython as MSVC built it.
func windowsPython(b *bench) (binary, error) {
	const version, build = "3.12.14", "hb12b558_0_cpython"
	// Installing it would rewrite a path inside the PDB, which breaks that.
	dir, err := b.once("python-windows", func(dir string) error {
		return tool(dir, "env", "CONDA_PKGS_DIRS="+dir, "micromamba", "create", "-qy", "-r", "root", "-n", "windows", "--download-only",
			"--no-deps", "--platform", "win-64", "--override-channels", "-c", "conda-forge", "python="+version+"="+build)
	})
	if err != nil {
		return binary{}, err
	}
	dll := ""
	err = filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		if filepath.Base(path) == "python312.dll" {
			dll = path
		}
		return err
	})
	return binary{path: dll, debugFile: dll, hasPDB: true}, err
}

// plainCeph has its debug sections uncompressed, as a build tree does.
func plainCeph(b *bench) (binary, error) {
	packed, err := ceph(b)
	if err != nil {
		return binary{}, err
	}
	inStore := strings.TrimPrefix(packed.debugFile, packed.debugDir)
	store, err := b.once("ceph-osd-plain", func(dir string) error {
		if err := os.MkdirAll(filepath.Dir(dir+inStore), 0o777); err != nil {
			return err
		}
		return tool("", "llvm-objcopy"+b.llvmSuffix, "--decompress-debug-sections", packed.debugFile, dir+inStore)
	})
	return binary{path: packed.path, debugFile: store + inStore, debugDir: store}, err
}

// clangBuilt is GoogleMock's test suite. Clang writes neither .debug_aranges
// nor links between siblings.
func clangBuilt(b *bench) (binary, error) {
	root, err := b.debian("googletest")
	if err != nil {
		return binary{}, err
	}
	dir, err := b.once("gmock-clang", func(dir string) error {
		tree := filepath.Join(root, "usr/src/googletest")
		compiler := "clang++" + b.llvmSuffix
		sources, _ := filepath.Glob(filepath.Join(tree, "googlemock/test/gmock-*_test.cc")) // a valid pattern
		sources = append(sources, "googletest/src/gtest-all.cc", "googlemock/src/gmock-all.cc", "googlemock/src/gmock_main.cc")
		link := []string{"-Wl,--allow-multiple-definition", "-o", "gmock-tests"}
		var compiles errgroup.Group
		compiles.SetLimit(runtime.NumCPU())
		for _, file := range sources {
			object := filepath.Join(dir, filepath.Base(file)+".o")
			link = append(link, object)
			compiles.Go(func() error {
				return tool(tree, compiler, "-c", "-g", "-O1", "-w", "-std=c++14", "-o", object, file,
					"-Igoogletest", "-Igoogletest/include", "-Igooglemock", "-Igooglemock/include")
			})
		}
		if err := compiles.Wait(); err != nil {
			return err
		}
		return tool(dir, compiler, link...)
	})
	return selfContained(filepath.Join(dir, "gmock-tests")), err
}

func selfContained(path string) binary { return binary{path: path, debugFile: path} }

// packaged finds a file of a Debian package, and its debug file by build ID.
func (b *bench) packaged(path string, packages ...string) (binary, error) {
	root, err := b.debian(packages...)
	if err != nil {
		return binary{}, err
	}
	path = filepath.Join(root, path)
	store := filepath.Join(root, "usr/lib/debug")
	id, err := buildID(path)
	if err != nil {
		return binary{}, fmt.Errorf("%s: %w", path, err)
	}
	return binary{path: path, debugFile: filepath.Join(store, ".build-id", id[:2], id[2:]+".debug"), debugDir: store}, nil
}

func buildID(path string) (string, error) {
	const noteHeader = 16
	file, err := elf.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	if section := file.Section(".note.gnu.build-id"); section != nil {
		if note, err := section.Data(); err == nil && len(note) > noteHeader {
			return hex.EncodeToString(note[noteHeader:]), nil
		}
	}
	return "", errors.New("no build ID")
}

// debian unpacks packages without installing them, and returns their root.
func (b *bench) debian(packages ...string) (string, error) {
	return b.once(packages[0], func(dir string) error {
		if err := tool(dir, "apt-get", append([]string{"download", "-qq"}, packages...)...); err != nil {
			return err
		}
		return tool(dir, "sh", "-ec", `for deb in *.deb; do dpkg-deb -x "$deb" .; rm "$deb"; done`)
	})
}

// draw picks call sites of an object, the same for the same seed. They repeat
// only when there are too few.
func (b *bench) draw(path string, count int, seed uint64) ([]string, error) {
	dir, err := b.once(filepath.Base(path)+"-sites", func(dir string) error {
		sites, err := b.callSites(path)
		if err != nil {
			return err
		}
		return os.WriteFile(filepath.Join(dir, "list"), []byte(strings.Join(sites, "\n")), 0o666)
	})
	if err != nil {
		return nil, err
	}
	list, err := os.ReadFile(filepath.Join(dir, "list"))
	if err != nil {
		return nil, err
	}
	sites := strings.Split(string(list), "\n")
	drawn := make([]string, count)
	order := rand.New(rand.NewPCG(seed, uint64(count))).Perm(len(sites))
	for i := range drawn {
		drawn[i] = sites[order[i%len(order)]]
	}
	return drawn, nil
}

// callSites lists the last byte of each call, which every tool looks up as it stands.
func (b *bench) callSites(path string) (sites []string, err error) {
	// If it finds a separate debug file, llvm-objdump lists that file's empty code.
	cmd := exec.Command("llvm-objdump"+b.llvmSuffix, "--disassemble", "--section=.text", "--no-show-raw-insn", "--debug-file-directory="+os.DevNull, path)
	cmd.Stderr = os.Stderr
	cmd.Env = append(os.Environ(), "DEBUGINFOD_URLS=")
	listing, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	lines := bufio.NewScanner(listing)
	afterCall := false
	lines.Buffer(nil, 1<<24)
	for lines.Scan() {
		label, instruction, _ := strings.Cut(lines.Text(), ":")
		if address, err := strconv.ParseUint(strings.TrimSpace(label), 16, 64); err == nil {
			if afterCall {
				sites = append(sites, fmt.Sprintf("%#x", address-1))
			}
			afterCall = strings.HasPrefix(strings.TrimSpace(instruction), "call")
		}
	}
	listing.Close()
	err = errors.Join(lines.Err(), cmd.Wait())
	if err == nil && len(sites) == 0 {
		err = fmt.Errorf("%s has no x86 calls", path)
	}
	return sites, err
}

// once returns a folder of the work folder, which fill is called for if no run has filled it.
func (b *bench) once(name string, fill func(dir string) error) (string, error) {
	dir := filepath.Join(b.work, name)
	if _, err := os.Stat(dir + ".done"); err == nil {
		return dir, nil
	}
	fmt.Fprintln(os.Stderr, "bench: preparing", dir)
	if err := emptyFolder(dir); err != nil {
		return "", err
	}
	if err := fill(dir); err != nil {
		return "", err
	}
	return dir, os.WriteFile(dir+".done", nil, 0o666)
}

func emptyFolder(dir string) error { return errors.Join(os.RemoveAll(dir), os.Mkdir(dir, 0o700)) }

func tool(dir, name string, args ...string) error {
	cmd := exec.Command(name, args...)
	cmd.Dir = dir
	if said, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", name, err, said)
	}
	return nil
}
