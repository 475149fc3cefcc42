// Package standin speaks the protocols of GNU addr2line and llvm-symbolizer, so
// that the programs which start one of those can start btfilt.
//
// A tool turns each line or argument into a request. A session resolves all the
// requests that are waiting in one pass, and the tool prints the replies.
package standin

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"btfilt/format"
	"btfilt/resolve"
)

// A Tool is a program that btfilt can stand in for.
type Tool string

// The tools.
const (
	Addr2line      Tool = "addr2line"
	LLVMSymbolizer Tool = "llvm-symbolizer"
)

// Named returns the tool that a program's path is named after, as in
// x86_64-linux-gnu-addr2line or llvm-symbolizer-22.
func Named(program string) (Tool, bool) {
	name := strings.TrimSuffix(strings.ToLower(filepath.Base(program)), ".exe")
	switch {
	case strings.Contains(name, string(LLVMSymbolizer)):
		return LLVMSymbolizer, true
	case strings.HasSuffix(name, string(Addr2line)):
		return Addr2line, true
	}
	return "", false
}

// A World is what a tool runs in.
type World struct {
	Stdin          *os.File
	Stdout, Stderr io.Writer
	Getenv         func(name string) string
	// Version is btfilt's, and the others are as in [resolve.Options].
	Version, CacheDir string
	Memory            uint64
}

// A protocol is one tool, as its flags have set it up.
type protocol interface {
	// start opens the object that the flags name, if any.
	start(*session) error
	parse(line string) request
	print(out []byte, r *reply) []byte
	// frame returns what stands around and between the replies to arguments.
	frame() (before, between, after string)
}

// A command is what the flags of either tool come to.
type command struct {
	protocol
	options       resolve.Options
	style         resolve.Style
	requests      []string // those among the arguments
	help, version bool
}

// Run is a tool's whole run. Like the tool, it returns 1 for any failure.
func Run(tool Tool, args []string, world World) (status int) {
	say := func(message string) { fmt.Fprintf(world.Stderr, "btfilt as %s: %s\n", tool, format.Printable(message)) }
	if err := run(tool, args, world, say); err != nil {
		say(err.Error())
		return 1
	}
	return 0
}

func run(tool Tool, args []string, world World, say func(string)) error {
	configure, help, original := configureGNU, gnuHelp, "GNU addr2line 2.40"
	if tool == LLVMSymbolizer {
		configure, help, original = configureLLVM, llvmHelp, "llvm-symbolizer of LLVM version 22"
		args = append(strings.Fields(world.Getenv("LLVM_SYMBOLIZER_OPTS")), args...)
	}
	c, err := configure(withResponseFiles(args))
	switch {
	case err != nil:
		return fmt.Errorf("%w (see --help)", err)
	case c.help:
		_, err = io.WriteString(world.Stdout, help)
		return err
	case c.version:
		_, err = fmt.Fprintf(world.Stdout, "%s, standing in for %s\n", strings.TrimSpace(world.Version), original)
		return err
	}
	c.options.CacheDir, c.options.Memory, c.options.Notice = world.CacheDir, world.Memory, say
	if c.options.Getenv == nil {
		c.options.Getenv = world.Getenv
	}
	resolver, err := resolve.New(context.Background(), c.options)
	if err != nil {
		return err
	}
	defer resolver.Close()
	s := &session{command: c, resolver: resolver, out: bufio.NewWriterSize(world.Stdout, 64<<10), say: say, told: map[string]bool{}}
	if err := c.start(s); err != nil {
		return errors.Join(err, s.out.Flush())
	}
	if len(c.requests) > 0 {
		return s.answerArguments()
	}
	return s.converse(newLineReader(world.Stdin))
}
