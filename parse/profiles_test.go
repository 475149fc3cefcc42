package parse_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"btfilt/parse"
)

// spellEntry gives what a trace weighs, with a star at the default, and then its frames.
func spellEntry(t parse.Trace) string {
	words := []string{t.Dialect}
	if p := t.Profile; p != nil {
		if p.Sampled {
			words = append(words, fmt.Sprintf("%d of %q", p.Period, p.Event))
		}
		for _, w := range p.Weights {
			word := fmt.Sprintf("%s=%d", w.Name, w.Value)
			if w.Default && w.Value == p.Count {
				word += "*"
			}
			words = append(words, word)
		}
		for _, l := range p.Labels {
			words = append(words, l.Key+":"+l.Value)
		}
	}
	for _, f := range t.Frames {
		words = append(words, "| "+spell(f))
	}
	return strings.Join(words, " ")
}

const (
	bpftraceHeading   = "Attaching 2 probes...\n^C\n\n"
	profileHeading    = "Sampling at 49 Hertz of all threads by user + kernel stack for 5 secs.\n\n"
	offCPUHeading     = "Tracing off-CPU time (us) of PID 812 by user + kernel stack... Hit Ctrl-C to end.\n^C\n"
	stackCountHeading = "Tracing 1 functions for \"vfs_read\"... Hit Ctrl-C to end.\n^C\n10:11:12\n"
)

type profileCase struct {
	name, log string
	want      []string
}

func heapCases() []profileCase {
	// Blocks as large as the rate are sampled with a chance of 1 - 1/e, so each stands for 1.58198.
	const entry, scaled = "100: 102400 [ 200: 204800] @ 0x4011\n", "alloc_objects=316 alloc_space=323988 inuse_objects=158 inuse_space=161994*"
	const whole = "gperftools alloc_objects=200 alloc_space=204800 inuse_objects=100 inuse_space=102400* | abs @0x4011"
	heading := func(kind string) string { return "heap profile: 100: 102400 [ 200: 204800] @ " + kind + "\n" }
	return []profileCase{
		{"every block", heading("heapprofile") + entry, []string{whole}},
		{"sampled, and then not", heading("heap_v2/1024") + entry + heading("growth") + entry, []string{"gperftools " + scaled + " | abs @0x4011", whole}},
		{"Go doubles the rate", heading("heap/2048") + entry + "#\t0x4010\n", []string{"go-profile " + scaled + " | abs @0x4010"}},
		{"jemalloc's totals and threads count for nothing",
			"heap_v2/1024\n  t*: 9: 9 [9: 9]\n@ 0x4011 0x4022\n  t*: 100: 102400 [200: 204800]\n" + strings.Repeat("  t1: 5: 5120 [0: 0] pool\n", 20) +
				"@ 0x4033\n  t*: 0: 0 [0: 0]\n  t*: 9: 9 [9: 9]\n",
			[]string{"jemalloc " + scaled + " | abs @0x4011 | abs @0x4022", "jemalloc alloc_objects=0 alloc_space=0 inuse_objects=0 inuse_space=0* | abs @0x4033"}},
	}
}

func perfCases() []profileCase {
	const entry, frame = "\t            11f8 (/shop)\n", " | abs-or-file @0x11f8 in /shop exact"
	return []profileCase{
		{"a modifier", "io pool 1 11/12 [003] 4.000001:     250000 cpu-clock:u: \n" + entry, []string{`perf 250000 of "cpu-clock:u" command:io pool 1` + frame}},
		{"a tracepoint", "shop 12 [003] 4.000001: sched:sched_switch: prev_pid=12\n" + entry, []string{`perf 0 of "sched:sched_switch" command:shop` + frame}},
		{"no event", "shop 12 4.000001:         77 \n" + entry, []string{`perf 77 of "" command:shop` + frame}},
		{"one line", "    shop 12 4.000001:  9 cpu_core/cycles/P:            401200 (/shop)\n", []string{`perf 9 of "cpu_core/cycles/P" command:shop | abs @0x401200 in /shop exact`}},
		{"misc", "shop 12 K      4.000001:         77 cycles: \n" + entry, []string{`perf 77 of "cycles" command:shop` + frame}},
		{"no thread", "my shop     250000   cpu-clock: \n" + entry + "\n  page-faults: \n" + entry,
			[]string{`perf 250000 of "cpu-clock" command:my shop` + frame, `perf 0 of "page-faults"` + frame}},
		{"no thread, after an event", "shop PERF_RECORD_EXIT(8:8):(1:1)\nshop     250000   cpu-clock: \n" + entry, []string{`perf 250000 of "cpu-clock" command:shop` + frame}},
		{"the data's address", "shop 12 4.000001:  9 page-faults:     7fe9e2a45000 [unknown] (//anon)           401200 f(int) (/shop)\n",
			[]string{`perf 9 of "page-faults" command:shop | abs @0x401200 f(int) in /shop exact`}},
		{"recursion between source lines", "shop 12 4.000001: 9 cycles:\n" + entry + strings.Repeat("  a.c:1\n\t            1200 (/shop)\n", 2),
			[]string{`perf 9 of "cycles" command:shop` + frame + strings.Repeat(" | abs-or-file @0x1200 in /shop", 2)}},
		{"an instruction", "shop 12 4.000001:  9 cycles:            401200 f (/shop) ilen: 2 insn: 66 90\n", []string{`perf 9 of "cycles" command:shop | abs @0x401200 f in /shop exact`}},
		{"a command that ends in a number", "pool 12 12059 PERF_RECORD_EXIT(8:8):(1:1)\npool 12 12059 \n" + entry, []string{`perf 0 of "" command:pool 12` + frame}},
		{"an address is no period", "12 4.000001:            401200\n", []string{`perf 0 of "" | abs @0x401200 exact`}},
	}
}

func bpftraceCases() []profileCase {
	const both = "| symbol vfs_read +4 exact | symbol entry_SYSCALL_64 +9 | abs @0x4011 exact | symbol main +18"
	const kernel, user = "    vfs_read+4\n    entry_SYSCALL_64+9\n", "    0x4011\n    main+18\n"
	return []profileCase{
		{"keys around two stacks", bpftraceHeading + "@reads[shop, \n" + kernel + ", \n" + user + ", 812]: 3\n", []string{"bpftrace @reads=3* key1:shop key2:812 " + both}},
		{"the program's stack first", "@[\n" + user + ", 7, \n" + kernel + "]: 3\n", []string{"bpftrace @=3* key1:7 " + both}},
		{"empty stacks", "@[]: 2\n@[, shop]: 4\n@[shop]: 5\n@[, \n    main+1\n]: 6\n", []string{"bpftrace @=2*", "bpftrace @=4* key1:shop", "bpftrace @=6* | symbol main +1 exact"}},
		{"far below its heading", bpftraceHeading + strings.Repeat("read\n", 300) + "@[\n        main+1\n]: 6\n", []string{"bpftrace @=6* | symbol main +1 exact"}},
		{"as perf", "@[\n\tffffffff81000010 vfs_read+4\n\t4011 add(int)+2 (/my shop)\n\t4022 0x4022 ([unknown])\n]: 1\n",
			[]string{"bpftrace @=1* | symbol @0xffffffff81000010 vfs_read +4 in [kernel.kallsyms] exact | symbol @0x4011 add(int) +2 in /my shop exact | abs @0x4022"}},
		{"raw", "@[\n401100\n40a2\n]: 1\n", []string{"bpftrace @=1* | abs @0x401100 exact | abs @0x40a2"}},
		{"inlined", "@[\n    [inlined] add+0@/src/a.c:3\n    main+9@/src/a.c:8\n]: 1\n", []string{"bpftrace @=1* | symbol main +9 exact at /src/a.c:3 at /src/a.c:8"}},
		{"a histogram", "@us[\n    main+1\n]:\n[2, 4)  1 |@@|\n", []string{"bpftrace @us=0 | symbol main +1 exact"}},
		{"frames outside an entry", bpftraceHeading + "@[shop]: 1\n    main+1\n]: 1\n", nil},
		{"an array in Perl or PowerShell", "@names[\n    first\n    second\n]\n", nil},
	}
}

func bccCases() []profileCase {
	const process = "    -                my shop (812)\n"
	return []profileCase{
		{"profile", profileHeading + "    vfs_read_[k]\n    --\n    [unknown]\n    add(int)\n" + process + "        3\n\n    [Missed User Stack]\n" + process + "        4\n\n" + process + "        5\n",
			[]string{"bcc samples=3* command:my shop pid:812 | name vfs_read exact | name exact | name add(int)",
				"bcc samples=4* command:my shop pid:812 | name [Missed User Stack] exact", "bcc samples=5* command:my shop pid:812"}},
		{"offcputime", offCPUHeading + "    b'schedule'\n    main+0x12\n" + process + "        900\n", []string{"bcc off-cpu=900* command:my shop pid:812 | name schedule exact | symbol main +18"}},
		{"early releases", offCPUHeading + "    ffffffff81000010 schedule\n    -                dd\n        9\n\n    schedule\n    kworker/0:1\n        8\n",
			[]string{"bcc off-cpu=9* command:dd | abs @0xffffffff81000010 schedule in [kernel.kallsyms] exact", "bcc off-cpu=8* command:kworker/0:1 | name schedule exact"}},
		{"stackcount", stackCountHeading + "  b'vfs_read+0x4'\n  add\n    b'shop' [812]\n    3\n\n  401100           [unknown]\n    7\n\nDetaching...\n",
			[]string{"bcc calls=3* command:shop pid:812 | symbol vfs_read +4 exact | name add", "bcc calls=7* | abs @0x401100 exact"}},
		{"idle intervals", stackCountHeading + strings.Repeat("\n10:11:13\n", 40) + "  add\n    3\n", []string{"bcc calls=3* | name add exact"}},
		{"warnings", profileHeading + "    add\nWARNING: Couldn't find .text section in /shop\nWARNING: BCC can't handle sym look ups for /shop    main\n" + process + "        3\n",
			[]string{"bcc samples=3* command:my shop pid:812 | name add exact | name main"}},
		{"text with no count", profileHeading + "Usage:\n    one\n    two\n", nil},
		{"text with no heading", "Totals\n  apples\n  pears\n    3\n", nil},
		{"a crash below the heading", stackCountHeading + "  ./shop(+0x1281) [0x55f0518e1281]\n", []string{"glibc | elf 0x1281 @0x55f0518e1281 in ./shop"}},
	}
}

const (
	goWait      = " @ 0x47de8e 0x4dd159 0x484501\n#\t0x4dd158\tmain.wait+0x18\t\t/my src/main.go:7\n\n"
	goWaitFrame = " | abs @0x4dd158 main.wait at /my src/main.go:7"
)

func goCases() []profileCase {
	labelled := strings.Replace(goWait, "\n", "\n"+`# labels: {"id":"4011", "till":"east, \"a\""}`+"\n", 1)
	return []profileCase{
		{"goroutines", "goroutine profile: total 4\n3" + goWait + "1" + labelled,
			[]string{"go-profile goroutine=3*" + goWaitFrame, `go-profile goroutine=1* id:4011 till:east, "a"` + goWaitFrame}},
		{"block", "--- contention:\ncycles/second=2000000000\n5000 39" + goWait, []string{"go-profile contentions=39 delay=2500*" + goWaitFrame}},
		{"mutex", "--- mutex:\ncycles/second=500000000\nsampling period=2\n5000 30" + goWait, []string{"go-profile contentions=30 delay=10000*" + goWaitFrame}},
		{"threadcreate", "threadcreate profile: total 4\n4 @ 0x0 0x0 0x0\n#\t0x0\n\n", []string{"go-profile threadcreate=4*"}},
	}
}

func TestProfilesThatAreCutShort(t *testing.T) {
	const (
		heap     = "heap profile: 1: 64 [1: 64] @ heapprofile\n1: 64 [1: 64] @ 0x4011\n"
		jemalloc = "heap_v2/1024\n@ 0x4011\n  t*: 1: 64 [0: 0]\n"
		table    = "\nMAPPED_LIBRARIES:\n" + codeRow
		goHeap   = "heap profile: 1: 64 [1: 64] @ heap/2\n1: 64 [1: 64]" + goWait
		block    = "--- contention:\ncycles/second=9\n5 1" + goWait
	)
	for log, want := range map[string]string{
		heap + table:     "",
		jemalloc + table: "",
		heap + table + "7ffc0000-7ffc1000 rw-p 00000000 00:00 0 [stack]": "",
		goHeap + "\n# runtime.MemStats\n":                                "",
		"goroutine profile: total 3\n3" + goWait:                         "",
		block + "$ ":                                                     "",

		heap:                                     "line 1 is cut short: it stops before its memory map",
		"start\n" + jemalloc:                     "line 2 is cut short: it stops before its memory map",
		heap + heap + table:                      "line 1 is cut short",
		heap + table + "00402000-004":            "the end of its memory map",
		goHeap:                                   "its memory statistics",
		"goroutine profile: total 4\n3" + goWait: "its last stack",
		block[:len(block)-9]:                     "its last stack",
		block + "262 ":                           "its last stack",
		bpftraceHeading + "@[\n    main+1\n":     "the count of its last stack",
		profileHeading + "    main\n    sta":     "the count of its last stack",
	} {
		parser := parse.NewParser(parse.Options{})
		parser.Feed([]byte(log))
		parser.Close()
		if err := parser.Err(); (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", log, err, want)
		}
	}
}

func profileCases() []profileCase {
	return slices.Concat(heapCases(), perfCases(), bpftraceCases(), bccCases(), goCases())
}

func TestEntriesOfProfiles(t *testing.T) {
	for _, c := range profileCases() {
		var got []string
		for _, trace := range tracesIn(c.log) {
			got = append(got, spellEntry(trace))
		}
		if diff := cmp.Diff(c.want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", c.name, diff)
		}
	}
}
