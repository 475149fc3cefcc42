package dialect

import (
	"cmp"
	"strconv"

	"btfilt/parse/internal/roster"
)

// runnerDialect is for the lines of a test runner.
func runnerDialect(name string, isHarness bool, rules ...rule) *Dialect {
	return &Dialect{Name: Failure, runner: roster.Runner{Name: name, IsHarness: isHarness}, rules: rules}
}

const (
	harness   = true
	framework = false
)

// tell returns an action that fills news in from the line's fields: {test},
// {index} as its key, {verdict}, and how it died.
func tell(news roster.News) action { return func(m *match) { m.yieldNews(news) } }

// step is like tell, for news that needs no more said.
func step(s roster.Step) action { return tell(roster.News{Step: s}) }

func (m *match) yieldNews(news roster.News) *roster.News {
	news.Runner = cmp.Or(news.Runner, m.rule.dialect.runner)
	news.Name = cmp.Or(Title(m.bytes(fTest)), news.Name)
	news.Key = m.string(fIndex)
	news.Line = m.line.Number
	news.Death = cmp.Or(m.death(), news.Death)
	if m.has(fVerdict) {
		news.Outcome = outcomeCalled(m.string(fVerdict))
	}
	m.yield(TestNews).News = &news
	return &news
}

func (m *match) death() string {
	switch verdict := m.string(fVerdict); {
	case verdict == "Timeout" || verdict == "TIMEOUT":
		return roster.TimedOut
	case m.hasAny(fCrash, fException):
		return m.crash()
	case !m.has(fStatus):
		return ""
	}
	status, _ := strconv.ParseInt(m.string(fStatus), 10, 64)
	return cmp.Or(crashOfCode(uint32(status)), signalOfStatus(int(status)))
}

// signalOfStatus takes an exit status as a shell has it, and gives "" unless that stands for a death.
func signalOfStatus(status int) string {
	const signalled = 128
	switch number := status - signalled; number {
	case 4, 5, 6, 7, 8, 9, 11, 31:
		return crashCalled(strconv.Itoa(number))
	}
	return ""
}

func outcomeCalled(word string) roster.Outcome {
	switch word {
	case "ok", "OK", "PASS", "Passed", "PASSED", "SKIP", "Skipped", "SKIPPED", "ignored", "IGNORED", "XFAIL", "XPASS", "EXPECTEDFAIL", "FLAKY", "LEAK",
		"skipped", "expected failure":
		return roster.Passed
	}
	return roster.Failed
}
