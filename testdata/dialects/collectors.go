package dialects

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
)

// A Collector is one way in which a log is changed before anyone reads it.
type Collector struct {
	Name string
	Wrap func(log string) string
	// JSON is set if the result is a sequence of JSON values.
	JSON bool
	// XML is set if it is an XML document.
	XML bool
}

func eachLine(wrap func(line string) string) func(string) string {
	return func(log string) string {
		var wrapped strings.Builder
		for line := range strings.Lines(log) {
			wrapped.WriteString(wrap(strings.TrimSuffix(line, "\n")) + "\n")
		}
		return wrapped.String()
	}
}

func around(before, after string) func(string) string {
	return eachLine(func(line string) string { return before + line + after })
}

func between(before, after string) func(string) string {
	return func(log string) string { return before + log + after }
}

func replacing(oldNew ...string) func(string) string { return strings.NewReplacer(oldNew...).Replace }

func quoted(text string) string {
	encoded, _ := json.Marshal(text)
	return string(encoded)
}

func record(format string) func(string) string {
	return func(text string) string { return fmt.Sprintf(format, quoted(text)) }
}

func chain(first, second func(string) string) func(string) string {
	return func(log string) string { return second(first(log)) }
}

// Collectors returns every form that btfilt reads without decoding.
func Collectors() []Collector {
	const syslog = "Mar  4 05:06:07 web1 shop[812]: "
	docker := eachLine(func(line string) string {
		return record(`{"log":%s,"stream":"stderr","time":"2026-03-04T05:06:07.123456789Z"}`)(line + "\n")
	})
	entities := replacing("&", "&amp;", "<", "&lt;", ">", "&gt;", `"`, "&quot;")
	numbers := regexp.MustCompile(`0x[0-9a-fA-F]+`)
	return []Collector{
		{Name: "syslog", Wrap: around(syslog, "")},
		{Name: "syslog with #011", Wrap: chain(around(syslog, ""), replacing("\t", "#011"))},
		{Name: "journald", Wrap: around("2026-03-04T05:06:07+0000 web1 shop[812]: ", "")},
		{Name: "one journal message", Wrap: func(log string) string {
			return syslog + around(strings.Repeat(" ", len(syslog)), "")(log)[len(syslog):]
		}},
		{Name: "GitHub Actions", Wrap: around("2026-03-04T05:06:07.1234567Z ", "")},
		{Name: "gh run view", Wrap: around("build (linux)\tRun tests\t2026-03-04T05:06:07.1234567Z ", "")},
		{Name: "Kubernetes", Wrap: around("2026-03-04T05:06:07.123456789Z stderr F ", "")},
		{Name: "kubectl", Wrap: around("[pod/shop-6d4cf56db6-x7k2p/shop] ", "")},
		{Name: "compose", Wrap: around("\x1b[36mshop-1  |\x1b[0m ", "")},
		{Name: "docker build", Wrap: around("#12 3.456 ", "")},
		{Name: "logcat", Wrap: around("03-04 05:06:07.123   812   812 F DEBUG   : ", "")},
		{Name: "logcat brief", Wrap: around("F/DEBUG   (  812): ", "")},
		{Name: "Jenkins", Wrap: around("[2026-03-04T05:06:07.123Z] ", "")},
		{Name: "mail", Wrap: around("> > ", "")},
		{Name: "ctest", Wrap: around("12: ", "")},
		{Name: "pytest", Wrap: around("E       ", "")},
		{Name: "TAP", Wrap: around("# ", "")},
		{Name: "Bazel", Wrap: around("(05:06:07) INFO: ", "")},
		{Name: "MPI", Wrap: around("[node7:00812] ", "")},
		{Name: "torchrun", Wrap: around("[rank0]: ", "")},
		{Name: "time and level", Wrap: around("2026-03-04 05:06:07,123 ERROR [worker-3] ", "")},
		{Name: "glog", Wrap: around("E0304 05:06:07.123456   812 runner.cc:77] ", "")},
		{Name: "grep", Wrap: around("logs/shop.log:", "")},
		{Name: "unheard of", Wrap: around("<<till 7>> said ~ ", "")},
		{Name: "indented", Wrap: around("        ", "")},
		{Name: "coloured lines", Wrap: around("\x1b[1;31m", "\x1b[0m")},
		{Name: "coloured numbers", Wrap: func(log string) string { return numbers.ReplaceAllString(log, "\x1b[34m$0\x1b[m") }},
		{Name: "CRLF", Wrap: around("", "\r")},
		{Name: "CR", Wrap: replacing("\n", "\r")},
		{Name: "byte-order mark", Wrap: func(log string) string { return "\ufeff" + log }},
		{Name: "invalid UTF-8", Wrap: around("caf\xe9 \xff: ", "")},
		{Name: "trailing blanks", Wrap: around("", " \t ")},
		{Name: "no last newline", Wrap: func(log string) string { return strings.TrimRight(log, "\n") }},
		{Name: "another process", Wrap: around(syslog, "\nMar  4 05:06:07 web1 cron[77]: job 0x1f done")},
		{Name: "folded by #012", Wrap: func(log string) string { return syslog + replacing("\n", "#012", "\t", "#011")(log) + "\n" }},
		{Name: `folded by \n`, Wrap: func(log string) string { return fmt.Sprintf("level=error msg=%q till=7\n", log) }},
		{Name: "Kubernetes in parts", Wrap: eachLine(func(line string) string {
			const stamp = "2026-03-04T05:06:07.123456789Z stderr "
			return stamp + "P " + line[:len(line)/2] + "\n" + stamp + "F " + line[len(line)/2:]
		})},
		{Name: "web page", Wrap: chain(entities, replacing(" ", "\u00a0", "\n", "<br>\n"))},
		{Name: "XML text", XML: true, Wrap: chain(entities, between("<?xml version='1.0'?>\n<run><said>", "</said></run>\n"))},
		{Name: "XML attribute", XML: true, Wrap: chain(chain(entities, replacing("\n", "&#10;")), between(`<run xmlns="urn:shop" said="`, "\"\n  till='7'/>\n"))},
		{Name: "Docker", Wrap: docker, JSON: true},
		{Name: "Docker behind a prefix", Wrap: chain(docker, around(syslog, ""))},
		{Name: "Docker in JSON", Wrap: chain(docker, eachLine(record(`{"host":"web1","message":%s}`))), JSON: true},
		{Name: "journal as JSON", Wrap: eachLine(record(`{"_PID":"812","MESSAGE":%s,"PRIORITY":"3"}`)), JSON: true},
		{Name: "JSON with any key", Wrap: eachLine(record(`{"level":"error","said":%s}`)), JSON: true},
		{Name: "one JSON string", Wrap: record(`{"level":"error","error":{"stack":%s},"till":7}` + "\n"), JSON: true},
		{Name: "indented JSON", Wrap: record("{\n  \"level\": \"error\",\n  \"stack\": %s,\n  \"till\": 7\n}\n"), JSON: true},
		{Name: "JSON array of records", JSON: true, Wrap: chain(chain(eachLine(record(`{"log":%s}`)), replacing("}\n{", "},\n{")), between("[", "]\n"))},
		{Name: "JSON array", JSON: true, Wrap: func(log string) string {
			return `{"backtrace":[` + strings.ReplaceAll(eachLine(quoted)(log), "\n", ",") + `""]}` + "\n"
		}},
		{Name: "indented JSON array", JSON: true, Wrap: func(log string) string {
			return "{\n  \"backtrace\": [\n" + chain(eachLine(quoted), around("    ", ","))(log) + "    \"\"\n  ]\n}\n"
		}},
	}
}
