package resolve

import (
	"path/filepath"
	"strings"
	"testing"

	"btfilt/internal/testenv"
	"btfilt/parse"
	"btfilt/resolve/internal/image/imagetest"
)

func TestFindsGSYM(t *testing.T) {
	const right, stale, stripped = "gsym/debuglink.gsym", "gsym/icf.gsym", "built/debuglink/app"
	id := imagetest.Open(t, "objects/"+stripped).BuildID
	stored := "d/.build-id/" + id[:2] + "/" + id[2:] + ".gsym"
	for name, c := range map[string]struct {
		files            map[string]string
		loggedID, notice string
	}{
		"alone, by name":        {files: map[string]string{"d/x/app.gsym": right}},
		"alone, by build ID":    {files: map[string]string{stored: right}, loggedID: id},
		"beside its binary":     {files: map[string]string{"app": stripped, "app.gsym": right, "d/empty": stale}},
		"for a binary, by name": {files: map[string]string{"app": stripped, "d/app.gsym": right}},
		"for a binary, by ID":   {files: map[string]string{"app": stripped, stored: right}},
		"of another build":      {files: map[string]string{"app": stripped, "d/app.gsym": stale}, notice: "app.gsym is from another build"},
	} {
		dir := t.TempDir()
		for path, fixture := range c.files {
			testenv.Write(t, filepath.Join(dir, path), testenv.Read(t, testenv.Path("objects/"+fixture)))
		}
		logged := parse.Frame{Object: filepath.Join(dir, "app"), BuildID: c.loggedID, Kind: parse.ELFAddress, Offset: parse.Offset(returnFromTotal(t))}
		frames, notices := resolvePE(t, Options{DebugDirs: []string{filepath.Join(dir, "d")}}, logged)
		if isAtTotal(t, frames[0]) != (c.notice == "") || !strings.Contains(notices, c.notice) {
			t.Errorf("%s: got %+v, and %q", name, frames[0], notices)
		}
	}
}
