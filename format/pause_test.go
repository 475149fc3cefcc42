package format_test

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"btfilt/format"
	"btfilt/internal/testenv"
	"btfilt/parse"
	"btfilt/resolve"
	"btfilt/testdata/dialects"
)

const thriftProfile = `Thrift virtual call info: 2 entries

T_VIRTUAL_CALL: 20 calls on i:
  #2  ./shop(+0x12bb) [0x55f0518e12bb]
  #3  ./shop(+0x11ba) [0x55f0518e11ba]

T_GENERIC_PROTOCOL: 3 calls to i with a c:
  #2  ./shop(+0x1281) [0x55f0518e1281]
  last: words
`

func newResolver(t *testing.T) *resolve.Resolver {
	t.Helper()
	resolver, err := resolve.New(t.Context(), resolve.Options{DebugDirs: []string{testenv.Path("bin")}})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { resolver.Close() })
	return resolver
}

// filtered writes a log whose input pauses between its parts, as the command does.
func filtered(t *testing.T, resolver *resolve.Resolver, formatName string, parts ...string) string {
	t.Helper()
	var out strings.Builder
	f, _ := format.Named(formatName)
	writer, parser, log := f.New(&out, format.Options{}), parse.NewParser(parse.Options{}), resolver.NewLog(f.Style)
	defer log.Close()
	must := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	drain := func() {
		for batch, err := log.Next(); batch != nil || err != nil; batch, err = log.Next() {
			must(err)
			must(writer.Write(batch))
		}
	}
	writer.Begin("")
	for i, part := range parts {
		if i > 0 && !parser.MidReport() {
			must(log.Add(parser.Flush()))
			log.Pause()
			drain()
		}
		must(log.Add(parser.Feed([]byte(part))))
	}
	must(log.Add(parser.Close()))
	log.End()
	drain()
	must(writer.Close())
	return out.String()
}

// checkPauses tries a pause at every byte inside a line, from an offset on.
func checkPauses(t *testing.T, resolver *resolve.Resolver, formatName, log string, from int) {
	t.Helper()
	want := filtered(t, resolver, formatName, log)
	parser := parse.NewParser(parse.Options{})
	for at := 1; at < len(log); at++ {
		parser.Feed([]byte{log[at-1]})
		// Where nothing is flushed, the parts of the input make no difference, as package parse tests.
		inFirstLine := !strings.Contains(log[:at], "\n")
		if at < from || log[at-1] == '\n' || parser.MidReport() || inFirstLine && parser.Flush() == nil {
			continue
		}
		if strings.HasSuffix(log[:at], "\n(gdb) ") {
			continue // a true prompt, where the trace is shown before anyone asks for a map
		}
		if got := filtered(t, resolver, formatName, log[:at], log[at:]); got != want {
			t.Errorf("a pause after %q changes the %s format:\n%s", log[max(0, at-80):at], formatName, cmp.Diff(want, got))
			return
		}
	}
}

func TestAPauseInsideALineChangesNothing(t *testing.T) {
	testenv.Long(t)
	t.Parallel()
	resolver := newResolver(t)
	for _, sample := range dialects.Samples(t, dialects.Run{}) {
		checkPauses(t, resolver, "text", sample.Log, 0)
		annotated := filtered(t, resolver, "text", sample.Log)
		if mark := strings.Index(annotated, "    "+parse.Mark); mark >= 0 {
			checkPauses(t, resolver, "text", annotated, mark)
		}
		if sample.Dialect == "sanitizer" || sample.Dialect == "markup" {
			checkPauses(t, resolver, "sanitizer", sample.Log, 0)
		}
	}
}

func TestAPauseInsideACollectorsLineChangesNothing(t *testing.T) {
	t.Parallel()
	const inlined = "    #0 0x55f0518e12ba  (./shop+0x12ba)\n    #1 0x55f0518e11b9  (./shop+0x11b9)\n"
	resolver := newResolver(t)
	for _, collector := range dialects.Collectors() {
		checkPauses(t, resolver, "text", collector.Wrap(inlined), 0)
		checkPauses(t, resolver, "sanitizer", collector.Wrap(inlined), 0)
		checkPauses(t, resolver, "thrift", collector.Wrap(thriftProfile), 0)
	}
	checkPauses(t, resolver, "thrift", thriftProfile, 0)
}

func TestAPauseLeavesItOpenWhetherALogIsThrifts(t *testing.T) {
	t.Parallel()
	_, entries, _ := strings.Cut(thriftProfile, "\n\n")
	for _, log := range []string{thriftProfile, entries, "\ufeff" + entries} {
		for at := 1; at < strings.Index(log, "i:\n"); at++ {
			parser := parse.NewParser(parse.Options{})
			var opening parse.Batch
			yes, sure := false, false
			for _, batch := range []*parse.Batch{parser.Feed([]byte(log[:at])), parser.Flush(), parser.Feed([]byte(log[at:])), parser.Close()} {
				if batch != nil && !sure {
					opening = parse.Batch{Text: slices.Concat(opening.Text, batch.Text), Traces: batch.Traces}
					yes, sure = format.BeginsAsThrift(&opening)
				}
			}
			if !yes {
				t.Errorf("after a pause at %q, it is no profile", log[:at])
			}
		}
	}
}

func TestAPromptAfterATraceIsNotHeld(t *testing.T) {
	t.Parallel()
	for _, prompt := range []string{"Password: ", "Password:", "(gdb) ", "root@web1:~# ", "Again? [y/N] ", "Retrying..."} {
		parser := parse.NewParser(parse.Options{})
		parser.Feed([]byte("./shop(+0x12bb) [0x55f0518e12bb]\n" + prompt))
		if parser.MidReport() || !bytes.HasSuffix(parser.Flush().Text, []byte(prompt)) {
			t.Errorf("%q is held", prompt)
		}
	}
}

func TestCRLineEndsChangeNothing(t *testing.T) {
	t.Parallel()
	resolver := newResolver(t)
	samples := append(dialects.Samples(t, dialects.Run{}), dialects.Sample{Name: "profile", Log: thriftProfile})
	for _, sample := range samples {
		for _, f := range format.All() {
			got := filtered(t, resolver, f.Name, strings.ReplaceAll(sample.Log, "\n", "\r"))
			if f.Echoes {
				got = strings.ReplaceAll(got, "\r", "\n")
			}
			if diff := cmp.Diff(filtered(t, resolver, f.Name, sample.Log), got); diff != "" {
				t.Errorf("CR changes %s in the %s format:\n%s", sample.Name, f.Name, diff)
			}
		}
	}
}
