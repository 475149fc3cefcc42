package triage

import (
	"testing"

	"btfilt/parse"
	"btfilt/resolve"
)

func TestOneBugFromMicrosoftsNamesAndGCCs(t *testing.T) {
	const stl = `@\Program Files\Microsoft Visual Studio\2022\Community\VC\Tools\MSVC\14.44.35207\include\xmemory:9`
	in := func(object, function string) []resolve.Frame {
		frames := stack(function)
		frames[0].Object = object
		return frames
	}
	startUp := stack("invoke_main", "__scrt_common_main_seh", "BaseThreadInitThunk", "RtlUserThreadStart")
	for name, c := range map[string]struct {
		gcc  []resolve.Frame
		msvc [][]resolve.Frame
	}{
		"a handler's own stack": {
			stack("_ZN4cart12_GLOBAL__N_14pokeEPi", "main"),
			[][]resolve.Frame{
				stack("write_report"), in("KERNELBASE", "UnhandledExceptionFilter"), in("ntdll", "KiUserExceptionDispatcher"),
				in("VCRUNTIME140D", "memcpy_repmovs"), stack("cart::`anonymous namespace'::poke", "wmain"), startUp,
			},
		},
		"a lambda in a thread": {
			stack("_ZZN4cart3addEvENKUlvE_clEv", "start_thread"),
			[][]resolve.Frame{stack("_Deallocate"+stl, "`cart::add'::`2'::<lambda_1>::operator()"), in("ucrtbase", "thread_start<unsigned int (__cdecl*)(void *),1>"), startUp[2:]},
		},
		"a destructor that throws": {
			stack("__cxa_throw", "_ZN4cart4TillD2Ev", "_ZN4cart4TillD0Ev", "_ZN4cart5closeEv"),
			[][]resolve.Frame{
				stack("RaiseException", "_CxxThrowException", "cart::Till::~Till", "cart::Till::`scalar deleting destructor'", "void __cdecl cart::close(void)"),
				in("USER32", "DispatchMessageW"), startUp,
			},
		},
	} {
		var frames []resolve.Frame
		for _, part := range c.msvc {
			frames = append(frames, part...)
		}
		signer := NewSigner(nil)
		assertEqual(t, name, signer.sign(traceOf(parse.Trace{}, frames...), "").signature, signer.sign(traceOf(parse.Trace{}, c.gcc...), "").signature)
	}
}

func TestOneAssertionFromBothLibraries(t *testing.T) {
	assertEqual(t, "gist",
		gistOf(&parse.Trace{Crash: "assertion", Title: "Assertion failed: n > 0", Origin: parse.Location{File: `C:\src\cart.cc`}}),
		gistOf(&parse.Trace{Crash: "assertion", Title: "Assertion `n > 0' failed", Origin: parse.Location{File: "/src/cart.cc"}}))
}
