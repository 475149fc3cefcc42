package dialect

// all lists every dialect. The first rule to match a line wins, so the
// more particular of two similar dialects comes first.
func all() []*Dialect {
	return []*Dialect{
		markup(), gdb(), sanitizer(), llvm(), valgrind(), systemd(), android(), mozilla(),
		thrift(), gperftools(), untimedPerf(), perf(),
		envoy(), pytorch(), xorg(), ruby(), mariadb(), redis(), libSegFault(), glibc(), ceph(), mysql(), mysqlNumbered(),
		glog(), folly(), boost(), hotspot(), node(), rust(), golang(),
		dmesg(), kernel(), esp32(), seastar(),
		memoryMaps(), failures(), ctest(),
	}
}
