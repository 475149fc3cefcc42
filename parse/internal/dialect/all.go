package dialect

// all lists every dialect. The first rule to match a line wins, so the
// more particular of two similar dialects comes first.
func all() []*Dialect {
	return []*Dialect{
		ctest(), meson(), nextest(), bazel(), automake(), prove(), junit(),
		googleTest(), catch2(), doctest(), boostTest(), libtest(), goTest(), pytest(), xdist(), unittest(), check(), tap(),
		wasmtime(), wasm(),
		markup(), gfortran(), gdb(), lldb(), cpptrace(), swift(), sanitizer(),
		appleCrash(), appleIPS(), nsException(), apple(), appleSample(), spindump(), llvm(),
		valgrind(), systemd(), android(), mozilla(),
		stackwalk(), stackwalkFields(),
		chromium(), winDbg(), msvcStacktrace(), eventLog(), wine(), unity(), unreal(),
		thrift(), goProfile(), gperftools(), jemalloc(), bpftrace(), bpftraceStack(), untimedPerf(), perf(),
		dmlc(), openMPI(), postgreSQL(), python(), envoy(), pytorch(), xorg(), ruby(),
		mariadb(), redis(), libSegFault(), glibc(), ceph(), mysql(), mysqlNumbered(),
		clickHouseFatal(), clickHouse(), mongoDB(), haproxy(), dart(), backwardCpp(), intelFortran(), freeBSD(),
		glog(), folly(), boost(), hotspot(), node(), rust(), golang(), libbacktrace(),
		dmesg(), kernel(), esp32(), esp32RISCV(), zephyr(), zephyrRegisters(), seastar(),
		bcc(), bccProfile(), bccStackCount(),
		memoryMaps(), failures(), parents(), prose(),
	}
}
