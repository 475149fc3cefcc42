package e2e

import (
	"debug/elf"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"btfilt/internal/testenv"
)

// stripped has its debug info in app.debug. Other builds have code at its addresses too.
const (
	stripped   variant = "debuglink"
	complete   variant = "gcc-dwarf5"
	otherBuild variant = "gcc-lto"
)

// A layout says what lies at each path of a folder: a file, or after "->" a symbolic link.
type layout map[string]string

func (l layout) create(t testing.TB) (dir string) {
	t.Helper()
	dir = t.TempDir()
	for name, content := range l {
		target, isLink := strings.CutPrefix(content, "->")
		name = filepath.Join(dir, name)
		if !isLink {
			readImage(t, content).saveAs(t, name)
		} else if os.MkdirAll(filepath.Dir(name), 0o777) != nil || os.Symlink(target, name) != nil {
			testenv.Lacking(t, "symbolic links")
		}
	}
	return dir
}

func TestFindingFilesUnderADebugFolder(t *testing.T) {
	t.Parallel()
	app := stripped.app()
	debug := stripped.file("app.debug")
	id := readImage(t, stripped.app()).buildID(t)
	plain := stripped.log(t, "/opt/shop/app")
	withID := stripped.logWithID(t, "/gone/renamed", id)
	for name, test := range map[string]struct {
		layout
		log string
	}{
		"store":                  {layout{storePath(id): debug}, withID},
		"store, ID in capitals":  {layout{storePath(id): debug}, stripped.logWithID(t, "/gone/renamed", strings.ToUpper(id))},
		"store of links":         {layout{storePath(id): "->" + debug}, withID},
		"store inside a sysroot": {layout{"usr/lib/debug/" + storePath(id): debug, "opt/shop/app": app}, plain},
		"debuginfod's cache":     {layout{id + "/debuginfo": debug}, withID},
		"debuglink beside":       {layout{"opt/shop/app": app, "opt/shop/app.debug": debug}, plain},
		"debuglink in .debug":    {layout{"opt/shop/app": app, "opt/shop/.debug/app.debug": debug}, plain},
		"debuglink mirrored":     {layout{"opt/shop/app": app, "usr/lib/debug/opt/shop/app.debug": debug}, plain},
		"absolute links": {
			layout{"opt/shop": "->/srv/v2", "srv/v2/app": "->/srv/v2/../bin/real", "srv/bin/real": app, "srv/bin/app.debug": debug}, plain,
		},
		"link above the root":  {layout{"opt/shop/app": "->../../../../../real", "real": app, "app.debug": debug}, plain},
		"build tree":           {layout{"out/x86/bin/app": app, "out/symbols/app.debug": debug}, plain},
		"only the debug file":  {layout{"symbols/app.debug": debug}, plain},
		"deleted":              {layout{"opt/shop/app": app, "app.debug": debug}, stripped.log(t, "/opt/shop/app (deleted)")},
		"blanks":               {layout{"opt/my shop/the app": app, "app.debug": debug}, stripped.log(t, "web1 shop[8]: /opt/my shop/the app")},
		"process title":        {layout{"bin/app": app, "app.debug": debug}, stripped.log(t, "app: worker process 3")},
		"stale debug file too": {layout{"opt/shop/app": app, "opt/shop/app.debug": otherBuild.app(), "z/app.debug": debug}, plain},
		"several, by call sites": {
			layout{"a/app": otherBuild.app(), "b/app": app, "b/app.debug": debug, "c/app": variant("clang-dwarf5").app()}, plain,
		},
		"several, by ID":        {layout{"a/app": variant("gcc-dwarf4").app(), "b/app.debug": debug}, stripped.logWithID(t, "app", id)},
		"copies of one build":   {layout{"a/app": app, "b/app": app, "c/app.debug": debug}, plain},
		"wrong one at the path": {layout{"opt/shop/app": otherBuild.app(), "old/app": complete.app()}, plain},
	} {
		t.Run(name, func(t *testing.T) { stripped.assertResolves(t, test.log, "-d", test.create(t)) })
	}
}

func TestAbsoluteLinksStayInTheSysroot(t *testing.T) {
	t.Parallel()
	got, _ := shortChains(t, complete.log(t, "/opt/shop/app"), "-d", layout{"opt/shop/app": "->" + complete.app()}.create(t))
	assertEqual(t, got, complete.refused(t, "no-object"))
}

func TestFindingFilesOnThisMachine(t *testing.T) {
	t.Parallel()
	dir := layout{"bin/app": complete.app(), "my bin/app": complete.app(), "lib/libapp.so.1": complete.app()}.create(t)
	for _, logged := range []string{
		filepath.Join(dir, "bin/app"), filepath.Join(dir, "bin/app") + " (deleted)", "./bin/app", "lib/../bin/app",
		"./my bin/app", "Jan 1 app[3]: ./my bin/app", "app", "app: worker process", "./bin/app --port 80", "libapp.so.1",
	} {
		cmd := command(t, "--short", "--format=json")
		cmd.Dir = dir
		cmd.Env = append(cmd.Env, "PATH="+filepath.Join(dir, "bin"), "LD_LIBRARY_PATH="+filepath.Join(dir, "lib"))
		r := outcome(t, cmd, complete.log(t, logged))
		if got := chainsOf(decodeTraces(t, r.stdout)); !slices.Equal(got, complete.chains(t)) || r.stderr != "" {
			t.Errorf("%q gave %q\n%s", logged, got, r.stderr)
		}
	}
}

func TestBuildsThatFitAlikeAreNotChosenFrom(t *testing.T) {
	t.Parallel()
	dir := layout{"a/app": complete.app(), "b/app": variant("gcc-dwarf4").app()}.create(t)
	got, stderr := shortChains(t, complete.log(t, "app"), "-d", dir)
	assertEqual(t, got, complete.refused(t, "no-object"))
	assertOneMessage(t, stderr, "several builds fit", filepath.Join(dir, "a", "app"), filepath.Join(dir, "b", "app"), "choose one with -e")
	complete.assertResolves(t, complete.log(t, "app"), "-d", dir, "-e", filepath.Join(dir, "a", "app"))
}

func TestEveryRoleOfAGivenFile(t *testing.T) {
	t.Parallel()
	const unmarked variant = "debuglink-no-id"
	id := readImage(t, complete.app()).buildID(t)
	dir := layout{
		"renamed": complete.app(), "symbols": stripped.file("app.debug"), "bare/app": stripped.app(),
		"unmarked/app": unmarked.app(), "unmarked-symbols": unmarked.file("app.debug"),
	}.create(t)
	at := func(name string) string { return filepath.Join(dir, name) }
	for name, test := range map[string]struct {
		log   string
		given []string
	}{
		"by base name":           {complete.log(t, "/gone/app"), []string{complete.app()}},
		"by build ID":            {complete.logWithID(t, "/gone/libapp.so", id), []string{at("renamed")}},
		"as the main program":    {complete.log(t, "/gone/app"), []string{at("renamed")}},
		"for /proc/self/exe":     {complete.log(t, "/proc/self/exe"), []string{at("renamed")}},
		"as a debug file":        {complete.log(t, at("bare/app")), []string{at("symbols")}},
		"as a debug file by CRC": {complete.log(t, at("unmarked/app")), []string{at("unmarked-symbols")}},
		"as both halves":         {complete.log(t, "/gone/app"), []string{at("symbols"), at("bare/app")}},
		"as a debug file alone":  {complete.log(t, "/gone/app"), []string{at("symbols")}},
	} {
		t.Run(name, func(t *testing.T) {
			var args []string
			for _, path := range test.given {
				args = append(args, "-e", path)
			}
			complete.assertResolves(t, test.log, args...)
		})
	}

	t.Run("for frames with no object", func(t *testing.T) {
		addresses := everyCallAddress(t, complete)
		complete.assertResolves(t, "", append([]string{"-e", at("renamed")}, addresses...)...)
	})
	t.Run("not for a library", func(t *testing.T) {
		got, stderr := shortChains(t, complete.log(t, "/gone/libapp.so"), "-e", at("renamed"))
		assertEqual(t, got, complete.refused(t, "no-object"))
		assertContains(t, stderr, "/gone/libapp.so: not found (10 frames)", "renamed: given with -e, but it served no frame")
	})
	t.Run("not in place of a program that is found", func(t *testing.T) {
		got, stderr := shortChains(t, complete.log(t, complete.app()), "-e", testenv.Path("bin/shop"))
		assertEqual(t, got, complete.chains(t))
		assertOneMessage(t, stderr, "shop: given with -e, but it served no frame")
	})
}

func TestAdviceAllowsForWhatWasGiven(t *testing.T) {
	t.Parallel()
	const log = "PC: @ 0x7f41e4aac749 (unknown)\n"
	assertOneMessage(t, btfilt(t, log).stderr, "give the program and its libraries with -e")
	assertContains(t, btfilt(t, log, "-e", complete.app()).stderr, "its load address is unknown: give a memory map with --map")
}

func TestStaleDebugFileIsRefused(t *testing.T) {
	t.Parallel()
	for _, v := range []variant{stripped, "debuglink-no-id"} {
		dir := layout{"app": v.app(), "app.debug": otherBuild.app()}.create(t)
		got, stderr := shortChains(t, v.log(t, filepath.Join(dir, "app")))
		assertEqual(t, got, v.refused(t, "no-debug-info"))
		assertOneMessage(t, stderr, "app.debug is from another build")
	}
}

func TestVerboseListsWhereItLooked(t *testing.T) {
	t.Parallel()
	id := readImage(t, stripped.app()).buildID(t)
	dir := layout{"out/app": stripped.app()}.create(t)
	rest := btfilt(t, stripped.logWithID(t, "/gone/app", id), "-v", "-d", dir).stderr
	for _, place := range []string{
		filepath.Join(dir, storePath(id)) + ": ", filepath.Join(dir, "gone", "app") + ": ", "/gone/app: ",
		filepath.Join(dir, "out", "app") + ": found", filepath.Join(dir, "out", "app.debug") + ": ", filepath.Join(dir, "out", ".debug", "app.debug") + ": ",
	} {
		_, after, found := strings.Cut(rest, "btfilt: looked at "+place)
		if !found {
			t.Fatalf("%q does not come next in:\n%s", place, rest)
		}
		rest = after
	}
}

func TestNamesCannotLeaveTheirFolder(t *testing.T) {
	t.Parallel()
	dir := layout{"outside.debug": stripped.file("app.debug"), "store/.build-id/keep": stripped.file("calls")}.create(t)
	image := readImage(t, stripped.app())
	link := image.section(t, ".gnu_debuglink")
	for _, name := range []string{"../outside.debug", filepath.Join(dir, "outside.debug"), ".."} {
		padded := slices.Concat([]byte(name), make([]byte, 4-len(name)%4), link[len(link)-4:])
		app := image.with(t, ".gnu_debuglink", elf.SectionFlag(0), padded).saveAs(t, dir, "bin", "app")
		got, stderr := shortChains(t, stripped.log(t, app), "-v")
		assertEqual(t, got, stripped.refused(t, "no-debug-info"))
		assertEqual(t, strings.Contains(stderr, "outside"), false)
	}
	for _, id := range []string{"../../outside", "..../outside", "00/../../../outside"} {
		log := stripped.logWithID(t, "/gone/app", id) + "{{{module:0:app:elf:" + id + "}}}\n{{{mmap:0x1000:0x1000:load:0:rx:0}}}\n{{{bt:0:0x1208}}}\n"
		for line := range strings.Lines(btfilt(t, log, "-v", "-d", filepath.Join(dir, "store")).stderr) {
			if strings.Contains(line, "outside.debug") {
				t.Errorf("%q led to %s", id, line)
			}
		}
	}
}
