// SPDX-License-Identifier: GPL-2.0
/* RBX holds the operation, and R12 the task's seat. Only op_call needs a stack. */
#include <linux/futex.h>
#include <sys/syscall.h>
#include <time.h>

#include "interpreter.h"
#include "shortcut_probes.h"

#define TEXT(x) #x
#define NUMBER(x) "$" TEXT(x)

_Static_assert(offsetof(struct op, argument) == 8 && offsetof(struct op, result) == 64 &&
		       offsetof(struct op, retries) == 72 && sizeof(struct op) == 128 &&
		       offsetof(struct seat, next) == 8,
	       "the interpreter has these numbers in its assembly");

/* clang-format off */

/* 2 instructions: a branch, a load */
#define NEXT "add $128, %rbx; jmp *(%rbx)\n"

/* 8 instructions: 7 loads */
#define SYSCALL \
	"mov 8(%rbx), %rax; mov 16(%rbx), %rdi; mov 24(%rbx), %rsi; mov 32(%rbx), %rdx\n" \
	"mov 40(%rbx), %r10; mov 48(%rbx), %r8; mov 56(%rbx), %r9; syscall\n"

/* 3 instructions: a branch, a load, a store */
#define RESULT_AND_NEXT "mov %rax, 64(%rbx)\n" NEXT

asm(
	".pushsection .rodata\n"
	"oracle_nap: .quad 0, 20000\n"
	".popsection\n"
	".pushsection .text\n"

	"oracle_work: mov 8(%rbx), %rcx; mov 16(%rbx), %rdi\n"
	"1: mov (%rbx), %rax; mov (%rbx), %rax; mov (%rbx), %rax\n"
	"mov %rax, (%rdi); mov %rax, (%rdi); dec %rcx; jnz 1b\n" NEXT

	"oracle_syscall:" SYSCALL RESULT_AND_NEXT

	"oracle_retry:" SYSCALL "test %rax, %rax; jle 1f\n" RESULT_AND_NEXT
	"1: incq 72(%rbx); lea oracle_nap(%rip), %rdi; xor %esi, %esi\n"
	"mov " NUMBER(SYS_nanosleep) ", %eax; syscall; jmp oracle_retry\n"

	"oracle_clone:" SYSCALL "test %rax, %rax; jz 1f\n" RESULT_AND_NEXT
	"1: mov %r9, %r12; jmp oracle_sleep\n"

	"oracle_call: mov 16(%rbx), %rdi; call *8(%rbx)\n" RESULT_AND_NEXT

	"oracle_store: mov 8(%rbx), %rax; mov 16(%rbx), %rdi; mov %rax, (%rdi)\n" NEXT

	"oracle_spin: mov 8(%rbx), %rdi\n"
	"1: cmpq $0, (%rdi); jne 2f; pause; incq 72(%rbx); jmp 1b\n"
	"2:" NEXT

	"oracle_writes: mov %rbx, %r8; mov " NUMBER(TRUTH_LEAF) ", %eax\n"
	"mov " NUMBER(TRUTH_WRITES) ", %ecx; cpuid; mov %r8, %rbx\n" RESULT_AND_NEXT

	".globl interpret\n"
	"interpret: mov %rdi, %r12; and $-16, %rsp\n"
	"oracle_sleep: mov %r12, %rdi; mov " NUMBER(FUTEX_WAIT) ", %esi; xor %edx, %edx\n"
	"xor %r10d, %r10d; mov " NUMBER(SYS_futex) ", %eax; syscall\n"
	"mov 8(%r12), %rbx; jmp *(%rbx)\n"
	".popsection");

/* Each cost is instructions, branches, loads and stores. */
/*						    before		 after		      repeat */
const struct op_type op_work	= { oracle_work,    { { 2, 0, 2, 0 } }, { { 2, 1, 1, 0 } }, { { 7, 1, 3, 2 } } };
const struct op_type op_syscall	= { oracle_syscall, { { 8, 0, 7, 0 } }, { { 3, 1, 1, 1 } }, { { 0 } } };
const struct op_type op_retry	= { oracle_retry,   { { 8, 0, 7, 0 } }, { { 5, 2, 1, 1 } }, { { 16, 2, 8, 1 } } };
const struct op_type op_clone	= { oracle_clone,   { { 8, 0, 7, 0 } }, { { 5, 2, 1, 1 } }, { { 0 } } };
const struct op_type op_call	= { oracle_call,    { { 2, 1, 2, 1 } }, { { 3, 1, 1, 1 } }, { { 0 } } };
const struct op_type op_store	= { oracle_store,   { { 3, 0, 2, 1 } }, { { 2, 1, 1, 0 } }, { { 0 } } };
const struct op_type op_spin	= { oracle_spin,    { { 3, 1, 2, 0 } }, { { 2, 1, 1, 0 } }, { { 5, 2, 2, 1 } } };
const struct op_type op_writes	= { oracle_writes,  { { 4, 0, 0, 0 } }, { { 4, 1, 1, 1 } }, { { 0 } } };
const struct op_type op_sleep	= { oracle_sleep,   { { 6, 0, 0, 0 } }, { { 2, 1, 2, 0 } }, { { 0 } } };

const struct cost cost_of_birth = { { 4, 2, 0, 0 } };

/* clang-format on */
