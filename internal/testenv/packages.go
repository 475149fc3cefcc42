package testenv

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

// Deb has dpkg-deb pack the files under root/usr, and returns the package's path.
func Deb(t testing.TB, root, name, version, compression string) string {
	t.Helper()
	Write(t, root+"/DEBIAN/control", fmt.Sprintf("Package: %s\nVersion: %s\nArchitecture: all\nMaintainer: none\nDescription: a sample\n", name, version))
	Run(t, root, "sh", "-c", "find usr -type f -exec md5sum {} + >DEBIAN/md5sums && chmod 755 DEBIAN")
	defer os.RemoveAll(root + "/DEBIAN")
	path := filepath.Join(t.TempDir(), fmt.Sprintf("%s_%s_all.deb", name, version))
	Run(t, root, "dpkg-deb", "-Z"+compression, "-z1", "--build", ".", path)
	return path
}

// RPM is like [Deb], with rpmbuild and one of its words for a compression, such as "w2.xzdio".
func RPM(t testing.TB, root, name, version, payload string) string {
	t.Helper()
	out := t.TempDir()
	Write(t, out+"/sample.spec", fmt.Sprintf("Name: %s\nVersion: %s\nRelease: 1\nSummary: a sample\nLicense: none\nAutoReqProv: no\n"+
		"%%description\n%%install\ncp -a %q/usr %%{buildroot}\n%%files\n/usr\n", name, version, root))
	file := fmt.Sprintf("%s-%s.rpm", name, version)
	args := []string{"--quiet", "-bb", "sample.spec"}
	for _, macro := range []string{
		"_topdir " + out, "_rpmdir " + out, "_dbpath " + out, "_build_name_fmt " + file, "_binary_payload " + payload,
		"_build_id_links none", "__os_install_post %{nil}", "debug_package %{nil}",
	} {
		args = append(args, "-D", macro)
	}
	Run(t, out, "rpmbuild", args...)
	return filepath.Join(out, file)
}
