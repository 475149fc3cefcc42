package triage

import (
	"strings"
	"testing"

	"btfilt/parse"
)

func TestSignatureOfKernelStacks(t *testing.T) {
	for calls, want := range map[string]string{
		"dump_stack_lvl print_report kasan_report instrument_write poke ring":                                       "poke < ring",
		"__list_del_entry_valid.cold list_del_init poke ring":                                                       "poke < ring",
		"refcount_warn_saturate kref_put poke":                                                                      "poke",
		"__schedule schedule schedule_preempt_disabled __mutex_lock mutex_lock_nested poke":                         "poke",
		"dump_stack_lvl lock_acquire _raw_spin_lock_irqsave poke":                                                   "poke",
		"kmemleak_alloc slab_post_alloc_hook __kmalloc_noprof poke":                                                 "poke",
		"poke __do_sys_ring __se_sys_ring __x64_sys_ring do_syscall_64":                                             "poke < sys_ring < do_syscall_64",
		"dump_stack_lvl panic poke":                                                                                 "poke",
		"context_switch __schedule schedule poke":                                                                   "poke",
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
