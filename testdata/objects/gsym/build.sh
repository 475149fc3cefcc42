#!/usr/bin/env bash
# Converts some of the programs in ../built to GSYM. Needs llvm-22.
set -euo pipefail
cd "$(dirname "$0")"

# convert VARIANT/FILE FLAGS...
convert() { llvm-gsymutil-22 --convert "../built/$1" --out-file "${1%/*}.gsym" --num-threads 1 --quiet "${@:2}" >/dev/null; }
convert gcc-dwarf5/app
convert debuglink/app.debug
convert ppc64-be/app
convert symtab/app
convert icf/app --merged-functions --dwarf-callsites
