#!/usr/bin/env bash
# Rebuilds built/. Needs clang-22, lld-22, llvm-22 and gcab.
set -euo pipefail
cd "$(dirname "$0")"
sources=$PWD
rm -rf built
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cp ./*.cc ./*.h "$scratch"
cd "$scratch"

# build NAME MACHINE "COMPILE FLAGS" LINK_FLAGS...
build() {
	local out=$sources/built/$1
	mkdir -p "$out"
	# shellcheck disable=SC2086
	clang-22 --target="$2-pc-windows-msvc" -O1 -fasynchronous-unwind-tables -fdebug-compilation-dir=. \
		-gno-codeview-command-line $3 -c till.cc note.cc
	lld-link-22 /dll /noentry /nodefaultlib /noimplib /timestamp:1700000000 /debug /out:till.dll /map \
		'/pdbaltpath:D:\build\till.pdb' '/pdbsourcepath:D:\src' "${@:4}" till.o note.o
	# calls lists the address that each call returns to, in the order of the code.
	llvm-objdump-22 -d --no-show-raw-insn till.dll | awk '
		returns { print "0x" substr($1, 1, length($1) - 1); returns = 0 }
		$2 ~ /^(call[lq]|bl)$/ { returns = 1 }' >"$out/calls"
	llvm-pdbutil-22 dump -summary till.pdb |
		awk '/ Age:/ { age = $2 } / GUID:/ { gsub(/[-{}]/, "", $2); print $2 age }' >"$out/key"
	install -m644 till.dll till.pdb "$out"
}

build x64 x86_64 "-g -ffunction-sections" /opt:noref,icf
gcab -cz "$sources/built/x64/till.cab" till.pdb
build x86 i686 "-g -ffunction-sections" /opt:noref,icf /base:0x10010000
build publics x86_64 "" /opt:noref,noicf /export:checkout
