#!/bin/bash
# Rebuilds built/ with LLVM 22, and records what node prints of its trap.
set -euo pipefail
cd "$(dirname "$0")"

build() {
	clang-22 --target=wasm32 -g "$2" "-fdebug-prefix-map=$PWD=/src" -c till.c -o till.o
	wasm-ld-22 --no-entry --allow-undefined --build-id -o "built/$1" till.o
	rm till.o
}
build till.wasm -O1
build other.wasm -O0

cd built
llvm-objcopy-22 --strip-debug till.wasm names.wasm
llvm-objcopy-22 --strip-all --keep-section=build_id till.wasm stripped.wasm
llvm-objcopy-22 --only-keep-debug --keep-section=build_id till.wasm dwarf.wasm
llvm-objcopy-22 --only-keep-debug other.wasm other-dwarf.wasm
printf '\x0f../far/a%%20b.dw' >url # its length comes first
llvm-objcopy-22 --remove-section=build_id --add-section=external_debug_info=url stripped.wasm linked.wasm
rm url
chmod a-x ./*.wasm
node ../run.js till.wasm >named.txt
node ../run.js stripped.wasm >nameless.txt
