#!/usr/bin/env bash
# Converts some of the programs in ../built to GSYM. Needs llvm-22.
set -euo pipefail
cd "$(dirname "$0")"

# convert VARIANT FLAGS...
convert() { llvm-gsymutil-22 --convert "../built/$1/app" --out-file "$1.gsym" --num-threads 1 --quiet "${@:2}" >/dev/null; }
convert gcc-dwarf5
convert ppc64-be
convert symtab
convert icf --merged-functions --dwarf-callsites
