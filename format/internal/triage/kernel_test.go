package triage

import (
	"strings"
	"testing"

	"btfilt/parse"
)

func TestSignatureOfKernelStacks(t *testing.T) {
	for calls, want := range map[string]string{
		"dump_stack_lvl print_report kasan_report instrument_write poke ring": "poke < ring",
		"dump_stack_lvl panic poke":               "poke",
		"context_switch __schedule schedule poke": "poke",
		"show_stack rcu_sched_clock_irq update_process_times tick_sched_timer asm_sysvec_apic_timer_interrupt spin": "spin",
		"poke cart_interrupt asm_sysvec_apic_timer_interrupt idle":                                                  "poke < cart_interrupt < idle",
	} {
		got := sign(parse.Trace{Dialect: "kernel", Crash: "oops"}, stack(strings.Fields(calls)...)...)
		assertEqual(t, calls, got, "oops: "+want)
	}
}

func TestKernelStackOfOnlyReportersDecidesNothing(t *testing.T) {
	logged := parse.Trace{Dialect: "kernel", Crash: "warning", Report: 1}
	labeller := NewLabeller(NewSigner(nil))
	labeller.Label(Settled{Trace: traceOf(logged, stack("dump_stack", "panic", "__warn", "report_bug", "invalid_op")...)})
	assertEqual(t, "the second stack's", labeller.Label(Settled{Trace: traceOf(logged, stack("poke", "ring")...)}).Signature, "warning: poke < ring")
}
