#!/usr/bin/env bash
# Rebuilds the program in src/ into built/VARIANT/app, once for each way of keeping
# debug info. Beside it, "calls" lists each call of a probe as the disassembler
# shows it: the probe, the return address, and the symbol and its address.
# Needs g++, binutils, clang-22, lld-22, llvm-22, dwz and xz on x86-64 Linux.
set -euo pipefail
cd "$(dirname "$0")"
here=$PWD
root=$(cd ../.. && pwd)
rm -rf built

# compile COMPILER FLAGS...
compile() {
  local common=(-O2 -fPIE -fno-exceptions -fno-asynchronous-unwind-tables -fno-unwind-tables -fno-ident
    -ffile-prefix-map="$root"=/src -c)
  "$1" "${common[@]}" "${@:2}" "$here"/src/{till,ship}.cc
  "$1" "${common[@]}" "${@:2}" -gdwarf32 -g0 -fno-lto "$here"/src/probes.cc
}

# link COMPILER FLAGS...
link() {
  "$@" till.o ship.o probes.o -nostdlib -pie -o app \
    -Wl,--gc-sections,--build-id,-z,max-page-size=4096,-z,norelro
  list_calls
}

list_calls() {
  llvm-objdump-22 -dr --no-show-raw-insn app | awk '
    /^[0-9a-f]+ <[^.$].*>:$/ { symbol = substr($2, 2, length($2) - 3); start = $1; next }
    /^ +[0-9a-f]+:/ && $2 !~ /^R_/ {
      if (probe && called) { print probe, substr($1, 1, length($1) - 1), symbol, start; probe = "" }
      called = $2 ~ /^(call[lq]?|blx?|jalr?)$/
    }
    symbol !~ /^at_/ && match($0, /at_[a-z]+/) && (called || /R_RISCV/) { probe = substr($0, RSTART + 3, RLENGTH - 3) }
  ' >calls
}

gnu() { compile g++ -ffunction-sections "$@" && link g++ -Wl,-z,noseparate-code; }
llvm() { compile clang++-22 -ffunction-sections "$@" && link clang++-22 -fuse-ld=lld-22 "$@"; }
exported() { compile g++ -ffunction-sections && link g++ -Wl,-z,noseparate-code,--hash-style=gnu,--export-dynamic-symbol='_Z*total*'; }

# variant NAME COMMANDS
variant() {
  mkdir -p "built/$1"
  (cd "built/$1" && eval "$2" && rm -f ./*.o probes.dwo) || { echo "$1 failed" >&2 && exit 1; }
}

for version in 2 3 4 5; do
  variant gcc-dwarf$version "gnu -gdwarf-$version"
done
variant gcc-dwarf2-strict 'gnu -gdwarf-2 -gstrict-dwarf'
variant gcc-dwarf64 'gnu -g -gdwarf64'
variant gcc-types 'gnu -g -fdebug-types-section'
variant gcc-unoptimized 'gnu -g -O0'
variant gcc-lto 'compile g++ -g -flto -fno-partial-inlining && link g++ -O2 -g -flto -ffile-prefix-map="$root"=/src -Wl,-z,noseparate-code'
variant gcc-gold 'compile g++ -g -ffunction-sections && link g++ -fuse-ld=gold'
variant gcc-no-aranges 'gnu -g && objcopy -R .debug_aranges app'
variant clang-dwarf4 'llvm -gdwarf-4'
variant clang-dwarf5 'llvm -g'
variant clang-dwarf64 'llvm -gdwarf-5 -gdwarf64'
variant clang-lto 'llvm -g -flto'
variant icf 'compile clang++-22 -g -ffunction-sections && link clang++-22 -fuse-ld=lld-22 -Wl,--icf=all'

for kind in zlib zlib-gnu zstd; do
  variant $kind "gnu -g && objcopy --compress-debug-sections=$kind app"
done

for version in 4 5; do
  variant gcc-split$version "gnu -gdwarf-$version -gsplit-dwarf"
  variant clang-split$version "llvm -gdwarf-$version -gsplit-dwarf"
  variant clang-dwp$version "llvm -gdwarf-$version -gsplit-dwarf && llvm-dwp-22 -o app.dwp *.dwo && rm *.dwo"
done
variant gcc-dwp4 'gnu -gdwarf-4 -gsplit-dwarf && dwp -o app.dwp *.dwo && rm *.dwo'

share() { gnu -g && cp app other && dwz "$@" -m common.debug -M common.debug app other && rm other; }
variant dwz-single 'gnu -g && dwz app'
variant dwz-multi share
variant dwz-sup 'share -5'

detach() { objcopy --only-keep-debug app app.debug && objcopy --strip-all --add-gnu-debuglink=app.debug app; }
variant debuglink 'gnu -g && detach'
variant debuglink-no-id 'gnu -g && objcopy -R .note.gnu.build-id app && detach'

minimize() {
  objcopy --only-keep-debug app mini && objcopy -w -N '_Z*total*' mini && xz mini
  objcopy --strip-all --add-section .gnu_debugdata=mini.xz app && rm mini.xz
}
variant symtab 'gnu'
variant minidebuginfo 'exported && minimize'
variant no-sections 'exported && llvm-objcopy-22 --strip-sections app'

variant i386 'llvm -g --target=i386-linux-gnu -gz=zlib'
variant thumb 'llvm -g --target=armv7a-linux-gnueabihf -mthumb'
variant aarch64 'llvm -g --target=aarch64-linux-gnu'
variant aarch64-be 'llvm -g --target=aarch64_be-linux-gnu'
variant riscv64 'llvm -g --target=riscv64-linux-gnu'
variant ppc64-be 'llvm -g --target=powerpc64-linux-gnu -mabi=elfv2 -gz=zlib'

module() { compile "$@" -DNOTHING_UNUSED && ld.lld-22 -r till.o ship.o probes.o -o app && list_calls; }
variant module 'module g++ -g'
variant module-zlib 'module g++ -g -ffunction-sections && objcopy --compress-debug-sections=zlib app'
for machine in i386 aarch64 riscv64; do
  variant module-$machine "module clang++-22 -g --target=$machine-linux-gnu"
done
