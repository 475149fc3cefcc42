#!/bin/bash
# Rebuilds built/ from src/. Needs clang-22, lld-22 and llvm-22, but no Apple SDK.
#
#   shop, shop.dwarf   a stripped fat program, and the file that its dSYM holds
#   tree/              an x86-64 build tree: a program whose debug map names the other files
#   MACHINE.txt        the UUID, and the return address of each function's call, by LLVM's tools
set -euo pipefail
cd "$(dirname "$0")"
PATH=$(llvm-config-22 --bindir):$PATH
export ZERO_AR_DATE=0 # so that the debug map notes times
here=$PWD
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
rm -rf built
mkdir -p built/tree

for machine in x86_64 arm64; do
	mkdir -p "$work/$machine/obj"
	cd "$work/$machine"
	cp "$here"/src/* .
	for file in shop.m cart.c till.ll; do
		clang --target=$machine-apple-macos15 -g -O1 -Wno-override-module -fdebug-prefix-map="$PWD"=/src -c $file -o "obj/${file%.*}.o"
	done
	touch -d @1700000000 obj/*.o
	llvm-ar --format=darwin rcsU obj/libcart.a obj/till.o obj/cart.o
	ld64.lld -arch $machine -platform_version macos 15.0 15.0 -undefined dynamic_lookup -fixup_chains -dead_strip \
		-exported_symbol _main -exported_symbol _checkout -exported_symbol _handlers -exported_symbol '_$s*' \
		-oso_prefix "$PWD/" obj/shop.o -force_load obj/libcart.a -o shop
	dsymutil --flat shop
	llvm-strip -x shop -o stripped
	{
		llvm-dwarfdump --uuid shop | awk '{print $2, "UUID"}'
		llvm-nm shop | awk '$3 == "_handlers" || $3 == "_checkout" {print $1, "&" substr($3, 2)}'
		llvm-objdump --macho -d --no-show-raw-insn shop | awk '
			/:$/ {name = $0; sub(/^_/, "", name); sub(/:$/, "", name); next}
			called {print substr($1, 1, length($1) - 1), name}
			{called = $2 == "bl" || $2 == "callq"}'
	} >"$here/built/$machine.txt"
done

cd "$work"
llvm-lipo -create {x86_64,arm64}/stripped -output "$here/built/shop"
llvm-lipo -create {x86_64,arm64}/shop.dwarf -segalign x86_64 8 -segalign arm64 8 -output "$here/built/shop.dwarf"
cp x86_64/{shop,obj/shop.o,obj/libcart.a} "$here/built/tree"
