package cli

import (
	"fmt"
	"strings"
)

const usageTemplate = `Usage: btfilt [flags] [FILE...]
       btfilt -e OBJECT ADDRESS|SYMBOL+OFFSET...
       btfilt --as TOOL [its arguments]

Adds the function, file and line to every native stack frame in a log.
A FILE may be a profile, compressed, or a folder, zip or tar of logs. With no
FILE, or with -, it reads standard input.

      --as TOOL                stand in for addr2line or llvm-symbolizer

Finding files:
  -e, --exe FILE               a program, library or debug file to use
  -d, --debug-dir DIR          a build-ID store, sysroot, build tree or package
      --map FILE               a perf map, symbol list, memory map or core file
      --pid PID                take maps and files from a running process

Output:
      --format NAME            %s
      --weight NAME            what a profile's stacks weigh, as in alloc_space
      --short                  names without parameters and template arguments
      --no-demangle            names as the linker spells them
      --no-functions           only files and lines
      --context N              N source lines around each location
      --source-prefix OLD=NEW  rewrite the start of source paths
      --signature-ignore REGEX functions to leave out of crash signatures
      --color WHEN             auto (default), always or never
      --baseline FILE          known crashes, as --format groups wrote them
      --fail-on LIST           exit 3 on a crash, a crash in no baseline, or an
                               unresolved frame: any of crash,new,unresolved
  -q, --quiet                  do not say why frames went unresolved
  -v, --verbose                also list each place that was searched
      --version                print the version
  -h, --help                   print this help

-e, -d, --map, --source-prefix, --signature-ignore and --baseline can repeat.

Examples:
  ./shop 2>&1 | btfilt                    watch a program crash
  btfilt -d build crash.log               a log from another machine
  btfilt -e shop 0x121a                   one address, like addr2line
  btfilt --format summary logs/*.log      how many different crashes?
  btfilt --baseline known.jsonl --fail-on new --format junit test.log
  btfilt --format flamegraph cpu.prof     a picture of a profile, as SVG
  btfilt profile.txt                      Thrift's virtual call profile
  perf script --show-mmap-events --show-task-events | btfilt --format folded

Environment: DEBUGINFOD_URLS, _NT_SYMBOL_PATH, BTFILT_CACHE (a folder, or off),
             NO_COLOR.
Exit status: 0 filtered, 1 a file failed, 2 wrong usage, 3 --fail-on.
`

func usage() string {
	names := formatNames()
	names[0] += " (default)"
	last := len(names) - 1
	return fmt.Sprintf(usageTemplate, wrapDescription(strings.Join(names[:last], ", ")+" or "+names[last]))
}

// wrapDescription breaks text to fit the column that describes the flags.
func wrapDescription(text string) string {
	const indent, width = 31, 80
	var lines []string
	for word := range strings.FieldsSeq(text) {
		last := len(lines) - 1
		if last >= 0 && indent+len(lines[last]+" "+word) <= width {
			lines[last] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	return strings.Join(lines, "\n"+strings.Repeat(" ", indent))
}
