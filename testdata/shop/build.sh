#!/bin/sh
# Rebuilds the sample program in ../bin and crashes it into ../logs.
# Needs g++ on x86-64 Linux.
set -eu
cd "$(dirname "$0")"
root=$(cd ../.. && pwd)

build() { g++ -g -O1 -fPIC -fdebug-prefix-map="$root"=/src -Wl,--build-id "$@"; }
build -shared cart.cc -o ../bin/libcart.so
build -pie shop.cc -L../bin -lcart -o ../bin/shop

cd ../bin
LD_LIBRARY_PATH=. ./shop 2>../logs/crash.log || true
LD_LIBRARY_PATH=. ./shop segv 2>../logs/segv.log || true
