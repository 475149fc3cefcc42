package format

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"btfilt/format/internal/stacks"
	"btfilt/format/internal/triage"
	"btfilt/parse"
	"btfilt/resolve"
)

// How many rows a table of the summary has, at most.
const (
	maxPlaces        = 15
	maxTypes         = 30
	maxPlacesPerType = 5
)

// A profileSummary lists the heaviest places of a profile.
type profileSummary struct {
	*stacks.Profile
	painter *painter
	colors  palette
	out     []byte
}

func summarizeProfile(profile *stacks.Profile, options Options) []byte {
	options.NoFunctions = false // most rows have nothing else
	s := profileSummary{Profile: profile, painter: new(newPainter(options)), colors: paletteFor(options.Color, false)}
	s.headline()
	if s.Total == 0 {
		return s.out
	}
	authors := s.AuthorsBy(authorsFor(options))
	lines := s.ByOwnLine(authors)
	if types := s.ByTypes(); slices.ContainsFunc(types, func(p stacks.Place) bool { return p.Types != "" }) {
		s.types(types, lines)
		return s.out
	}
	s.table("Your own lines, each with the library code that it calls:", lines, maxPlaces, "")
	s.table("Functions, each by itself:", s.ByInnermost(), maxPlaces, "")
	s.table("Your own functions, each with all that it calls:", s.ByFunction(authors), maxPlaces, "")
	return s.out
}

// authorsFor takes what a crash's signature leaves out for a library's, and so
// also what --signature-ignore names.
func authorsFor(options Options) func(*stacks.Frame, *parse.Location) stacks.Author {
	signer := triage.NewSigner(options.SignatureIgnore)
	return func(frame *stacks.Frame, at *parse.Location) stacks.Author {
		file := "/" + strings.ReplaceAll(at.File, `\`, "/")
		isThrifts := strings.HasPrefix(resolve.Short.Spell(at.Function), "apache::thrift::") || strings.Contains(file, "/include/thrift/")
		isAllocator := strings.Contains(frame.Object, "jemalloc.so") || strings.Contains(frame.Object, "libtcmalloc") || strings.Contains(file, "/jemalloc/")
		isNameless := at.Function == "[unknown]" || strings.HasPrefix(at.Function, "[Missed ") // bcc's "[Missed Kernel Stack]"
		switch {
		case frame.System || isThrifts || isAllocator || isNameless || !signer.IsUsers(at.Function, at.File, frame.Object):
			return stacks.Library
		case strings.Contains(file, "/gen-cpp") || strings.Contains(file, ".pb."):
			return stacks.Generator
		}
		return stacks.User
	}
}

func (s *profileSummary) headline() {
	weighed := 0
	for i := range s.Stacks {
		if s.Stacks[i].Weight > 0 {
			weighed++
		}
	}
	chosen := s.Measures[s.Weight]
	s.out = appendPrintable(s.out, fmt.Sprintf("A profile of %s, in %s.", spellAmount(s.Total, chosen), plural(weighed, "stack", "stacks")))
	var others []string
	for _, m := range s.Measures {
		if m.Name != chosen.Name && !slices.Contains(others, m.Name) {
			others = append(others, m.Name)
		}
	}
	if others != nil {
		s.out = appendPrintable(s.out, " --weight also takes "+strings.Join(others, ", ")+".")
	}
	s.out = append(s.out, '\n')
}

// types lists each of Thrift's types, with the lines that make its calls.
func (s *profileSummary) types(types, lines []stacks.Place) {
	for i, t := range types[:min(len(types), maxTypes)] {
		own := slices.DeleteFunc(slices.Clone(lines), func(line stacks.Place) bool { return line.Types != t.Types })
		title := fmt.Sprintf("%d. %s: %s, %s", i+1, cmp.Or(t.Types, "(no type)"), spellAmount(t.Weight, s.Measures[s.Weight]), spellShare(t.Weight, s.Total))
		s.table(title, own, maxPlacesPerType, " ")
	}
	if len(types) > maxTypes {
		s.out = fmt.Appendf(s.out, "\nand %s\n", plural(len(types)-maxTypes, "more type", "more types"))
	}
}

func (s *profileSummary) table(title string, places []stacks.Place, most int, indent string) {
	if len(places) == 0 {
		return
	}
	s.out = append(s.colors.alarm.paint(append(s.out, '\n'), title), '\n')
	measure := s.Measures[s.Weight]
	shown := places[:min(len(places), most)]
	width := 0
	for _, place := range shown {
		width = max(width, len([]rune(spellWeight(place.Weight, measure))))
	}
	for _, place := range shown {
		s.out = fmt.Appendf(s.out, "%s  %6s  %*s  ", indent, spellShare(place.Weight, s.Total), width, spellWeight(place.Weight, measure))
		s.out = s.painter.location(s.out, &resolve.Call{Location: place.At}, s.colors)
		if place.Via != "" {
			s.out = s.colors.aside.paint(s.out, ", through "+resolve.Short.Spell(place.Via))
		}
		s.out = append(s.painter.context(s.out, "\n            ", &place.At, false, s.colors), '\n')
	}
	if more := len(places) - len(shown); more > 0 {
		s.out = fmt.Appendf(s.out, "%s  and %d more\n", indent, more)
	}
}
