package main

// With this import, a build with cgo has C code before Go's.

import "C"
