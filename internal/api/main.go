// Api prints the features of the library's API that released.txt does not list
// yet. Its test fails if a listed feature no longer holds.
//
// Usage:
//
//	go run ./internal/api [CHECKOUT] >>internal/api/released.txt
package main

import (
	_ "embed"
	"fmt"
	"log"
	"os"
	"slices"
	"strings"
)

//go:embed released.txt
var releasedText string

func main() {
	checkout := "."
	if len(os.Args) > 1 {
		checkout = os.Args[1]
	}
	library, err := loadLibrary(checkout)
	if err != nil {
		log.Fatal(err)
	}
	for _, feature := range without(features(library), released()) {
		fmt.Println(feature)
	}
}

func released() (list []string) {
	for line := range strings.Lines(releasedText) {
		list = append(list, strings.TrimSpace(line))
	}
	return list
}

// without returns the features of a list that are not among others.
func without(list, others []string) []string {
	return slices.DeleteFunc(slices.Clone(list), func(feature string) bool { return slices.Contains(others, feature) })
}
