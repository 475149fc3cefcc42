// Bench times btfilt beside llvm-symbolizer and gimli's addr2line, as whole
// processes on real binaries, and prints a Markdown table. See README.md.
package main

import (
	"embed"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
)

//go:embed all:gimli
var gimliSource embed.FS

// A bench is the tools under test and the folder that keeps their inputs.
type bench struct {
	work          string
	btfilt, gimli string
	llvmSuffix    string // as in llvm-symbolizer-22
	laps          int
}

func main() {
	var b bench
	flag.StringVar(&b.work, "work", filepath.Join(os.TempDir(), "btfilt-bench"), "`folder` for inputs, which later runs reuse")
	flag.StringVar(&b.btfilt, "btfilt", "", "`binary` to time (default: build this checkout)")
	flag.StringVar(&b.llvmSuffix, "llvm", newestLLVM(), "`suffix` of LLVM's tools")
	flag.IntVar(&b.laps, "laps", 5, "`runs` of each tool, of which the best counts")
	scale := flag.Bool("scale", false, "run the scaling workloads too")
	flag.Usage = func() {
		fmt.Fprintln(os.Stderr, "usage: go run ./bench [flags] [WORKLOAD...]")
		flag.PrintDefaults()
	}
	flag.Parse()

	chosen, err := choose(flag.Args(), *scale)
	if err == nil {
		err = b.run(chosen)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

// buildGimli builds the program in bench/gimli, against Debian's copies of the crates.
func (b *bench) buildGimli() error {
	dir, err := b.once("gimli", func(dir string) error {
		if err := os.CopyFS(dir, gimliSource); err != nil {
			return err
		}
		return tool(filepath.Join(dir, "gimli"), "cargo", "build", "--release", "--offline")
	})
	b.gimli = filepath.Join(dir, "gimli/target/release/gimli-peer")
	return err
}

func newestLLVM() string {
	for version := 40; version >= 15; version-- {
		if _, err := exec.LookPath(fmt.Sprint("llvm-symbolizer-", version)); err == nil {
			return fmt.Sprint("-", version)
		}
	}
	return ""
}

func choose(names []string, scale bool) (chosen []workload, err error) {
	all := slices.Concat(usualWorkloads(), scalingWorkloads())
	for _, name := range names {
		i := slices.IndexFunc(all, func(w workload) bool { return w.name == name })
		if i < 0 {
			return nil, fmt.Errorf("no workload is named %q; see bench/README.md", name)
		}
		chosen = append(chosen, all[i])
	}
	switch {
	case len(chosen) > 0:
		return chosen, nil
	case scale:
		return all, nil
	}
	return usualWorkloads(), nil
}

func (b *bench) run(chosen []workload) (err error) {
	if b.laps < 1 {
		return errors.New("-laps must be positive")
	}
	b.work, err = filepath.Abs(b.work)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(b.work, 0o777); err != nil {
		return err
	}
	if b.btfilt == "" {
		b.btfilt = filepath.Join(b.work, "btfilt")
		if err := tool("", "go", "build", "-o", b.btfilt, "btfilt"); err != nil {
			return err
		}
	}
	if err := b.buildGimli(); err != nil {
		return err
	}

	fmt.Println("| Workload | btfilt | llvm-symbolizer | gimli | Faster by | Share of memory |")
	fmt.Println("|---|--:|--:|--:|--:|--:|")
	for _, w := range chosen {
		row, err := b.row(w)
		if err != nil {
			return fmt.Errorf("%s: %w", w.name, err)
		}
		fmt.Println(row)
	}
	return nil
}

// row compares btfilt with the quickest peer, and with the leanest.
func (b *bench) row(w workload) (string, error) {
	r, err := w.prepare(b)
	if err != nil {
		return "", err
	}
	if err := b.measure(r); err != nil {
		return "", err
	}
	peers := r.llvm.best
	if r.gimli != nil {
		peers = peers.min(r.gimli.best)
	}
	return fmt.Sprintf("| %s | %s | %s | %s | %.1fx | %.2f |", w.name, r.btfilt.cell(), r.llvm.cell(), r.gimli.cell(),
		peers.wall.Seconds()/r.btfilt.best.wall.Seconds(), r.btfilt.best.peakMiB/peers.peakMiB), nil
}
