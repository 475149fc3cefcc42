package msvc

import "strings"

// Each table has its entries in the order of their codes. Those in backquotes
// are functions that the compiler makes.
const (
	codes     = digits + "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	operators = ";; new; delete;=;>>;<<;!;==;!=;[];;->;*;++;--;-;+;&;->*;/;%;<;<=;>;>=;,;();~;^;|;&&;||;*=;+=;-="
	// These follow one underscore, and two.
	moreOperators = "/=;%=;>>=;<<=;&=;|=;^=;`vftable';`vbtable';`vcall';;;;`vbase dtor';`vector deleting dtor';`default ctor closure';" +
		"`scalar deleting dtor';`vector ctor iterator';`vector dtor iterator';`vector vbase ctor iterator';`virtual displacement map';" +
		"`eh vector ctor iterator';`eh vector dtor iterator';`eh vector vbase ctor iterator';`copy ctor closure';;;;" +
		"`local vftable';`local vftable ctor closure'; new[]; delete[]"
	lastOperators = ";;;;;;;;;;;;`EH vector copy ctor iterator';`EH vector vbase copy ctor iterator';;;`vector copy ctor iterator';" +
		"`vector vbase copy constructor iterator';;;; co_await;<=>"
)

// operator reads the code that stands for a name, after its question mark.
func (r *reader) operator() name {
	table := operators
	switch {
	case r.take("0"):
		return name{kind: structor}
	case r.take("1"):
		return name{kind: structor, text: "~"}
	case r.take("B"):
		return name{kind: conversion, text: "operator"}
	case r.take("__K"):
		return name{text: `operator ""` + r.word()}
	case r.take("__"):
		table = lastOperators
	case r.take("_"):
		table = moreOperators
	}
	entries := strings.Split(table, ";")
	index := strings.IndexByte(codes, r.next())
	switch {
	case index < 0 || index >= len(entries) || entries[index] == "":
		r.fail()
		return name{}
	case entries[index][0] == '`':
		return name{text: entries[index]}
	}
	return name{text: "operator" + entries[index]}
}
