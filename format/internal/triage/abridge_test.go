package triage

import (
	"fmt"
	"strings"
	"testing"
)

// stepsOf returns a step for each word. Those in capitals are machinery.
func stepsOf(words string) (steps []Step) {
	for word := range strings.FieldsSeq(words) {
		step := Step{Machinery: word == strings.ToUpper(word)}
		step.Function = word
		steps = append(steps, step)
	}
	return steps
}

// outline spells steps as "number:function", and what each skips as "+count/period".
func outline(steps []Step) string {
	var words []string
	for _, s := range steps {
		words = append(words, fmt.Sprintf("%d:%s", s.Number, s.Function))
		if s.Skipped > 0 {
			words = append(words, fmt.Sprintf("+%d/%d", s.Skipped, s.Period))
		}
	}
	return strings.Join(words, " ")
}

func TestAbridging(t *testing.T) {
	for _, c := range []struct{ name, stack, want string }{
		{"no stack", "", ""},
		{"machinery at the bottom goes", "A a B C", "0:A 1:a"},
		{"three steps of machinery stay", "A B C a", "0:A 1:B 2:C 3:a"},
		{"four keep their ends", "a A B C D b", "0:a 1:A +2/0 4:D 5:b"},
		{"a stack of only machinery stays", "A B C D E", "0:A 1:B 2:C 3:D 4:E"},
		{"twice is no recursion", "a a b", "0:a 1:a 2:b"},
		{"three times is", "a a a b", "0:a +2/1 3:b"},
		{"a cycle that ends midway", "x a b a b a b a y", "0:x 1:a 2:b +5/2 8:y"},
	} {
		kept, omitted := abridge(stepsOf(c.stack))
		assertEqual(t, c.name, outline(kept), c.want)
		assertEqual(t, c.name+": omitted", omitted, 0)
	}
}

func TestAbridgingKeepsThirtySteps(t *testing.T) {
	var words []string
	for i := range 42 {
		words = append(words, fmt.Sprint("f", i))
	}
	kept, omitted := abridge(stepsOf(strings.Join(words, " ")))
	assertEqual(t, "kept and omitted", []int{len(kept), omitted}, []int{30, 12})
}

func TestRecursion(t *testing.T) {
	otherLine := stepsOf("a a a")
	otherLine[2].Line = 7
	for _, c := range []struct {
		name             string
		steps            []Step
		period, repeated int
	}{
		{"the shortest cycle", stepsOf("a a a a a a"), 1, 5},
		{"a cycle of ten", stepsOf(strings.Repeat("a b c d e f g h i j ", 3)), 10, 20},
		{"a cycle of eleven", stepsOf(strings.Repeat("a b c d e f g h i j k ", 3)), 0, 0},
		{"calls from different lines", otherLine, 0, 0},
		{"one address", []Step{{Address: "0x1"}, {Address: "0x1"}, {Address: "0x1"}}, 1, 2},
		{"different addresses", []Step{{Address: "0x1"}, {Address: "0x2"}, {Address: "0x3"}}, 0, 0},
	} {
		period, repeated := recursionAt(c.steps)
		assertEqual(t, c.name, []int{period, repeated}, []int{c.period, c.repeated})
	}
}
