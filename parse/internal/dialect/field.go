package dialect

import (
	"fmt"
	"slices"
	"strings"
)

// A field is a named part of a line. A pattern writes {name} for its usual
// shape, or (?<name>...) for another.
type field int

const (
	fIndex field = iota
	fAddress
	fFixed
	fELF
	fBase
	fDecimalBase
	fFileOffset
	fSymbol
	fSymbolOffset
	fDecimalOffset
	fSymbolSize
	fObject
	fWord
	fBuildID
	fMachine
	fAPKOffset
	fABI
	fFile
	fLine
	fColumn
	fDoubt
	fList
	fTitle
	fCrash
	fPID
	fThread
	fParent
	fTime
	fCount
	fBytes
	fTotalCount
	fTotalBytes
	fCommand
	fType
	fOtherType
	fStart
	fEnd
	fSize
	fPermissions
	fModule
	fRelease
	fTest
	fVerdict
	fStatus
	fException
	fFunction
	fieldCount
)

const (
	hex     = `[0-9a-fA-F]{1,16}`
	decimal = `\d{1,19}`
	// drive starts a path of Windows, in which blanks are usual.
	drive = `\b[A-Za-z]:[\\/]`
)

type fieldSyntax struct{ name, shape string }

func fields() [fieldCount]fieldSyntax {
	return [...]fieldSyntax{
		fIndex:         {"index", `\d{1,7}`},                                       // the frame's number
		fAddress:       {"address", hex},                                           // in the running process
		fFixed:         {"fixed", hex},                                             // the same, in an object that was not relocated
		fELF:           {"elf", hex},                                               // a link-time address
		fBase:          {"base", hex},                                              // from the object's lowest mapping
		fDecimalBase:   {"decbase", decimal},                                       // the same, in decimal
		fFileOffset:    {"fileoffset", hex},                                        // from the start of the file
		fSymbol:        {"symbol", `.+?`},                                          // mangled or not
		fSymbolOffset:  {"symoffset", hex},                                         // from the symbol
		fDecimalOffset: {"decoffset", decimal},                                     // the same, in decimal
		fSymbolSize:    {"symsize", hex},                                           //
		fObject:        {"object", `.+?`},                                          // a path or base name
		fWord:          {"word", `\S+`},                                            // the last word of an object's name
		fBuildID:       {"buildid", `[0-9a-fA-F]{4,}`},                             //
		fMachine:       {"machine", `arm64(?:e|_32)?|armv[67][sk]?|x86_64h?|i386`}, // as Apple names it
		fAPKOffset:     {"apkoffset", hex},                                         // where a library lies in its APK
		fABI:           {"abi", `\w+`},                                             // Android's word for a machine
		fFile:          {"file", drive + `[^:"]*?|\S+?`},                           // where the log says the frame or crash is
		fLine:          {"line", `\d{1,9}`},
		fColumn:        {"column", `\d{1,9}`},
		fDoubt:         {"doubt", `\?`},
		fList:          {"list", `.+`},
		fTitle:         {"title", `.+`},
		fCrash:         {"crash", `SIG[A-Z]+`},
		fPID:           {"pid", `\d{1,9}`},
		fThread:        {"thread", `\d{1,9}`},
		fParent:        {"parent", `\d{1,9}`},
		fTime:          {"time", `\d{1,9}\.\d{6,9}`},
		fCount:         {"count", decimal},
		fBytes:         {"bytes", decimal},      // that are still allocated
		fTotalCount:    {"totalcount", decimal}, // of blocks that ever were
		fTotalBytes:    {"totalbytes", decimal},
		fCommand:       {"command", `.*?`}, // a thread's name
		fType:          {"type", `\S+`},
		fOtherType:     {"othertype", `\S+`},
		fStart:         {"start", hex},
		fEnd:           {"end", hex},
		fSize:          {"size", hex},
		fPermissions:   {"permissions", `[-r][-w][-x][ps]`},
		fModule:        {"module", `\w+`},
		fRelease:       {"release", `\d+\.\d+\.\d[^\s()]*`}, // of a kernel
		fTest:          {"test", `.+?`},                     // its name
		fVerdict:       {"verdict", `\w+`},                  // a runner's word for how it ended
		fStatus:        {"status", `-?\d{1,10}`},            // a program's, at its exit
		fException:     {"exception", `\w+`},                // the name or code of one of Windows'
		fFunction:      {"function", `\d{1,9}`},             // its index in a WebAssembly module
	}
}

// place is a file and line, and perhaps a column.
const place = `{file}:{line}(?::{column})?`

func expandFields(expr string) string {
	for _, f := range fields() {
		if strings.Contains(expr, f.name) {
			expr = strings.ReplaceAll(expr, "{"+f.name+"}", "(?<"+f.name+">"+f.shape+")")
		}
	}
	return expr
}

func fieldCalled(name string) int {
	all := fields()
	index := slices.IndexFunc(all[:], func(f fieldSyntax) bool { return f.name == name })
	if index < 0 {
		panic(fmt.Sprintf("dialect: no field is called %q", name))
	}
	return index
}

// beforeAnyAddress matches the start of a line, and any prefix that holds no "0x".
const beforeAnyAddress = `^(?:(?:[^0]|0+[^0x])*0*\s)?`
