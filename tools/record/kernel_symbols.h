/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What /proc/kallsyms says. It shows addresses only to some users. */
#ifndef KERNEL_SYMBOLS_H
#define KERNEL_SYMBOLS_H

#include "perf_format.h"

/* The kernel's own code. Returns false if its place is hidden. */
bool find_kernel_text(uint64_t *start, uint64_t *end);

struct kernel_symbol {
	uint64_t address;
	char *name;
	const char *owner; /* such as "[ext4]" or "[bpf]" */
	bool is_code;
};

/* The symbols outside the kernel's own image, by address. */
struct kernel_symbols {
	struct kernel_symbol *symbol;
	size_t nr;
};

struct kernel_symbols kernel_symbols_read(void);
const struct kernel_symbol *kernel_symbol_at(const struct kernel_symbols *symbols,
					     uint64_t address);
void kernel_symbols_free(struct kernel_symbols *symbols);

/* Sends a KSYMBOL record. With no name, it withdraws whatever lies at the address. */
void send_kernel_symbol(const struct record_sink *sink, uint16_t type, uint64_t address,
			uint32_t length, const char *name, uint64_t time);

#endif
