package format

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"net/url"
	"path/filepath"
	"strings"

	"btfilt/format/internal/triage"
)

// The section numbers in this file are those of SARIF 2.1.0.

type sarifResult struct {
	RuleID              string            `json:"ruleId"`
	RuleIndex           int               `json:"ruleIndex"`
	Level               string            `json:"level"`
	Message             sarifMessage      `json:"message"`
	Locations           []sarifLocation   `json:"locations"`
	Stacks              []sarifStack      `json:"stacks,omitempty"`
	OccurrenceCount     int               `json:"occurrenceCount"`
	BaselineState       string            `json:"baselineState,omitempty"`
	PartialFingerprints sarifFingerprints `json:"partialFingerprints"`
	Properties          sarifProperties   `json:"properties"`
}

type sarifFingerprints struct {
	Signature string `json:"btfiltSignature/v1"`
	// LineHash is the only one that GitHub reads.
	LineHash string `json:"primaryLocationLineHash"`
}

type sarifProperties struct {
	Title     string   `json:"title"`
	Signature string   `json:"signature"`
	Tests     []string `json:"tests,omitempty"`
}

type sarifMessage struct {
	Text string `json:"text"`
}

type sarifStack struct {
	Frames []sarifFrame `json:"frames"`
}

type sarifFrame struct {
	Location sarifLocation `json:"location"`
}

type sarifLocation struct {
	Physical sarifPhysical `json:"physicalLocation,omitzero"`
	Message  sarifMessage  `json:"message,omitzero"`
}

type sarifPhysical struct {
	Artifact struct {
		URI  string `json:"uri"`
		Base string `json:"uriBaseId"`
	} `json:"artifactLocation"`
	Region struct {
		StartLine int `json:"startLine"`
	} `json:"region"`
}

type sarifRule struct {
	ID    string       `json:"id"`
	Short sarifMessage `json:"shortDescription"`
	Full  sarifMessage `json:"fullDescription"`
	Help  sarifMessage `json:"help"`
}

type sarifInvocation struct {
	Successful    bool                `json:"executionSuccessful"`
	Notifications []sarifNotification `json:"toolExecutionNotifications"`
}

type sarifNotification struct {
	Level   string       `json:"level"`
	Message sarifMessage `json:"message"`
}

// A sarifSample is what the format keeps of a crash.
type sarifSample struct {
	sketch
	// steps has a line for each, which takes less memory than a string for each.
	steps string
	// places are those of the steps, up to the last that is in the workspace.
	places []sourceLine
}

type sarifWriter struct {
	grouper[sarifSample]
	w        io.Writer
	sketcher *sketcher
	// escaper keeps text from being a placeholder (3.11.5) or a link (3.11.6).
	escaper *strings.Replacer
}

// SARIF returns the format that writes a result for each group of crashes, for code scanning.
func SARIF(w io.Writer, options Options) Writer {
	s := &sarifWriter{w: w, sketcher: newSketcher(options), escaper: strings.NewReplacer("{", "{{", "}", "}}", `\`, `\\`, "[", `\[`, "]", `\]`)}
	s.grouper = newGrouper(options, s.sample)
	return s
}

func (s *sarifWriter) sample(crash *triage.Crash) sarifSample {
	var steps []byte
	var places []sourceLine
	placed := 0
	for i := range crash.Stack {
		step := &crash.Stack[i]
		steps = append(s.sketcher.step(steps, step, palette{}), '\n')
		places = append(places, s.sketcher.sourceOf(step))
		if places[i].file != "" {
			placed = i + 1
		}
	}
	return sarifSample{s.sketcher.sketch(crash), string(steps), append([]sourceLine(nil), places[:placed]...)}
}

// Close writes the results one at a time, since there may be very many.
func (s *sarifWriter) Close() error {
	groups := s.newFirst()
	rules := []sarifRule{}
	ruleAt := map[string]int{}
	out := bufio.NewWriter(s.w)
	encoder := newJSONEncoder(out) // only writing can fail, and out keeps that error for Flush
	fmt.Fprintln(out, `{"$schema":"https://json.schemastore.org/sarif-2.1.0.json","version":"2.1.0","runs":[{"results":[`)
	for i, group := range groups {
		result := s.result(group)
		if _, listed := ruleAt[result.RuleID]; !listed {
			ruleAt[result.RuleID] = len(rules)
			rules = append(rules, ruleFor(result.RuleID))
		}
		result.RuleIndex = ruleAt[result.RuleID]
		if i > 0 {
			fmt.Fprint(out, ",")
		}
		_ = encoder.Encode(result)
	}
	fmt.Fprint(out, `],"tool":{"driver":{"name":"btfilt","rules":`)
	_ = encoder.Encode(rules)
	fmt.Fprint(out, `}},"invocations":[`)
	_ = encoder.Encode(s.invocation(groups))
	fmt.Fprintln(out, `]}]}`)
	return out.Flush()
}

func ruleFor(kind string) sarifRule {
	return sarifRule{
		ID:    kind,
		Short: sarifMessage{"Crash: " + kind},
		Full:  sarifMessage{fmt.Sprintf("A log reports a crash of the kind %s.", kind)},
		Help:  sarifMessage{"The result is at the stack's first frame in the repository, or else in the log. Its message names the logs and tests."},
	}
}

func (s *sarifWriter) invocation(groups []*triage.Group[sarifSample]) sarifInvocation {
	complete := s.unread() == 0
	level := "note"
	if !complete {
		level = "error"
	}
	return sarifInvocation{complete, []sarifNotification{{level, sarifMessage{s.headline(groups)}}}}
}

func (s *sarifWriter) result(group *triage.Group[sarifSample]) sarifResult {
	fingerprint := fmt.Sprintf("%s:%d", digest(group.Signature), group.Ordinal)
	// Code scanning refuses a result with no location.
	at := cmp.Or(group.Sample.at, s.inLog(group.Sightings[0]))
	result := sarifResult{
		RuleID: wordsOnly(group.Crash), Level: "error", Message: s.message(describe(group, group.Sample.stack)),
		Locations: []sarifLocation{{Physical: physical(at)}}, OccurrenceCount: group.Count,
		PartialFingerprints: sarifFingerprints{fingerprint, fingerprint},
		Properties:          sarifProperties{group.Title, group.Signature, group.Tests},
	}
	switch {
	case group.New:
		result.BaselineState = "new"
	case s.isKnown(group):
		result.BaselineState = "unchanged"
	}
	var stack sarifStack
	for line := range strings.Lines(group.Sample.steps) {
		location := sarifLocation{Message: s.message(strings.TrimSuffix(line, "\n"))}
		if i := len(stack.Frames); i < len(group.Sample.places) {
			location.Physical = physical(group.Sample.places[i])
		}
		stack.Frames = append(stack.Frames, sarifFrame{location})
	}
	if stack.Frames != nil {
		result.Stacks = []sarifStack{stack}
	}
	return result
}

func (s *sarifWriter) message(text string) sarifMessage { return sarifMessage{s.escaper.Replace(text)} }

// inLog gives a log outside the workspace only its base name, since a URI must be relative.
func (s *sarifWriter) inLog(seen triage.Sighting) sourceLine {
	log := cmp.Or(seen.Log, "stdin")
	file, inside := s.sketcher.tree.FromWorkspace(log)
	if !inside {
		file = filepath.Base(log)
	}
	return sourceLine{file, max(seen.Line, 1)}
}

func physical(at sourceLine) (p sarifPhysical) {
	if at.file != "" {
		p.Artifact.URI = (&url.URL{Path: at.file}).String()
		p.Artifact.Base = "%SRCROOT%"
		p.Region.StartLine = at.line
	}
	return p
}
