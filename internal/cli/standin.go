package cli

import (
	"errors"
	"os"
	"strings"

	"btfilt/internal/memory"
	"btfilt/internal/standin"
)

// toolFor returns the tool that btfilt is to stand in for, or "", and the arguments that are left.
func toolFor(program string, args []string) (standin.Tool, []string, error) {
	if tool, named := standin.Named(program); named {
		return tool, args, nil
	}
	if len(args) == 0 || args[0] != "--as" && !strings.HasPrefix(args[0], "--as=") {
		return "", args, nil
	}
	_, name, isJoined := strings.Cut(args[0], "=")
	args = args[1:]
	if !isJoined && len(args) > 0 {
		name, args = args[0], args[1:]
	}
	if tool := standin.Tool(name); tool == standin.Addr2line || tool == standin.LLVMSymbolizer {
		return tool, args, nil
	}
	return "", nil, errors.New("--as takes addr2line or llvm-symbolizer")
}

func standIn(tool standin.Tool, args []string) int {
	return standin.Run(tool, args, standin.World{
		Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr, Getenv: os.Getenv, Version: versionText(), CacheDir: cacheDir(),
		Memory: uint64(memory.Tune()),
	})
}

// adviceOn is for arguments that were refused, which may be another tool's.
func adviceOn(args []string) string {
	for _, arg := range args {
		name, _, _ := strings.Cut(arg, "=")
		isBundle := len(arg) > 1 && arg[0] == '-' && strings.Trim(arg[1:], "Cfipasje") == "" && arg != "-e"
		switch {
		case name == "--obj" || name == "--output-style" || name == "--inlining":
			return "for llvm-symbolizer's flags, start with --as llvm-symbolizer"
		case isBundle || name == "--functions" || name == "--inlines" || name == "--demangle" || name == "--pretty-print":
			return "for addr2line's flags, start with --as addr2line"
		}
	}
	return "see btfilt --help"
}
