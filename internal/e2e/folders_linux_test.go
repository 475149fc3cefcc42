package e2e

import (
	"path/filepath"
	"syscall"
	"testing"

	"btfilt/internal/testenv"
)

func TestAFolderAndItsTar(t *testing.T) {
	t.Parallel()
	testenv.Need(t, "tar")
	dir := t.TempDir()
	testenv.Write(t, dir+"/a.log", sampleLog(t, "crash.log"))
	testenv.Write(t, dir+"/b.gz", gzipMember("lost\n")[:10])
	testenv.Write(t, dir+"/c/log.gz", gzipMember(sampleLog(t, "crash.log")))
	testenv.Write(t, dir+"/shop", testenv.Read(t, filepath.Join(sampleBin(), "shop")))
	if err := syscall.Mkfifo(dir+"/fifo", 0o600); err != nil {
		t.Fatal(err)
	}
	packed := testenv.Run(t, dir, "tar", "-c", "a.log", "b.gz", "c", "fifo", "shop")
	for arg, name := range map[string]string{dir: dir, "-": "standard input"} {
		r := outcome(t, command(t, "-d", sampleBin(), arg), packed)
		assertEqual(t, r.stdout, annotatedSample(t)+annotatedSample(t))
		assertEqual(t, r.status, 1)
		assertOneMessage(t, r.stderr, name+"/b.gz", "cut short")

		r = outcome(t, command(t, "-v", "--format=summary", arg), packed)
		assertContains(t, r.stdout, name+"/a.log:2", name+"/c/log.gz:2")
		assertContains(t, r.stderr, name+"/fifo: skipped", name+"/shop: skipped: it is an ELF object")
	}
}
