package dialect

import (
	"cmp"
	"strings"

	"btfilt/parse/internal/roster"
)

// junit is the XML report that most runners can write. A test has passed unless an
// element in it says otherwise, and its output can come before or after that.
//
//	<testcase classname="Cart" name="adds"><failure message="SEGFAULT"/><system-err>...
func junit() *Dialect {
	return runnerDialect("junit", harness, rule{tags: true, read: readJUnitTag, do: ignore})
}

func readJUnitTag(m *match) bool {
	attributes := m.line.Printed.Attributes
	switch string(m.text) {
	case "testsuite":
		news := m.yieldNews(roster.News{Step: roster.RunStart})
		if attributes["failures"] == "0" && cmp.Or(attributes["errors"], "0") == "0" {
			news.Outcome = roster.Passed
		}
	case "/testsuite":
		m.yieldNews(roster.News{Step: roster.RunEnd})
	case "testcase":
		m.yieldNews(roster.News{Step: roster.Start, Name: junitName(attributes["classname"], attributes["name"])})
	case "failure", "error":
		m.yieldNews(roster.News{Step: roster.Verdict, Outcome: roster.Failed, Death: junitDeath(attributes["message"]), OutputFollows: true})
	case "/testcase":
		m.yieldNews(roster.News{Step: roster.Verdict, Outcome: roster.Passed})
	case "system-out", "system-err": // Bazel and meson can have them below the test
		m.yieldNews(roster.News{Step: roster.Output, Outcome: roster.Failed})
	default:
		return false
	}
	return true
}

func junitName(class, name string) string {
	if !strings.Contains(name, class) {
		name = class + "." + name
	}
	return Title([]byte(name))
}

// junitDeath knows ctest's messages. Other runners' are a parent's words, and are read as such.
func junitDeath(message string) string {
	switch message {
	case "SEGFAULT", "ILLEGAL", "NUMERICAL", "Bus error":
		return crashCalled(message)
	case "Subprocess aborted", "Subprocess killed", "Subprocess terminated":
		return crashCalled(strings.TrimPrefix(message, "Subprocess "))
	case "Timeout":
		return roster.TimedOut
	}
	return ""
}
