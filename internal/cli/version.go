package cli

import (
	"cmp"
	"fmt"
	"runtime/debug"
	"strings"
)

// The release script sets these at link time. Otherwise they come from what the
// Go command recorded.
var version, commit string

func versionText() string {
	var builtVersion, builtCommit string
	if info, ok := debug.ReadBuildInfo(); ok {
		builtVersion = strings.Trim(info.Main.Version, "()")
		for _, setting := range info.Settings {
			if setting.Key == "vcs.revision" {
				builtCommit = setting.Value
			}
		}
	}
	return fmt.Sprintf("btfilt %s (commit %s)\n", cmp.Or(version, builtVersion, "devel"), cmp.Or(commit, builtCommit, "unknown"))
}
