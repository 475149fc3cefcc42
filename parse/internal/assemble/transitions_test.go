package assemble_test

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"btfilt/internal/testenv"
	"btfilt/parse/internal/assemble"
	"btfilt/parse/internal/dialect"
	"btfilt/parse/internal/scan"
)

// A documented is a row of the manual's tables of transitions.
type documented struct {
	name   string
	states []string // that it can lead to
	log    []string
}

func documentedTransitions(t *testing.T) (rows []documented) {
	row := regexp.MustCompile(`(?m)^\| \*\*([a-z-]+)\*\* \| [^|]*→ ([^|]+) \| [^|]* \| (.*) \|$`)
	for _, cells := range row.FindAllStringSubmatch(testenv.Read(t, "../../../docs/architecture.md"), -1) {
		rows = append(rows, documented{cells[1], strings.Split(cells[2], ", "), exampleLines(cells[3])})
	}
	return rows
}

// exampleLines reads a cell such as "`boom`<br>(16 other lines)".
func exampleLines(cell string) (lines []string) {
	for line := range strings.SplitSeq(cell, "<br>") {
		if count, isFiller := strings.CutSuffix(line, " other lines)"); isFiller {
			n, _ := strconv.Atoi(count[1:])
			lines = append(lines, slices.Repeat([]string{"all quiet"}, n)...)
			continue
		}
		line = strings.TrimSuffix(strings.TrimPrefix(line, "`"), "`")
		lines = append(lines, strings.NewReplacer("⇥", "\t", "␣", " ").Replace(line))
	}
	return lines
}

func TestEveryTransitionIsDocumented(t *testing.T) {
	var names []string
	for _, row := range documentedTransitions(t) {
		names = append(names, row.name)
	}
	slices.Sort(names)
	if diff := cmp.Diff(assemble.TransitionNames(), names); diff != "" {
		t.Errorf("(-code +manual):\n%s", diff)
	}
}

func TestEachExampleTakesItsTransition(t *testing.T) {
	for _, row := range documentedTransitions(t) {
		scanner := scan.New(dialect.ForLogs())
		var taken map[string]string // on the latest line, with the state that each led to
		scanner.Assembler.Watch(func(transition, state string) { taken[transition] = state })
		for _, line := range row.log {
			taken = map[string]string{}
			scanner.Read(&scan.RawLine{Text: []byte(line), Escaped: true, Hinted: scanner.HintsIn([]byte(line))})
		}
		state, wasTaken := taken[row.name]
		if !wasTaken || row.states[0] != "same" && !slices.Contains(row.states, state) {
			t.Errorf("the last line of %q takes %v, and not %s to %v", row.log, taken, row.name, row.states)
		}
	}
}
