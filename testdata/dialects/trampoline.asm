# What a signal handler returns to on x86-64 Linux: rt_sigreturn.
	.text
	nop
	mov $15, %rax
	syscall
