#!/bin/bash
# Records real crashes into logs/, with the build folder spelled /src. The logs
# have their names already, or no stack, so tests need none of the binaries.
# Needs g++, clang++-22, llvm-symbolizer-22, gdb, valgrind, rustc, go and ctest.
set -u
here=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
cd "$work" && cp "$here"/*.{cc,rs,go} . || exit
mkdir -p "$here/logs"

g++ -g bugs.cc -o plain
g++ -g -fsanitize=address,undefined bugs.cc -o gcc-asan
clang++-22 -g -fsanitize=address,fuzzer -DFUZZ bugs.cc -o fuzzer
g++ -g -w -O2 -fkeep-inline-functions -fno-allocation-dce -fno-tree-dse -fno-inline-functions bugs.cc -o inlined
g++ -g threads.cc -o threads
g++ -g -fsanitize=address threads.cc -o threads-asan
clang++-22 -g -fsanitize=thread threads.cc -o threads-tsan
rustc -g panics.rs -o rust
rustc -g traits.rs -o traits
go build -trimpath -o golang panics.go
go build -trimpath -race -o racing race.go

record() {
  local log=$here/logs/$1.log
  shift
  bash -c '"$@"; exit' bash "$@" 2>&1 | sed "s,$work,/src,g" | head -150 >"$log"
}

export ASAN_SYMBOLIZER_PATH=$(command -v llvm-symbolizer-22) RUST_BACKTRACE=0
for how in assert throw null twice; do record "plain-$how" ./plain $how; done
for how in assert throw twice recurse; do record "gdb-$how" gdb -batch -ex run -ex 'bt 40' --args ./plain $how; done
for how in overflow recurse names prices leak; do record "asan-$how" ./gcc-asan $how; done
for how in assert names hang huge; do
  printf $how >input
  record "fuzzer-$how" ./fuzzer -timeout=1 input
done
for level in 0 1 full; do RUST_BACKTRACE=$level record "rust-$level" ./rust; done
RUST_BACKTRACE=1 record rust-traits ./traits
record go-race ./racing
record go-nil ./golang
record go-recurse ./golang recurse

for how in main worker; do record "gdb-threads-$how" gdb -batch -ex run -ex 'thread apply all bt' --args ./threads $how; done
gdb -batch -ex run -ex 'gcore core' --args ./threads abort >/dev/null 2>&1
record gdb-core gdb -batch -ex bt -ex 'bt full' threads core
record gdb-core-threads gdb -batch -ex 'thread apply all bt' threads core
for how in worker hash; do record "asan-$how" ./threads-asan $how; done
record tsan-locks ./threads-tsan locks
record valgrind-names valgrind -q ./inlined names
record valgrind-jump valgrind -q ./threads jump
for how in race locks; do record "helgrind-$how" valgrind -q --tool=helgrind ./threads $how; done

printf 'add_test(%s ./%s %s)\n' cart plain assert till plain null stock gcc-asan twice sale plain null fine plain none >CTestTestfile.cmake
record ctest-quiet ctest
record ctest-output ctest --output-on-failure
record ctest-verbose ctest -V
record ctest-parallel ctest -V -j5
