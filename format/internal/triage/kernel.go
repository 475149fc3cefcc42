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
	return isKernelReporter(name) || isWatchdog(name) || isInterruptEntry(name) || isKernelPrimitive(name) ||
		hasAnyPrefix(name, "kasan_", "__kasan_", "instrument_")
}

// isKernelPrimitive recognises what the whole kernel calls, and so is seldom to
// blame: a corrupted list is titled for the function that used the list.
func isKernelPrimitive(name string) bool {
	name = strings.TrimLeft(name, "_")
	checks := hasAnyPrefix(name, "list_add", "list_del", "list_move", "hlist_add", "hlist_del", "refcount_", "kref_", "debug_object", "debug_print_object",
		"debug_check_", "fortify_", "usercopy_", "check_object_size", "check_heap_object", "might_", "kmsan_", "kcsan_", "kfence_", "ubsan_",
		"skb_panic", "skb_over_panic", "skb_under_panic", "assfail", "asswarn")
	locks := hasAnyPrefix(name, "mutex_", "rt_mutex_", "raw_spin_", "raw_read_", "raw_write_", "do_raw_", "spin_lock", "spin_unlock", "spin_bug",
		"spin_dump", "queued_spin_", "native_queued_spin_", "rwsem_", "down_read", "down_write", "up_read", "up_write", "lockdep_", "register_lock_class",
		"lock_sock", "atomic_", "atomic64_", "arch_atomic", "raw_atomic")
	waits := hasAnyPrefix(name, "wait_for_completion", "wait_for_common", "do_wait_for_common", "schedule_timeout_", "io_schedule_",
		"flush_work", "cancel_work_", "synchronize_rcu", "synchronize_srcu")
	memory := hasAnyPrefix(name, "kmalloc", "do_kmalloc", "kzalloc", "kcalloc", "krealloc", "kvmalloc", "kvzalloc", "vmalloc", "vzalloc", "kfree",
		"kvfree", "vfree", "kmem_cache_", "kmemleak_", "kmemdup", "kstrdup", "slab_", "alloc_pages", "alloc_frozen_pages",
		"copy_from_user", "copy_to_user", "strscpy", "strlcpy")
	return checks || locks || waits || memory
}

// kernelLabel gives one name to the wrappers of a system call, which differ by architecture.
func kernelLabel(name string) string {
	owner, call, found := strings.Cut(name, "_sys_")
	if found && slices.Contains([]string{"__do", "__se", "__x64", "__ia32", "__arm64", "__riscv", "__s390x"}, owner) {
		return "sys_" + call
	}
	return name
}
