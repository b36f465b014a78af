/* SPDX-License-Identifier: GPL-2.0 */
/* System calls for both widths: the instruction, the numbers and the arguments' registers. */
#ifdef __x86_64__
#include <asm/unistd.h>
#define SYSTEM_CALL syscall
#define ARG1 %edi
#define ARG2 %esi
#define ARG3 %edx
#define ARG4 %r10d
#define CLONE_CHILD_TID ARG4
#else
/* The 32-bit headers need not be installed. */
#define __NR_exit 1
#define __NR_fork 2
#define __NR_wait4 114
#define __NR_clone 120
#define __NR_futex 240
#define __NR_exit_group 252
#define SYSTEM_CALL int $0x80
#define ARG1 %ebx
#define ARG2 %ecx
#define ARG3 %edx
#define ARG4 %esi
#define CLONE_CHILD_TID %edi
#endif
