package e2e

import (
	"fmt"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"btfilt/internal/testenv"
)

// perfStamp starts a line of perf script, at a time in microseconds.
func perfStamp(thread, time int) string {
	return fmt.Sprintf("io pool 1 %5d %5d.%06d: ", thread, 100+time/1e6, time%1e6)
}

func perfMmap(pid int, o shopObject) string {
	return fmt.Sprintf("PERF_RECORD_MMAP2 %d/%d: [%#x(0x1000) @ 0x1000 fe:00 10011715 3066904725]: r-xp %s\n", pid, pid, o.base+0x1000, o.path)
}

func TestPerfScriptForms(t *testing.T) {
	t.Parallel()
	run := loadShopRun(t)
	events := func(stamp string) string {
		return stamp + "PERF_RECORD_MMAP -1/0: [0xffffffff81000000(0x13fbb20) @ 0xffffffff81000000]: x [kernel.kallsyms]_text\n" +
			stamp + "PERF_RECORD_COMM exec: shop:70/70\n" + stamp + perfMmap(70, run.shop) + stamp + perfMmap(70, run.cart) +
			stamp + "PERF_RECORD_FORK(70:71):(70:70)\n" + stamp + "PERF_RECORD_COMM: a:b 12/34 [x]:70/71\n"
	}
	// The first entry is the running instruction, so it is moved into its call.
	chain := func(entry func(f shopFrame) string) (text string) {
		for i, f := range run.frames {
			if i == 0 {
				f.offset--
			}
			text += entry(f) + "\n"
		}
		return text + "\n"
	}
	offsets := chain(func(f shopFrame) string { return fmt.Sprintf("\t%16x [unknown] (%s)", f.offset, f.path) })
	addresses := chain(func(f shopFrame) string { return fmt.Sprintf("\t%16x", f.address()) })
	timed := events(perfStamp(70, 1))
	head := perfStamp(71, 2) + "  10000000 cpu-clock:ppp: \n"
	alone := fmt.Sprintf(" %16x", run.frames[4].address()-1)
	leaf := "shop::Till::ring_up;shop::Till::apply_discount"
	var dwarf strings.Builder
	for i, f := range run.frames {
		if i == 4 {
			fmt.Fprintf(&dwarf, "\t%16x apply_discount+0x9 (inlined)\n", f.offset-1)
		}
		fmt.Fprintf(&dwarf, "\t%16x [unknown] (%s)\n", f.offset-1, f.path)
	}

	for name, c := range map[string]struct{ opening, sample, want string }{
		"offsets":            {timed, head + offsets, shopFolded},
		"offsets, no events": {"", head + offsets, shopFolded},
		"addresses":          {timed, head + addresses, shopFolded},
		"dsoff, no events": {"", head + chain(func(f shopFrame) string {
			return fmt.Sprintf("\t%16x [unknown] (%s+%#x)", f.address(), f.path, f.offset)
		}), shopFolded},
		"srcline": {timed, head + chain(func(f shopFrame) string {
			return fmt.Sprintf("\t%16x [unknown] (%s)\n  shop.cc:1", f.offset, f.path)
		}), shopFolded},
		"dwarf":                  {timed, head + dwarf.String() + "\n", shopFolded},
		"odd comm, cpu and ns":   {timed, "a:b 12/34 [x] 70/71 [001]   100.000002500: \n" + addresses, shopFolded},
		"no comm":                {timed, "   71   100.000002: \n" + addresses, shopFolded},
		"ip":                     {events(""), "\n" + addresses, shopFolded},
		"ip, offsets":            {events(""), "\n" + chain(func(f shopFrame) string { return fmt.Sprintf("\t%16x", f.offset) }), shopFolded},
		"no time":                {events("shop 70/70 "), "shop 70/71 \n" + addresses, shopFolded},
		"kernel on top":          {timed, head + "\tffffffff81234567 do_syscall_64+0x44 ([kernel.kallsyms])\n" + offsets, shopFolded + ";do_syscall_64"},
		"one line":               {timed, perfStamp(71, 2) + "  10000000 cpu-clock: " + alone + " [unknown] (" + run.shop.path + ")\n", leaf},
		"one line, ip":           {events(""), alone + "\n", leaf},
		"one line, no time":      {events("   70 "), "   71 " + alone + "\n", leaf},
		"one line, perf's names": {"", "   71 " + alone + " spin (/nowhere/app)\n", "spin"},
	} {
		t.Run(name, func(t *testing.T) {
			const samples = 250 // more lines than the opening of a log
			log := c.opening + strings.Repeat(c.sample, samples)
			assertEqual(t, foldedOf(t, log), fmt.Sprintln(c.want, samples))
			if c.want == shopFolded {
				assertEqual(t, places(traces(t, log, "--short")[samples-1]), complaintStack(t))
			}
		})
	}
}

func TestPerfOffsetIsNotGuessedBetweenLibraries(t *testing.T) {
	t.Parallel()
	run := loadShopRun(t)
	twin := shopObject{testenv.Write(t, filepath.Join(t.TempDir(), "libtwin.so"), testenv.Read(t, run.cart.path)), run.cart.base + 1<<20}
	log := perfStamp(7, 1) + "PERF_RECORD_MMAP2 7/7: [0x408000(0x1000) @ 0x8000 fe:00 1 1]: r-xp /nowhere/app\n" +
		perfStamp(7, 2) + perfMmap(7, run.cart) + perfStamp(7, 3) + perfMmap(7, shopObject{filepath.ToSlash(twin.path), twin.base}) +
		perfStamp(7, 4) + fmt.Sprintf("\n\t%16x\n", run.frames[1].offset)
	r := btfilt(t, log)
	assertEqual(t, r.stdout, log)
	assertContains(t, r.stderr, "add dso")
}

func TestPerfOffsetsThatAreAlsoAddresses(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	program := filepath.Join(dir, "large")
	testenv.Run(t, dir, "gcc", "-g", "-no-pie", "-fno-toplevel-reorder", testenv.Path("live/large.c"), "-o", program)
	const base = 0x400000
	var hot, main, returnsTo uint64
	if _, err := fmt.Sscan(outcome(t, exec.CommandContext(t.Context(), program), "").stdout, &hot, &main, &returnsTo); err != nil {
		t.Fatal(err)
	}
	mapped := perfStamp(7, 1) + fmt.Sprintf("PERF_RECORD_MMAP2 7/7: [%#x(0x600000) @ 0 fe:00 1 1]: r-xp %s\n", base, program)
	entry := func(number uint64, name string) string { return fmt.Sprintf("\t%16x %s (%s)\n", number, name, program) }
	head := "\n" + perfStamp(7, 2) + "\n"
	for _, opening := range []string{"", mapped} {
		for _, less := range []uint64{0, base} {
			named := head + entry(returnsTo-less, fmt.Sprintf("main+%#x", returnsTo-main))
			assertEqual(t, foldedOf(t, opening+named), "main 1\n")
			// The second sample could be read either way, but for the first.
			nameless := head + entry(hot-less, "[unknown]") + entry(returnsTo-less, "[unknown]") + head + entry(returnsTo-less, "[unknown]")
			assertEqual(t, foldedOf(t, opening+nameless), "main 1\nmain;hot 1\n")
		}
	}
}

// With --call-graph dwarf, perf can print an inlined call under its caller's name, and with no mark.
func TestPerfRepeatOfTheFirstAddressIsACallerOnlyAtACall(t *testing.T) {
	t.Parallel()
	run := loadShopRun(t)
	twice := func(f shopFrame, at uint64) string {
		entry := fmt.Sprintf("\t%16x [unknown] (%s)\n", at, f.path)
		return foldedOf(t, perfStamp(7, 1)+perfMmap(7, run.shop)+perfStamp(7, 2)+"1 cycles:\n"+entry+entry+"\n")
	}
	main := run.frames[5]
	const callSize = 5
	assertEqual(t, twice(main, main.offset), "main;main 1\n")
	assertEqual(t, twice(main, main.offset-callSize-1), "main 1\n")
}

func TestPerfNamesAreEvidence(t *testing.T) {
	t.Parallel()
	run := loadShopRun(t)
	opening := perfStamp(7, 1) + perfMmap(7, run.shop) + perfStamp(7, 2) + perfMmap(7, run.cart) + perfStamp(7, 3)

	// The program has code at this offset too.
	assertEqual(t, places(traces(t, opening+fmt.Sprintf("\n\t%16x cart::reject\n", run.frames[1].offset-1), "--short")...), complaintStack(t)[1:2])

	for name, problem := range map[string]string{"main": "", "main+0x1": "wrong-binary", "renamed": "wrong-binary", "[unknown]": ""} {
		sample := fmt.Sprintf("1 cpu-clock:  %16x %s (%s)\n", run.frames[5].address()-1, name, run.shop.path)
		assertEqual(t, traces(t, opening+sample)[0].Frames[0].Problem, problem)
	}

	// Samples that have no callers show another build together, also where one fits by chance.
	var samples []string
	for back, name := range []string{"main", "renamed", "renamed", "renamed"} {
		samples = append(samples, fmt.Sprintf("1 cpu-clock:  %16x %s (%s)\n", run.frames[5].address()-uint64(1+back), name, run.shop.path))
	}
	assertEqual(t, traces(t, opening+strings.Join(samples, perfStamp(7, 4)))[0].Frames[0].Problem, "wrong-binary")
}

func TestPerfTellsGeneratedCodeFromJunk(t *testing.T) {
	t.Parallel()
	run := loadShopRun(t)
	log := perfStamp(7, 1) + perfMmap(7, run.shop) +
		perfStamp(7, 2) + "PERF_RECORD_MMAP2 7/7: [0x7e0000001000(0x1000) @ 0x7e0000001000 00:00 0 0]: rwxp //anon\n" +
		perfStamp(7, 3) + fmt.Sprintf("\n\t    7e0000001004\n\t%16x\n\t    7f0143e0b0b0\n\tbe552274c0854800\n", run.frames[5].address())
	assertOneMessage(t, btfilt(t, log).stderr, "generated code (1 frame)")
	r := btfilt(t, log, "--format", "folded", "--map", symbolListFile(t, "7e0000001000 10 hot\n"), "--fail-on", "unresolved")
	assertEqual(t, r.stdout+r.stderr, "[unknown];[unknown];main;hot 1\n")
}

// A perfStory writes a recording in which each object is a missing file, so
// that a frame's object shows which mapping was in force.
type perfStory struct{ lines []string }

func (s *perfStory) say(thread int, format string, args ...any) {
	s.lines = append(s.lines, perfStamp(thread, len(s.lines))+fmt.Sprintf(format, args...)+"\n")
}

func (s *perfStory) mmap(pid int, start, size uint64, object string) {
	s.say(pid, "PERF_RECORD_MMAP2 %d/%d: [%#x(%#x) @ 0 00:00 0 0]: r-xp %s", pid, pid, start, size, object)
}
func (s *perfStory) exec(pid int) { s.say(pid, "PERF_RECORD_COMM exec: new:%d/%d", pid, pid) }
func (s *perfStory) fork(parent, pid, thread int) {
	s.say(parent, "PERF_RECORD_FORK(%d:%d):(%d:%d)", pid, thread, parent, parent)
}
func (s *perfStory) exit(pid, thread int) {
	s.say(thread, "PERF_RECORD_EXIT(%d:%d):(1:1)", pid, thread)
}
func (s *perfStory) sample(thread int, address uint64) {
	s.say(thread, "1 cpu-clock:  %16x", address)
}

func (s *perfStory) objects(t testing.TB) (objects []string) {
	for _, one := range traces(t, strings.Join(s.lines, "")) {
		objects = append(objects, one.Frames[0].Object)
	}
	return objects
}

func TestPerfAddressSpaces(t *testing.T) {
	t.Parallel()
	const low, high, page = 0x400000, 0x500000, 0x1000
	// Lateness beyond the window in which events are put in order.
	late := func(s *perfStory, line int) {
		held := s.lines[line]
		for range 40_000 {
			s.say(99, "PERF_RECORD_COMM: idle:99/99")
		}
		s.lines = append(slices.Delete(s.lines, line, line+1), held)
	}
	for name, c := range map[string]struct {
		tell func(s *perfStory)
		want []string
	}{
		"exec replaces": {func(s *perfStory) {
			s.sample(1, low)
			s.exec(1)
			s.sample(1, low)
			s.mmap(1, low, page, "/b")
			s.sample(1, low)
		}, []string{"/a", "", "/b"}},
		"fork inherits, and then parts": {func(s *perfStory) {
			s.fork(1, 2, 2)
			s.sample(2, low)
			s.mmap(2, low, page, "/b")
			s.mmap(1, high, page, "/c")
			s.sample(1, low)
			s.sample(2, high)
		}, []string{"/a", "/a", ""}},
		"threads share, and rename or exit clears nothing": {func(s *perfStory) {
			s.fork(1, 1, 2)
			s.mmap(1, high, page, "/b")
			s.say(2, "PERF_RECORD_COMM: exec: x:1/2")
			s.sample(2, high)
			s.exit(1, 2)
			s.sample(1, low)
		}, []string{"/b", "/a"}},
		"overlap cuts": {func(s *perfStory) {
			s.mmap(1, low+page, page, "/b")
			s.mmap(1, low+3*page, page, "//anon")
			for i := range uint64(4) {
				s.sample(1, low+i*page)
			}
		}, []string{"/a", "/b", "/a", "//anon"}},
		"reused pid starts clean": {func(s *perfStory) {
			s.exit(1, 1)
			s.sample(1, low)
			s.mmap(2, high, page, "/b")
			s.fork(2, 1, 1)
			s.sample(1, low)
			s.sample(1, high)
		}, []string{"/a", "", "/b"}},
		"late exec": {func(s *perfStory) {
			s.exec(1)
			s.mmap(1, high, page, "/b")
			late(s, 1)
			s.sample(1, low)
			s.sample(1, high)
		}, []string{"", "/b"}},
		"late fork": {func(s *perfStory) {
			s.fork(1, 2, 2)
			s.mmap(2, low, page, "/b")
			late(s, 1)
			s.sample(2, low)
			s.sample(2, low+page)
		}, []string{"/b", "/a"}},
		"exited processes are forgotten": {func(s *perfStory) {
			for pid := 2; pid < 2000; pid++ {
				s.fork(1, pid, pid)
				s.exit(pid, pid)
			}
			s.sample(2, low)
			s.sample(1999, low)
			s.sample(1, low)
		}, []string{"", "/a", "/a"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if testing.Short() && strings.HasPrefix(name, "late") {
				t.Skip("too large")
			}
			var s perfStory
			s.mmap(1, low, 4*page, "/a")
			c.tell(&s)
			assertEqual(t, s.objects(t), c.want)
		})
	}
}

// The expected objects come from a page table that is kept as the story is told.
func TestPerfShuffledEventsChangeNoSample(t *testing.T) {
	t.Parallel()
	const pages, steps, window, base = 8, 3000, 200, 0x400000
	for seed := range uint64(5) {
		random := rand.New(rand.NewPCG(seed, 1))
		var s perfStory
		tables := map[int][pages]string{1: {}}
		want := map[string]string{}
		s.exec(1)
		for step := range steps {
			pid := 1 + random.IntN(4)
			page := random.IntN(pages)
			table, alive := tables[pid]
			choice := random.IntN(20)
			switch {
			case !alive:
				s.fork(1, pid, pid)
				tables[pid] = tables[1]
			case choice == 0:
				s.exec(pid)
				tables[pid] = [pages]string{}
			case choice == 1 && pid != 1:
				s.exit(pid, pid)
				delete(tables, pid)
			case choice < 8:
				count := 1 + random.IntN(pages-page)
				object := fmt.Sprint("/nowhere/", step%50)
				s.mmap(pid, uint64(base+page<<12), uint64(count<<12), object)
				copy(table[page:], slices.Repeat([]string{object}, count))
				tables[pid] = table
			default:
				address := uint64(base + page<<12 + step) // tells the samples apart
				s.sample(pid, address)
				want[fmt.Sprintf("%#x", address)] = table[page]
			}
		}
		for part := range slices.Chunk(s.lines, window) {
			random.Shuffle(len(part), func(i, j int) { part[i], part[j] = part[j], part[i] })
		}
		got := map[string]string{}
		for _, one := range traces(t, strings.Join(s.lines, "")) {
			got[one.Frames[0].Address] = one.Frames[0].Object
		}
		assertEqual(t, got, want)
	}
}

func TestPerfTextKeepsEveryLine(t *testing.T) {
	t.Parallel()
	run := loadShopRun(t)
	log := perfStamp(7, 1) + perfMmap(7, run.shop) + perfStamp(7, 2) + fmt.Sprintf("\n\t%16x\n", run.frames[5].address()-1)
	want := fmt.Sprintf("%s-> main at %s\n", log, thriftPlace(t, "shop.cc", "main"))
	assertEqual(t, strings.Fields(btfilt(t, log, "--fail-on", "crash").stdout), strings.Fields(want))
}

func TestPerfEntryWithAnUnknownDSOIsNoOffset(t *testing.T) {
	t.Parallel()
	run := loadShopRun(t)
	log := perfStamp(7, 1) + perfMmap(7, run.shop) + perfStamp(7, 2) + perfMmap(7, run.cart) + perfStamp(7, 3) +
		fmt.Sprintf("\n\t%16x main (%s)\n\t%16x [unknown] ([unknown])\n", run.frames[5].offset, run.shop.path, run.frames[1].offset)
	r := btfilt(t, log, "--format", "folded")
	assertEqual(t, r.stdout+r.stderr, "[unknown];main 1\n")
}
