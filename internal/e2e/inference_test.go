package e2e

import (
	"bufio"
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"btfilt/internal/testenv"
)

// A trialProgram is an object and its return addresses, as a disassembler finds them.
type trialProgram struct {
	path      string
	returns   []uint64
	functions []string         // that hold them
	callers   map[string][]int // indexes of the calls to each function
	alignment uint64           // of instructions
	page      uint64           // what load addresses are multiples of
}

func disassembled(t testing.TB, path string, disassembler ...string) trialProgram {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), disassembler[0], append(disassembler[1:], path)...)
	listing, err := cmd.StdoutPipe()
	if err := cmp.Or(err, cmd.Start()); err != nil {
		t.Fatal(err)
	}
	p := trialProgram{path: path, alignment: 4, page: 4 << 10, callers: map[string][]int{}}
	function, callee := "", ""
	lines := bufio.NewScanner(listing)
	lines.Buffer(nil, 1<<20)
	for lines.Scan() {
		// GNU and LLVM print "address: mnemonic target <name>", and Go "file:line address bytes mnemonic name".
		words := strings.Fields(lines.Text())
		switch {
		case len(words) < 2:
			continue
		case words[0] == "TEXT" || strings.HasSuffix(words[1], ">:"):
			function = strings.TrimSuffix(words[1], ":")
			continue
		case len(words) >= 4 && strings.HasPrefix(words[1], "0x"):
			words = append([]string{words[1][2:]}, words[3:]...)
		}
		address, err := strconv.ParseUint(strings.TrimSuffix(words[0], ":"), 16, 64)
		if err == nil && callee != "" {
			p.callers[callee] = append(p.callers[callee], len(p.returns))
			p.returns = append(p.returns, address)
			if address%4 != 0 {
				p.alignment = 1
			}
			p.functions = append(p.functions, function)
		}
		callee = ""
		if slices.Contains([]string{"CALL", "call", "callq", "bl", "blr"}, words[1]) {
			callee = words[len(words)-1]
		}
	}
	if err := cmd.Wait(); err != nil || len(p.returns) < 1000 {
		t.Fatalf("%v found %d calls: %v", cmd, len(p.returns), err)
	}
	return p
}

func gofmtFor(t testing.TB, architecture string) trialProgram {
	path := filepath.Join(t.TempDir(), "gofmt")
	build := exec.CommandContext(t.Context(), "go", "build", "-buildmode=pie", "-ldflags=-w", "-o", path, "cmd/gofmt")
	build.Env = append(os.Environ(), "GOOS=linux", "GOARCH="+architecture, "CGO_ENABLED=0")
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return disassembled(t, path, "go", "tool", "objdump")
}

// scattered returns n return addresses from all over the program.
func (p trialProgram) scattered(random *rand.Rand, n int) (stack []uint64) {
	for range n {
		stack = append(stack, p.returns[random.IntN(len(p.returns))])
	}
	return stack
}

// nested returns a stack of n calls, each to the function that makes the one
// before. Where no direct call is, any will do, as if through a pointer.
func (p trialProgram) nested(random *rand.Rand, n int) (stack []uint64) {
	var callers []int
	for len(stack) < n {
		call := random.IntN(len(p.returns))
		if len(callers) > 0 {
			call = callers[random.IntN(len(callers))]
		}
		callers = nil
		if !slices.Contains(stack, p.returns[call]) {
			stack = append(stack, p.returns[call])
			callers = p.callers[p.functions[call]]
		}
	}
	return stack
}

// clustered returns n of some neighbouring return addresses, as within one source file.
func (p trialProgram) clustered(random *rand.Rand, n int) (stack []uint64) {
	const neighbours = 200
	first := random.IntN(len(p.returns) - neighbours)
	for _, i := range random.Perm(neighbours)[:n] {
		stack = append(stack, p.returns[first+i])
	}
	return stack
}

// anywhere returns n addresses in the program's code that need follow no call.
func (p trialProgram) anywhere(random *rand.Rand, n int) (stack []uint64) {
	low, high := p.returns[0], p.returns[len(p.returns)-1]
	for range n {
		stack = append(stack, low+random.Uint64N(high-low))
	}
	return stack
}

// try has btfilt read traces that were each loaded at a random address. It
// counts those placed at that address, and those placed at another.
func (p trialProgram) try(t testing.TB, count int, stack func(*rand.Rand) []uint64) (right, wrong int) {
	random := rand.New(rand.NewPCG(1, uint64(count)))
	biases := make([]uint64, count)
	var log strings.Builder
	for i := range biases {
		biases[i] = 0x550000000000 + random.Uint64N(1<<24)*p.page
		log.WriteString("\n")
		for _, address := range stack(random) {
			fmt.Fprintf(&log, "    @ %#x (unknown)\n", biases[i]+address&^(p.alignment-1))
		}
	}
	all := traces(t, log.String(), "-q", "--short", "-e", p.path)
	if len(all) != count {
		t.Fatalf("found %d traces of %d", len(all), count)
	}
	for i, one := range all {
		if at := slices.IndexFunc(one.Frames, func(f frame) bool { return f.Inferred }); at >= 0 {
			address, _ := strconv.ParseUint(one.Frames[at].Address, 0, 64)
			if one.Frames[at].ELFAddress == fmt.Sprintf("%#x", address-biases[i]) {
				right++
			} else {
				wrong++
			}
		}
	}
	return right, wrong
}

// runInferenceTrials requires the named kinds of trace to be placed so many
// times in a hundred, none to be misplaced, and foreign ones hardly ever to be.
func runInferenceTrials(t *testing.T, p, other trialProgram, count int, percent map[string]int) {
	type trial struct {
		name  string
		stack func(*rand.Rand) []uint64
	}
	t.Logf("%s has %d calls, and %s %d", filepath.Base(p.path), len(p.returns), filepath.Base(other.path), len(other.returns))
	for _, own := range []trial{
		{"5 scattered", func(r *rand.Rand) []uint64 { return p.scattered(r, 5) }},
		{"5 nested", func(r *rand.Rand) []uint64 { return p.nested(r, 5) }},
		{"5 clustered", func(r *rand.Rand) []uint64 { return p.clustered(r, 5) }},
		{"5 scattered, 1 exact", func(r *rand.Rand) []uint64 { return append(p.anywhere(r, 1), p.scattered(r, 5)...) }},
		{"5 nested, 1 exact", func(r *rand.Rand) []uint64 { return append(p.anywhere(r, 1), p.nested(r, 5)...) }},
		{"5 scattered, 5 junk", func(r *rand.Rand) []uint64 {
			const library = 0x2a0000000000 // far from the program
			stack := p.scattered(r, 5)
			for _, address := range other.clustered(r, 3) {
				stack = append(stack, library+address)
			}
			return append(stack, r.Uint64(), r.Uint64N(library))
		}},
		{"8 scattered, 2 exact", func(r *rand.Rand) []uint64 { return append(p.anywhere(r, 2), p.scattered(r, 8)...) }},
		{"3 nested", func(r *rand.Rand) []uint64 { return p.nested(r, 3) }},
	} {
		right, wrong := p.try(t, count, own.stack)
		t.Logf("%-22s %d of %d placed rightly, %d wrongly", own.name, right, count, wrong)
		if wrong > 0 || right*100 < count*percent[own.name] {
			t.Errorf("%s: want %d%% right and none wrong", own.name, percent[own.name])
		}
	}
	placed, tried := 0, 0
	for _, foreign := range []trial{
		{"5 random", func(r *rand.Rand) []uint64 { return p.anywhere(r, 5) }},
		{"5 foreign, scattered", func(r *rand.Rand) []uint64 { return other.scattered(r, 5) }},
		{"5 foreign, nested", func(r *rand.Rand) []uint64 { return other.nested(r, 5) }},
		{"5 foreign, clustered", func(r *rand.Rand) []uint64 { return other.clustered(r, 5) }},
		{"3 to 12 foreign, mixed", func(r *rand.Rand) []uint64 {
			return append(other.clustered(r, 3+r.IntN(6)), other.scattered(r, r.IntN(5))...)
		}},
	} {
		right, wrong := p.try(t, 10*count, foreign.stack)
		t.Logf("%-22s %d of %d placed", foreign.name, right+wrong, 10*count)
		placed += right + wrong
		tried += 10 * count
	}
	if placed*10_000 > tried {
		t.Errorf("%d of %d foreign traces were placed; want at most 1 in 10,000", placed, tried)
	}
}

// TestInferenceTrials uses gofmt for two architectures, each supplying the
// other's foreign addresses. With BTFILT_TRIAL=OBJECT,OTHER it runs longer, on
// those files, which it lists with $OBJDUMP or objdump.
func TestInferenceTrials(t *testing.T) {
	t.Parallel()
	goal := map[string]int{"5 scattered": 99, "5 nested": 99, "5 scattered, 1 exact": 98, "5 scattered, 5 junk": 99, "8 scattered, 2 exact": 99}
	if object, other, given := strings.Cut(os.Getenv("BTFILT_TRIAL"), ","); given {
		objdump := []string{cmp.Or(os.Getenv("OBJDUMP"), "objdump"), "-d", "--no-show-raw-insn"}
		runInferenceTrials(t, disassembled(t, object, objdump...), disassembled(t, other, objdump...), 2000, goal)
		return
	}
	testenv.Long(t)
	const count = 600
	intel, arm := gofmtFor(t, "amd64"), gofmtFor(t, "arm64")
	t.Run("x86-64", func(t *testing.T) { runInferenceTrials(t, intel, arm, count, goal) })
	// One instruction in thirteen follows a call, so five frames say much less.
	t.Run("AArch64", func(t *testing.T) {
		runInferenceTrials(t, arm, intel, count, map[string]int{"5 nested": 75, "8 scattered, 2 exact": 98})
	})
	t.Run("unlisted x86-64", func(t *testing.T) { runUnlistedTrials(t, intel, arm, count, 98) })
	t.Run("unlisted AArch64", func(t *testing.T) { runUnlistedTrials(t, arm, intel, count, 98) })
	arm.page = 64 << 10
	t.Run("AArch64 loaded at 64 KiB", func(t *testing.T) {
		runInferenceTrials(t, arm, intel, count, map[string]int{"5 scattered": 97, "5 nested": 97, "8 scattered, 2 exact": 99})
	})
}
