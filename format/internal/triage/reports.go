package triage

import "btfilt/resolve"

// Begin starts a log.
func (s *Signer) Begin() { clear(s.byReport) }

// recentReports is how many reports can be open at once, in a log of many processes.
const recentReports = 1024

// OfReport returns the signature of a trace's report, which the failing thread's
// first stack decides, or "" if it is no crash. It takes traces in order.
func (s *Signer) OfReport(t *resolve.Trace) string {
	signature, decided := s.byReport[t.Logged.Report]
	if decided || t.Logged.Crash == "" {
		return signature
	}
	delete(s.byReport, t.Logged.Report-recentReports)
	signed := s.sign(t, "")
	signature = signed.signature
	switch signed.weight {
	case decisive:
		s.byReport[t.Logged.Report] = signature
	case incidental:
		return ""
	}
	return signature
}
