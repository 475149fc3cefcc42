#!/bin/sh
# Builds the sample program so that every kind of number differs: the program is
# not position-independent, the library is linked at 0x200000, and lld keeps file
# offsets apart from addresses. Its crash supplies the samples' addresses.
# Needs g++ and ld.lld-22 on x86-64 Linux.
set -eu
cd "$(dirname "$0")/../shop"
root=$(cd ../.. && pwd)
bin=../dialects/bin
linker=$(dirname "$(readlink -f "$(command -v ld.lld-22)")")

build() { g++ -g -O1 -B"$linker" -fuse-ld=lld -fdebug-prefix-map="$root"=/src -Wl,--build-id=sha1 "$@"; }
build -fPIC -shared -Wl,--image-base=0x200000 cart.cc -o $bin/libcart.so
build -fno-pie -no-pie -Wl,--image-base=0x400000 shop.cc -L$bin -lcart -o $bin/shop
# A stripped C library, as far as signals go.
g++ -B"$linker" -fuse-ld=lld -shared -nostdlib -s -x assembler ../dialects/trampoline.asm -o $bin/libsignal.so

cd $bin
LD_LIBRARY_PATH=. ./shop segv 2>../crash.log || true
