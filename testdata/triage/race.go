// Race has a data race.
package main

import "time"

var sold int

func sell() { sold++ }

func main() {
	go sell()
	time.Sleep(100 * time.Millisecond)
	sell()
}
