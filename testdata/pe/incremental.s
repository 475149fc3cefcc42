# What MSVC writes and LLVM does not: an incremental link's exported thunks, and a
# function whose unwind data has a second, chained entry.
	.text
	.globl first, second, third, tail_call
first:	.byte 0xe9
	.long first_body - . - 4
second:	.byte 0xe9
	.long second_body - . - 4
third:	.byte 0xe9
	.long third_body - . - 4
	.p2align 4, 0xcc
tail_call:
	.byte 0xe9
	.long hidden - . - 4
	.p2align 4, 0xcc
first_body:
	push %rbx
	call second
first_part:
	call third
	pop %rbx
	ret
first_end:
hidden:
	push %rbx
	call first
	pop %rbx
	ret
hidden_end:
second_body:
	ret
third_body:
	ret

	.section .xdata, "dr"
	.p2align 2
whole:	.byte 1, 0, 0, 0
chained:
	.byte 1 | 4 << 3, 0, 0, 0
	.rva first_body, first_part, whole

	.section .pdata, "dr"
	.p2align 2
	.rva first_body, first_part, whole
	.rva first_part, first_end, chained
	.rva hidden, hidden_end, whole
