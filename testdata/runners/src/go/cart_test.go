package cart

import "testing"

var prices *int

func Test_adds_up(*testing.T)    {}
func Test_low_stock(*testing.T)  { panic("no stock") }
func Test_null_price(*testing.T) { *prices = 0 }
