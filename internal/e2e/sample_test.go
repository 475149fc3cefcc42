package e2e

import "testing"

func TestSampleCrash(t *testing.T) {
	got := traces(t, sampleLog(t, "crash.log"), "--short", "-d", sampleBin())
	assertEqual(t, places(got...), complaintStack(t))
}
