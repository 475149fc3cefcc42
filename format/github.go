package format

import (
	"fmt"
	"io"
	"strings"
	"unicode"

	"btfilt/format/internal/triage"
)

// GitHub's limits.
const (
	maxAnnotations = 10      // errors in one step
	maxMessage     = 4096    // characters
	maxStepSummary = 1 << 20 // bytes; one more and none of it is shown
)

type githubWriter struct {
	grouper[sketch]
	w      io.Writer
	report StepSummary
}

// A StepSummary is the Markdown page of a step in GitHub Actions.
type StepSummary struct {
	// Writer appends to the page. If it is nil, there is no page.
	io.Writer
	// Size is how many bytes the page already has.
	Size int64
}

// GitHub returns the format that writes an error annotation for each group of
// crashes, and a report to the step's summary.
func GitHub(w io.Writer, report StepSummary, options Options) Writer {
	return &githubWriter{newGrouper(options, newSketcher(options).sketch), w, report}
}

func newGitHub(w io.Writer, options Options) Writer { return GitHub(w, options.StepSummary, options) }

func (g *githubWriter) Close() error {
	groups := g.newFirst()
	var out []byte
	for _, group := range groups[:min(len(groups), maxAnnotations)] {
		out = appendAnnotation(out, group)
	}
	out = append(out, g.headline(groups)...)
	if len(groups) > maxAnnotations {
		out = fmt.Appendf(out, " Only the first %d groups are annotated.", maxAnnotations)
	}
	if _, err := g.w.Write(append(out, '\n')); err != nil {
		return err
	}
	if g.report.Writer == nil {
		return nil
	}
	_, err := io.WriteString(g.report, g.markdown(groups))
	return err
}

func appendAnnotation(out []byte, group *triage.Group[sketch]) []byte {
	const maxTitle = 200
	// The runner also obeys "##[command]", anywhere in a line.
	inMessage := []string{"%", "%25", "\r", "%0D", "\n", "%0A", "##[", "## ["}
	message := strings.NewReplacer(inMessage...)
	property := strings.NewReplacer(append(inMessage, ":", "%3A", ",", "%2C")...)

	out = append(out, "::error "...)
	if at := group.Sample.at; at.file != "" {
		out = fmt.Appendf(out, "file=%s,line=%d,", property.Replace(Printable(at.file)), at.line)
	}
	heading := newMark(group) + Printable(group.Title)
	title := fmt.Sprintf("%s (%dx)", shorten(heading, maxTitle), group.Count)
	text := heading + "\n" + strings.Join(whereabouts(group), "\n") + group.Sample.stack
	// The limit is on the text as shown; staying under it when escaped is safe on any reading.
	for limit := maxMessage; len(message.Replace(text)) > maxMessage; limit -= limit / 16 {
		text = shorten(text, limit)
	}
	return fmt.Appendf(out, "title=%s::%s\n", property.Replace(title), message.Replace(text))
}

func shorten(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit-len("...")], "") + "..."
}

// markdown keeps all untrusted text in code, where nothing is markup.
func (g *githubWriter) markdown(groups []*triage.Group[sketch]) string {
	const maxStack, closing = 16 << 10, "\nThe report was cut short to fit.\n"
	room := maxStepSummary - int(g.report.Size) - len(closing)
	var page strings.Builder
	fmt.Fprintf(&page, "\n## Native crashes\n\n%s\n", g.headline(groups))
	if page.Len() > room {
		return ""
	}
	for i, group := range groups {
		body := shorten(describe(group, group.Sample.stack), maxStack)
		fence := "```"
		for strings.Contains(body, fence) {
			fence += fence
		}
		section := fmt.Sprintf("\n### %d. %s%s (%dx)\n\n%stext\n%s\n%s\n", i+1, newMark(group), wordsOnly(group.Crash), group.Count, fence, body, fence)
		if page.Len()+len(section) > room {
			return page.String() + closing
		}
		page.WriteString(section)
	}
	return page.String()
}

func wordsOnly(text string) string {
	return strings.Map(func(r rune) rune {
		if r < unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r)) {
			return r
		}
		return '-'
	}, text)
}
