package cli

import (
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spf13/pflag"
)

func TestEveryManualNamesTheSameFlags(t *testing.T) {
	var long, all []string
	new(config).flagSet().VisitAll(func(f *pflag.Flag) {
		long = append(long, f.Name)
		all = append(all, f.Name)
		if f.Shorthand != "" {
			all = append(all, f.Shorthand)
		}
	})
	slices.Sort(all)
	read := func(name string) string {
		data, err := os.ReadFile("../../docs/" + name)
		if err != nil {
			t.Fatal(err)
		}
		return strings.ReplaceAll(string(data), `\-`, "-")
	}
	for _, manual := range []struct {
		name, text string
		flag       string // its groups are names of flags
		want       []string
	}{
		{"--help", usage(), `(?m)^  (?:-(\w),|   ) --([\w-]+)`, all},
		{"manual page", read("btfilt.1"), `\.TP\s+\.BI? "?(?:-(\w), )?--([\w-]+)`, all},
		{"bash", read("completion/btfilt.bash"), `--(\w[\w-]*)[\s']`, long},
		{"zsh", read("completion/_btfilt"), `(?:\{-(\w)\+?,)?--([\w-]+)`, all},
		{"fish", read("completion/btfilt.fish"), `(?:-s (\w) )?-l ([\w-]+)`, all},
	} {
		named := map[string]bool{}
		for _, match := range regexp.MustCompile(manual.flag).FindAllStringSubmatch(manual.text, -1) {
			for _, name := range match[1:] {
				named[name] = true
			}
		}
		delete(named, "")
		if diff := cmp.Diff(manual.want, slices.Sorted(maps.Keys(named))); diff != "" {
			t.Errorf("%s (-want +got):\n%s", manual.name, diff)
		}
		for _, name := range formatNames() {
			if !regexp.MustCompile(`\b` + name + `\b`).MatchString(manual.text) {
				t.Errorf("%s lacks the format %s", manual.name, name)
			}
		}
	}
}
