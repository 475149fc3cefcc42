package triage

import (
	"slices"
	"strings"
)

// This file knows which of Linux's functions only notice and report trouble.

// fromKernelFailure drops the top of a kernel's stack, down to the last function
// that reports. Whatever that went on to call is not where it went wrong.
func fromKernelFailure(steps []Step) []Step {
	if watchdog := slices.IndexFunc(steps, func(s Step) bool { return isWatchdog(s.short) }); watchdog >= 0 {
		// It runs in an interrupt, and the code to blame is what that stopped.
		steps = steps[watchdog:]
		entry := slices.IndexFunc(steps, func(s Step) bool { return isInterruptEntry(s.short) })
		if entry < 0 {
			return steps[:1]
		}
		steps = steps[entry:]
	}
	for i, s := range slices.Backward(steps) {
		if isKernelReporter(s.short) {
			return steps[i:]
		}
	}
	return steps
}

func isWatchdog(name string) bool {
	switch name {
	case "rcu_sched_clock_irq", "rcu_check_callbacks", "watchdog_timer_fn", "watchdog_overflow_callback":
		return true
	}
	return false
}

func isInterruptEntry(name string) bool {
	switch name {
	case "apic_timer_interrupt", "end_repeat_nmi", "el1h_64_irq", "el1_irq", "__irq_svc", "ret_from_exception", "handle_exception",
		"decrementer_common", "decrementer_common_virt", "ext_int_handler":
		return true
	}
	return hasAnyPrefix(name, "asm_sysvec_", "asm_exc_")
}

// isKernelReporter includes the scheduler, where every hung task waits.
func isKernelReporter(name string) bool {
	switch strings.TrimLeft(name, "_") {
	case "dump_stack", "dump_stack_lvl", "show_stack", "panic", "vpanic", "warn", "report_bug", "do_error_trap", "handle_bug", "invalid_op",
		"kasan_report", "kasan_check_range", "check_memory_region", "kasan_report_invalid_free", "ubsan_epilogue",
		"might_sleep", "might_resched", "schedule_bug", "lock_acquire", "lock_release", "lockdep_rcu_suspicious",
		"schedule", "schedule_timeout", "schedule_preempt_disabled", "io_schedule":
		return true
	}
	return hasAnyPrefix(name, "__asan_", "__ubsan_handle_", "__msan_", "warn_slowpath_", "asm_exc_invalid_op")
}

func isKernelMachinery(name string) bool {
	return isKernelReporter(name) || isWatchdog(name) || isInterruptEntry(name) || hasAnyPrefix(name, "kasan_", "__kasan_", "instrument_")
}
