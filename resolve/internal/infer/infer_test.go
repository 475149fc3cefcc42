package infer

import (
	"math/rand/v2"
	"slices"
	"testing"

	"btfilt/parse"
	"btfilt/resolve/internal/address"
	"btfilt/resolve/internal/image/imagetest"
	"btfilt/resolve/internal/source"
)

const loadedAt = 0x55d0c0000000

// returns are the addresses after some calls, as objdump -d shows them.
var returns = []parse.Address{0x4018c2, 0x401932, 0x4019ad, 0x401975, 0x4017e1, 0x401951, 0x401886, 0x401911}

func index(t *testing.T) *Index {
	t.Helper()
	file := imagetest.Open(t, "dialects/bin/shop")
	return New(&file.Code, file.Text, source.PageSize)
}

func sitesAt(bias parse.Address, linked ...parse.Address) (sites []Site) {
	for _, a := range linked {
		sites = append(sites, Site{Return: bias + a})
	}
	return sites
}

func TestBias(t *testing.T) {
	all := sitesAt(loadedAt, returns...)
	for _, test := range []struct {
		name  string
		sites []Site
		found bool
	}{
		{"a whole stack", all, true},
		{"among another object's frames", slices.Concat(all, sitesAt(0x7f0000000000, 0x2724a, 0x27305)), true},
		{"with an interrupted frame", slices.Concat(all, sitesAt(loadedAt, 0x40199f)), true},
		{"with many that follow no call", slices.Concat(all, sitesAt(loadedAt, 0x40199f, 0x401933, 0x4018a8, 0x401928)), false},
		{"two could be chance", all[:2], false},
		{"recursion counts once", slices.Repeat(all[:2], 20), false},
		{"not by whole pages", sitesAt(loadedAt+0x10, returns...), false},
		{"none", nil, false},
	} {
		bias, found := index(t).Bias(test.sites, 1)
		if found != test.found || found && bias != loadedAt {
			t.Errorf("%s: got %#x, %v", test.name, bias, found)
		}
	}
}

func TestAnEarlierBiasDoesNotStick(t *testing.T) {
	x := index(t)
	for _, want := range []parse.Address{loadedAt, loadedAt + 0x5000} {
		got, found := x.Bias(sitesAt(want, returns...), 1)
		if !found || got != address.Bias(want) {
			t.Errorf("got %#x, %v; want %#x", got, found, want)
		}
	}
}

// The promise is fewer than 1 in 10,000.
func TestUnrelatedAddressesAreHardlyEverPlaced(t *testing.T) {
	const traces, allowed = 20_000, 2
	x := index(t)
	random := rand.New(rand.NewPCG(1, 2))
	placed := 0
	for range traces {
		sites := make([]Site, 2+random.IntN(10))
		for i := range sites {
			sites[i].Return = loadedAt + parse.Address(random.IntN(source.PageSize))
		}
		_, found := x.Bias(sites, 1)
		if found {
			placed++
		}
	}
	if placed > allowed {
		t.Errorf("%d of %d random traces were placed", placed, traces)
	}
}
