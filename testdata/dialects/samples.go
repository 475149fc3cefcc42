// Package dialects gives tests one crash of the sample program in the words of
// every producer, and in the wrapping of every log collector.
package dialects

import (
	"debug/elf"
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"text/template"

	"github.com/ianlancetaylor/demangle"

	"btfilt/internal/testenv"
)

// A Sample is a log, and what samples.txt says of it.
type Sample struct {
	Name, Log                        string
	Dialect, Crash, Position, Frames string
	Given, Inferred                  bool
}

// A Run varies the crash.
type Run struct {
	// Slide moves the library by so many pages.
	Slide uint64
	// InMain moves the fault to the first instruction of main. That is also the
	// return address of another function's last call, so the code cannot tell
	// that it is exact.
	InMain bool
}

// Samples returns every producer's account of a run.
func Samples(t testing.TB, run Run) (all []Sample) {
	t.Helper()
	crash := newCrash(t, run)
	for _, section := range strings.Split(testenv.Read(t, testenv.Path("dialects/samples.txt")), "\n~~ ")[1:] {
		heading, text, _ := strings.Cut(section, "\n")
		words := strings.Fields(heading)
		all = append(all, Sample{
			words[0], crash.render(t, text+"\n"), words[1], words[2], words[3], words[4],
			slices.Contains(words, "given"), slices.Contains(words, "inferred"),
		})
	}
	return all
}

// Render fills in a template like those of the samples.
func Render(t testing.TB, run Run, text string) string {
	t.Helper()
	return newCrash(t, run).render(t, text)
}

// Objects returns a folder with the objects that the samples name.
func Objects(t testing.TB) string {
	t.Helper()
	dir := t.TempDir()
	for name, built := range map[string]string{
		"shop": "shop", "libcart.so": "libcart.so", "libsignal.so": "libsignal.so", "boot/vmlinux": "shop", "boot/cart.ko": "libcart.so",
	} {
		testenv.Write(t, filepath.Join(dir, name), testenv.Read(t, testenv.Path("dialects/bin/"+built)))
	}
	return dir
}

type crash struct {
	Program, Library       *object
	Fault, Trampoline      frame
	All, Callers, Adjusted []frame
	Mappings               []mapping
	Map, Markup            string
}

type object struct {
	Path, Name, BuildID                 string
	Library                             bool
	Lowest, TextELF, TextStart, TextEnd uint64
	Code                                mapping

	bias    uint64
	file    *elf.File
	symbols []elf.Symbol
}

type mapping struct {
	Start, End, Size, Offset, ELF uint64
	Permissions, Path             string
}

type frame struct {
	*object
	Abs, ELF, Base, FileOffset uint64
	Symbol, Pretty             string
	Into, Size                 uint64 // of the symbol
}

// Back returns the frame as producers print it that step back into the call.
func (f frame) Back() frame {
	f.Abs--
	f.ELF--
	f.Base--
	f.FileOffset--
	f.Into--
	return f
}

const page = 0x1000

func newCrash(t testing.TB, run Run) *crash {
	t.Helper()
	c := new(crash)
	c.Program = c.load(t, "shop", 0)
	c.Library = c.load(t, "libcart.so", 0x7f41e48ab000+run.Slide*page)
	signals := c.load(t, "libsignal.so", 0x7fa000000000)
	c.Trampoline = signals.frameAt(signals.TextELF+1, 0)

	// The real crash has the handler's two frames first.
	shape := regexp.MustCompile(`(?m)^\./(?:shop\(\) \[(\w+)\]|libcart.so\((\w+)\+(\w+)\))`)
	for i, found := range shape.FindAllStringSubmatch(testenv.Read(t, testenv.Path("dialects/crash.log")), 8)[2:] {
		number, _ := strconv.ParseUint(found[1]+found[3], 0, 64)
		if stepBack := min(uint64(i), 1); found[2] == "" {
			c.All = append(c.All, c.Program.frameAt(number, stepBack))
		} else {
			c.All = append(c.All, c.Library.frameAt(c.Library.start(found[2])+number, stepBack))
		}
	}
	if run.InMain {
		c.All[0] = c.Program.frameAt(c.Program.start("main"), 0)
	}
	c.Fault = c.All[0]
	c.Callers = c.All[1:]
	c.Adjusted = []frame{c.All[0]}
	for _, f := range c.Callers {
		c.Adjusted = append(c.Adjusted, f.Back())
	}
	return c
}

// load maps an object as the dynamic linker would.
func (c *crash) load(t testing.TB, name string, bias uint64) *object {
	t.Helper()
	file, err := elf.NewFile(strings.NewReader(testenv.Read(t, testenv.Path("dialects/bin/"+name))))
	if err != nil {
		t.Fatal(err)
	}
	text := file.Section(".text")
	o := &object{
		Path: path.Join("/srv/shop", name), Name: name, Library: bias != 0, bias: bias, file: file,
		TextELF: text.Addr, TextStart: bias + text.Addr, TextEnd: bias + text.Addr + text.Size,
	}
	o.symbols, _ = file.Symbols() // one is stripped
	const noteHeader = 16
	note, _ := file.Section(".note.gnu.build-id").Data()
	o.BuildID = fmt.Sprintf("%x", note[noteHeader:])

	module := len(c.Mappings)
	c.Markup += fmt.Sprintf("{{{module:%d:%s:elf:%s}}}\n", module, o.Path, o.BuildID)
	for _, p := range file.Progs {
		if p.Type != elf.PT_LOAD {
			continue
		}
		m := mapping{ELF: p.Vaddr &^ (page - 1), Offset: p.Off &^ (page - 1), Path: o.Path}
		m.Start = bias + m.ELF
		m.End = bias + (p.Vaddr+p.Memsz+page-1)&^(page-1)
		m.Size = m.End - m.Start
		m.Permissions = [...]string{"r--p", "r-xp", "rw-p"}[p.Flags&^elf.PF_R]
		if o.Lowest == 0 {
			o.Lowest = m.Start
		}
		if p.Flags&elf.PF_X != 0 {
			o.Code = m
		}
		c.Mappings = append(c.Mappings, m)
		c.Map += fmt.Sprintf("%08x-%08x %s %08x fe:01 1234                       %s\n", m.Start, m.End, m.Permissions, m.Offset, m.Path)
		c.Markup += fmt.Sprintf("{{{mmap:%#x:%#x:load:%d:%s:%#x}}}\n", bias+p.Vaddr, p.Memsz, module, strings.ReplaceAll(m.Permissions[:3], "-", ""), p.Vaddr)
	}
	return o
}

func (o *object) start(symbol string) uint64 {
	return o.symbols[slices.IndexFunc(o.symbols, func(s elf.Symbol) bool { return s.Name == symbol })].Value
}

func (o *object) frameAt(address, stepBack uint64) frame {
	f := frame{object: o, ELF: address, Abs: o.bias + address, Base: o.bias + address - o.Lowest, FileOffset: address - o.Code.ELF + o.Code.Offset}
	for _, s := range o.symbols {
		if address-stepBack-s.Value < s.Size {
			f.Symbol = s.Name
			f.Pretty = demangle.Filter(s.Name)
			f.Into = address - s.Value
			f.Size = s.Size
		}
	}
	return f
}

func (c *crash) render(t testing.TB, text string) string {
	t.Helper()
	parsed, err := template.New("sample").Funcs(template.FuncMap{
		"x":   func(n uint64) string { return fmt.Sprintf("%x", n) },
		"x16": func(n uint64) string { return fmt.Sprintf("%016x", n) },
		"add": func(a, b int) int { return a + b },
		"sub": func(a, b int) int { return a - b },
		"reversed": func(frames []frame) []frame {
			frames = slices.Clone(frames)
			slices.Reverse(frames)
			return frames
		},
	}).Parse(text)
	var log strings.Builder
	if err == nil {
		err = parsed.Execute(&log, c)
	}
	if err != nil {
		t.Fatal(err)
	}
	return log.String()
}
