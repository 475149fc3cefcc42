#!/bin/sh
# Writes names.tsv: the symbols of shapes.cc, and what llvm-undname makes of each.
set -eu
cd "$(dirname "$0")"
for machine in x86_64 i686; do
  clang++-22 --target=$machine-pc-windows-msvc -std=c++20 -fno-rtti -fno-exceptions -w -c shapes.cc -o shapes.o
  llvm-nm-22 --just-symbol-name shapes.o
done | grep '^?' | grep -v '^??_C' | LC_ALL=C sort -u | llvm-undname-22 | grep . | paste - - >names.tsv
rm shapes.o
