// SPDX-License-Identifier: LGPL-2.1-or-later
/* The bpf system call gives each function's address and length, and /proc/kallsyms its name. */
#include <linux/bpf.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "bpf_programs.h"
#include "kernel_symbols.h"

#define MAX_FUNCTIONS 256 /* the verifier's limit for one program */

/* The kernel refuses an attribute with anything but zeros after the fields that it uses. */
static int call_with_id(int command, uint32_t id, uint32_t *next_id)
{
	union bpf_attr attr;
	int ret;

	memset(&attr, 0, sizeof(attr));
	attr.start_id = id;
	ret = syscall(SYS_bpf, command, &attr, sizeof(attr));
	if (next_id)
		*next_id = attr.next_id;
	return ret;
}

/* Returns the number of the program's functions. */
static unsigned int find_functions(uint32_t id, uint64_t addresses[MAX_FUNCTIONS],
				   uint32_t lengths[MAX_FUNCTIONS])
{
	int fd = call_with_id(BPF_PROG_GET_FD_BY_ID, id, NULL), ret;
	struct bpf_prog_info info;
	union bpf_attr attr;

	if (fd < 0)
		return 0;
	memset(&info, 0, sizeof(info));
	info.nr_jited_ksyms = MAX_FUNCTIONS;
	info.nr_jited_func_lens = MAX_FUNCTIONS;
	info.jited_ksyms = (uintptr_t)addresses;
	info.jited_func_lens = (uintptr_t)lengths;
	memset(&attr, 0, sizeof(attr));
	attr.info.bpf_fd = fd;
	attr.info.info_len = sizeof(info);
	attr.info.info = (uintptr_t)&info;
	ret = syscall(SYS_bpf, BPF_OBJ_GET_INFO_BY_FD, &attr, sizeof(attr));
	close(fd);
	return ret || !info.jited_ksyms ? 0 : MIN(info.nr_jited_ksyms, MAX_FUNCTIONS);
}

void describe_bpf_programs(const struct record_sink *sink)
{
	struct kernel_symbols symbols = { 0 };
	uint64_t addresses[MAX_FUNCTIONS];
	uint32_t lengths[MAX_FUNCTIONS];
	uint32_t id = 0;

	while (!call_with_id(BPF_PROG_GET_NEXT_ID, id, &id)) {
		unsigned int nr = find_functions(id, addresses, lengths);

		if (nr && !symbols.nr)
			symbols = kernel_symbols_read();
		for (unsigned int i = 0; i < nr; i++) {
			const struct kernel_symbol *symbol = kernel_symbol_at(&symbols,
									      addresses[i]);

			if (symbol)
				send_kernel_symbol(sink, PERF_RECORD_KSYMBOL_TYPE_BPF, addresses[i],
						   lengths[i], symbol->name, 0);
		}
	}
	kernel_symbols_free(&symbols);
}
