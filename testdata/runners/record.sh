#!/bin/bash
# Runs three planted tests under each runner, and keeps what that prints in logs/:
# adds_up passes, null_price faults, and low_stock fails an assertion. Where the
# runner has a way to say so, must_abort is meant to fail as low_stock does.
#
# Needs Debian 12's g++ cmake meson automake perl libgtest-dev catch2 doctest-dev
# libboost-test-dev python3-pytest python3-pytest-xdist, and go, cargo and cargo-nextest.
set -euo pipefail
logs=$(cd "$(dirname "$0")" && pwd)/logs
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -r "${logs%/*}"/src/. "$work"
cd "$work"
mkdir -p "$logs"
ulimit -c 0

# keep NAME COMMAND... records both streams, without this machine's paths and name.
keep() {
	{ "${@:2}" || true; } 2>&1 | sed -e "s#$work#/src#g" -e "s#$(go env GOROOT)#/go#g" -e "s#$HOME#/home#g" \
		-e "s#$(hostname)#ci#g" -e '/^Inherited environment/d' >"$logs/$1.log"
}
each() {
	local test
	for test in adds_up low_stock null_price; do "${@:1:$#-1}" "${!#}$test" || true; done
}

g++ -shared -fPIC cart.cc -o libcart.so
g++ call.cc cart.cc -o call
g++ -DGOOGLE tests.cc cart.cc -lgtest -lgtest_main -o google
g++ -DCATCH tests.cc cart.cc -o catch
g++ -DDOCTEST tests.cc cart.cc -o doc
g++ -DBOOST tests.cc cart.cc -lboost_unit_test_framework -o boost
keep googletest each ./google --gtest_filter=Cart.
keep catch2 each ./catch ''
keep doctest each ./doc -tc=
keep boost each ./boost --run_test=

cmake -B cmake . >/dev/null
keep ctest ctest --test-dir cmake --output-on-failure --output-junit ctest.xml
keep ctest-junit cat cmake/ctest.xml
keep ctest-last cat cmake/Testing/Temporary/LastTest.log
keep ctest-verbose ctest --test-dir cmake -V -j2

meson setup meson >/dev/null
keep meson meson test -C meson --print-errorlogs
keep meson-verbose meson test -C meson -v --num-processes 1
keep meson-testlog cat meson/meson-logs/testlog.txt

for test in adds_up low_stock null_price must_abort; do
	printf '#!/bin/sh\nexec ./call %s\n' ${test/must_abort/low_stock} >$test
	printf 'print "1..1\\n"; exec "./call", "%s", "ok 1";\n' $test >$test.t
	chmod +x $test
done
autoreconf -i >/dev/null 2>&1
./configure >/dev/null
keep automake make -s check
keep automake-suite cat test-suite.log
keep prove prove adds_up.t low_stock.t null_price.t
keep tap sh tap.sh

keep cargo cargo test --offline -- --test-threads=1 --nocapture
keep cargo-captured cargo test --offline -- --show-output --skip null_price
keep nextest cargo nextest run --offline --no-fail-fast --success-output immediate
keep go each go -C go test -v -run Test_
keep pytest each /usr/bin/python3 -m pytest -p no:cacheprovider -vs -k ''
keep pytest-xdist /usr/bin/python3 -m pytest -p no:cacheprovider -v -n1
