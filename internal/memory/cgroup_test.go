package memory

import (
	"testing"
	"testing/fstest"
)

// The files are as the kernel's cgroup-v2.rst and cgroup-v1/memory.rst describe them.
func TestCgroupRoom(t *testing.T) {
	for name, test := range map[string]struct {
		files map[string]string
		want  Size
	}{
		"no cgroups": {nil, Unlimited},
		"no limit":   {map[string]string{"proc/self/cgroup": "0::/a\n", "sys/fs/cgroup/a/memory.max": "max\n"}, Unlimited},
		"a container, less what its other processes hold": {map[string]string{
			"proc/self/cgroup": "0::/\n", "sys/fs/cgroup/memory.max": "9000\n", "sys/fs/cgroup/memory.stat": "anon_thp 7\nanon 1000\nfile 5000\n",
		}, 8000},
		"a parent's lower limit": {map[string]string{
			"proc/self/cgroup": "0::/pod/job\n", "sys/fs/cgroup/pod/job/memory.max": "9000\n", "sys/fs/cgroup/pod/memory.high": "4000\n",
		}, 4000},
		"version 1, with the host's name for the group": {map[string]string{
			"proc/self/cgroup": "5:cpu:/x\n4:memory:/docker/ab12\n0::/\n", "sys/fs/cgroup/memory/memory.limit_in_bytes": "7000\n",
		}, 7000},
		"version 1, with no limit": {map[string]string{
			"proc/self/cgroup": "4:memory:/\n", "sys/fs/cgroup/memory/memory.limit_in_bytes": "9223372036854771712\n",
		}, Unlimited},
	} {
		root := fstest.MapFS{}
		for path, text := range test.files {
			root[path] = &fstest.MapFile{Data: []byte(text)}
		}
		if got := cgroupRoom(root); got != test.want {
			t.Errorf("%s: got %d, want %d", name, got, test.want)
		}
	}
}

func FuzzCgroupRoom(f *testing.F) {
	f.Add("0::/a/../b\n", "9000\n", "anon 10000\n")
	f.Fuzz(func(t *testing.T, memberships, limit, stat string) {
		room := cgroupRoom(fstest.MapFS{
			"proc/self/cgroup": {Data: []byte(memberships)}, "sys/fs/cgroup/memory.max": {Data: []byte(limit)}, "sys/fs/cgroup/memory.stat": {Data: []byte(stat)},
		})
		if room > Unlimited {
			t.Errorf("a room of %d has wrapped around", room)
		}
	})
}
