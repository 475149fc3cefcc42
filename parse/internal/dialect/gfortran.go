package dialect

import "btfilt/parse/internal/model"

// gfortran steps back, and gives a source on the next line if it knows one:
//
//	#4  0x55d0c1a2b3c3 in ???
//	#5  0x55d0c1a2b412 in __cart_MOD_add
//		at /src/cart.f90:12
func gfortran() *Dialect {
	return &Dialect{Name: "gfortran", Position: model.Adjusted, rules: []rule{
		{hint: "received signal SIG", pattern: `Program received signal {crash}: `, do: giveSignal},
		{hint: "Fortran runtime error: ", pattern: `Fortran runtime error: `, do: giveReason, crash: "fatal-error", advice: "GFORTRAN_ERROR_BACKTRACE=1"},
		{hint: " in ???", pattern: `#{index}  0x{address} in \?\?\?$`},
		{hint: "Backtrace for this error:|termination. Backtrace:", pattern: `Backtrace(?: for this error)?:$`, do: ignore, announces: true},
		// Before version 6, addresses were in upper case.
		{pattern: `#{index}  0x{address}(?: in (?<symbol>[\w.$]+)(?: at ` + place + `(?: \(discriminator \d+\))?)?)?$`},
		{pattern: `(?:^|\s)at ` + place + `$`, above: `#\d+  0x`, do: giveSource},
	}}
}

// intelFortran cuts the names of images and routines to fit its columns:
//
//	shop               000055D0C1A0121A  Unknown               Unknown  Unknown
func intelFortran() *Dialect {
	const (
		image   = `(?:(?<object>\S{1,16}|\S{14}\.so|\S{12}\.so\.\d)|\S{17,18})`
		routine = `(?:(?<symbol>\S{1,16})|\S{17,20})`
		source  = `(?:Unknown +\S+|{line} +(?<file>\S+))`
	)
	const frame = `(?:^|\s)` + image + ` +(?<address>[0-9A-F]{16}|[0-9A-F]{8})  ` + routine + ` +` + source + `$`
	return &Dialect{Name: "intel-fortran", rules: []rule{
		{hint: "forrtl: ", pattern: `forrtl: (?:severe|error) \(\d+\): {crash}`, do: giveSignal},
		{hint: "forrtl: severe", pattern: `forrtl: severe \(\d+\): `, do: giveReason, crash: "fatal-error"},
		{hint: "Routine   ", pattern: `Image +PC +Routine +Line +Source`, do: ignore},
		{hint: "Unknown  Unknown", pattern: frame},
		{pattern: frame},
	}}
}
