package parse_test

import (
	"encoding/json"
	"encoding/xml"
	"errors"
	"io"
	"strings"
	"testing"

	"btfilt/parse"
)

const (
	loggedFrame = "./shop(+0x12bb) [0x55f0518e12bb]"
	// awkwardName is what [annotated] adds.
	awkwardName = `operator""_n<a[b[0]]>('&')::operator--<br>é`
)

// These documents have a frame wherever FRAME stands.
func xmlDocuments() []string {
	return []string{
		"<testcase><system-err>FRAME</system-err><system-out>\r\nFRAME\r\n</system-out></testcase>",
		"<testcase><failure><![CDATA[FRAME]]></failure>\n<error><![CDATA[\nFRAME\n]]></error></testcase>",
		"<testcase><failure message='FRAME'/><error\n message=\"FRAME&#10;FRAME\nFRAME\"\n type=\"x\"\n></error></testcase>",
		"\ufeff<?xml version=\"1.0\"?>\n<log><line>FRAME</line><line text=\"FRAME\"/></log>",
		"<log>\n<said>text <b>FRAME</b> and <i>\nFRAME</i></said>\n</log>",
		`<system-out>{"msg":"FRAME"}</system-out>`,
	}
}

func jsonDocuments() []string {
	return []string{
		"[{\"log\":\"boom\"},\n{\"log\":\"FRAME\"}]",
		"{\"stack\":\n\"FRAME\"\n,\"more\":[\"FRAME\"\n,\"FRAME\"],\"n\":{\n\"a\":1}}",
		"{\"backtrace\": [\n  4198400,\n  4198500,\n  4198600\n], \"msg\"\n: \"FRAME\"}",
		"[{\"b\":\"55F0518E0000\",\"o\":\"12BB\",\n\"n\":1},{\"msg\":\"FRAME\"}]",
	}
}

func annotatedText(t *testing.T, log string) string {
	return annotated(t, inBatches(log, 7, parse.Options{}))
}

// xmlText returns all the text and values of a document, as encoding/xml reads them.
func xmlText(document string) (string, error) {
	var text strings.Builder
	decoder := xml.NewDecoder(strings.NewReader(document))
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return text.String(), nil
		}
		if err != nil {
			return "", err
		}
		switch token := token.(type) {
		case xml.Directive, xml.ProcInst:
			if decoder.InputOffset() > int64(strings.IndexByte(document, '>')+1) {
				return "", errors.New("encoding/xml does not check what this holds, or where it stands")
			}
		case xml.CharData:
			text.Write(token)
		case xml.StartElement:
			for _, attribute := range token.Attr {
				text.WriteString(attribute.Value)
			}
		}
	}
}

func TestXMLStaysValid(t *testing.T) {
	t.Parallel()
	for _, document := range xmlDocuments() {
		log := strings.ReplaceAll(document, "FRAME", loggedFrame)
		checkProperties(t, log, 5, parse.Options{})
		once := annotatedText(t, log)
		text, err := xmlText(once)
		// JSON inside it has its own escapes.
		text = strings.ReplaceAll(text, `\"`, `"`)
		if err != nil || strings.Count(text, "-> "+awkwardName) != strings.Count(document, "FRAME") {
			t.Errorf("%v in:\n%s", err, once)
		}
	}
}

func TestAnXMLCommentStaysOne(t *testing.T) {
	t.Parallel()
	log := "<testsuite/>\n<!--" + loggedFrame + "-->\n"
	checkProperties(t, log, 5, parse.Options{})
	once := annotatedText(t, log)
	if text, err := xmlText(once); err != nil || strings.TrimSpace(text) != "" || !strings.Contains(once, "f.c:2") {
		t.Errorf("%v in:\n%s", err, once)
	}
}

func TestAnnotatedXMLReadsBack(t *testing.T) {
	t.Parallel()
	for _, document := range xmlDocuments() {
		traces := tracesIn(annotatedText(t, strings.ReplaceAll(document, "FRAME", loggedFrame)))
		if len(traces) == 0 || len(traces[0].Frames[0].Locations) != 2 || traces[0].Frames[0].Locations[0].Function != awkwardName {
			t.Errorf("%s: got %+v", document, traces)
		}
	}
}

func TestJSONStaysValid(t *testing.T) {
	t.Parallel()
	for _, document := range jsonDocuments() {
		log := strings.ReplaceAll(document, "FRAME", loggedFrame)
		checkProperties(t, log, 5, parse.Options{BareAddresses: true})
		once := annotated(t, inBatches(log, 7, parse.Options{BareAddresses: true}))
		if !json.Valid([]byte(once)) || strings.Count(once, "f.c:2") < strings.Count(document, "FRAME") {
			t.Errorf("got:\n%s", once)
		}
	}
}

func TestTheAnswerFollowsTheLastPart(t *testing.T) {
	t.Parallel()
	const stamp = "2026-03-04T05:06:07.1Z "
	start, end := loggedFrame[:9], loggedFrame[9:]
	for log, want := range map[string]string{
		stamp + "stderr P " + start + "\n" + stamp + "stdout F ok\n" + stamp + "stderr F " + end + "\n":        " F " + end + "\n    -> ",
		`{"Action":"output","Output":"` + start + "\"}\n" + `{"Action":"output","Output":"` + end + "\\n\"}\n": `"` + end + `\n    -> `,
		`{"Action":"output","Output":"` + loggedFrame + "\"}\n":                                                end + `\n    -> `,
	} {
		checkProperties(t, log, 5, parse.Options{})
		if once := annotatedText(t, log); !strings.Contains(once, want) {
			t.Errorf("got:\n%s", once)
		}
	}
}

func FuzzDocumentsStayValid(f *testing.F) {
	for _, document := range append(xmlDocuments(), jsonDocuments()...) {
		f.Add(document)
	}
	f.Fuzz(func(t *testing.T, document string) {
		document = strings.ReplaceAll(document, "FRAME", loggedFrame)
		if once := annotatedText(t, document); json.Valid([]byte(document)) && !json.Valid([]byte(once)) {
			t.Errorf("%q is no JSON, though %q was", once, document)
		}
		document = "<testsuite>" + document + "</testsuite>"
		if _, err := xmlText(document); err != nil {
			return
		}
		if _, err := xmlText(annotatedText(t, document)); err != nil {
			t.Errorf("%v, once %q is annotated", err, document)
		}
	})
}
