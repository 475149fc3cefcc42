#!/usr/bin/env bash
# Rebuilds built/. Needs clang-22, lld-22, llvm-22 and gcc-mingw-w64-x86-64-win32.
set -euo pipefail
cd "$(dirname "$0")"
rm -rf built
mkdir built
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
flags=(-O1 -fasynchronous-unwind-tables "-fdebug-prefix-map=$PWD=/src")

link() {
	lld-link-22 /dll /noentry /nodefaultlib /noimplib /timestamp:1700000000 "/out:built/$1" "${@:2}"
}

# calls lists each function that makes a call, and the address that the call returns to.
calls() {
	llvm-objdump-22 -d --no-show-raw-insn "built/$1" | awk '
		returns { print name, "0x" substr($1, 1, length($1) - 1); returns = 0 }
		/>:$/ { name = substr($2, 2, length($2) - 3) }
		$2 ~ /^(call[lq]|blr?)$/ { returns = 1 }' >"built/${1%.dll}.calls"
}

# Each pair has the same code: one with DWARF and symbols, one that only names a PDB.
for machine in x86_64 i686 aarch64; do
	clang-22 --target=$machine-pc-windows-msvc "${flags[@]}" -gdwarf -c till.c -o "$scratch/till.o"
	link $machine.dll /debug:dwarf "$scratch/till.o"
	calls $machine.dll
	clang-22 --target=$machine-pc-windows-msvc "${flags[@]}" -c till.c -o "$scratch/till.o"
	link $machine-exports.dll /debug "/pdb:$scratch/till.pdb" '/pdbaltpath:D:\build\till.pdb' "$scratch/till.o"
	llvm-pdbutil-22 dump -summary "$scratch/till.pdb" |
		awk '/ Age:/ { age = $2 } / GUID:/ { gsub(/[-{}]/, "", $2); print tolower($2) age }' >built/$machine-exports.id
done

clang-22 --target=x86_64-pc-windows-msvc -c incremental.s -o "$scratch/incremental.obj"
link incremental.dll /export:{first,second,third,tail_call} "$scratch/incremental.obj"
cp "$scratch/incremental.obj" built

mingw=x86_64-w64-mingw32
$mingw-gcc "${flags[@]}" -g -shared -nostdlib -Wl,--build-id,-e0,--image-base=0x180000000 till.c -o built/mingw.dll
calls mingw.dll
$mingw-objcopy --only-keep-debug --compress-debug-sections built/mingw.dll built/mingw.dbg
$mingw-objcopy --strip-all --add-gnu-debuglink=built/mingw.dbg built/mingw.dll
chmod -x built/*
