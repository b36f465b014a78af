/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Build ids: reading them from ELF files and from the kernel, and writing them for perf. */
#ifndef BUILD_ID_H
#define BUILD_ID_H

#include <stdio.h>

#include "perf_format.h"

#define BUILD_ID_TEXT_SIZE (2 * BUILD_ID_MAX_SIZE + 1)

struct elf_identity {
	struct build_id id;
	bool has_symbol_table; /* it is not stripped */
};

/* Returns false if the file is not an ELF file. */
bool read_elf_identity(int fd, struct elf_identity *identity);

/* The running kernel's id, with size 0 if it shows none. */
struct build_id kernel_build_id(void);

char *format_build_id(const struct build_id *id, char text[BUILD_ID_TEXT_SIZE]);

/* These write entries of the file's FEATURE_BUILD_ID section. */
void put_user_build_id(FILE *out, const char *name, const struct build_id *id);
void put_kernel_build_ids(FILE *out);

#endif
