package parse

// dialects lists every dialect. The first rule to match a line wins, so the
// more particular of two similar dialects comes first.
func dialects() []*dialect {
	return []*dialect{
		markup(), sanitizer(), llvm(), gdb(), valgrind(), systemd(), android(), mozilla(),
		thrift(), gperftools(), perf(),
		envoy(), pytorch(), xorg(), ruby(), mariadb(), redis(), glibc(), ceph(), mysql(),
		glog(), folly(), boost(), hotspot(), node(), rust(), golang(),
		dmesg(), kernel(), esp32(), seastar(),
		memoryMaps(), failures(),
	}
}
