/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Writes the numbers and strings of perf's feature sections into memory. */
#ifndef ENCODE_H
#define ENCODE_H

#include <stdio.h>
#include <string.h>

#include "tool.h"

#define STRING_ALIGN 64

struct blob {
	char *bytes; /* the owner frees them */
	size_t size;
};

static inline FILE *blob_open(struct blob *blob)
{
	return must(open_memstream(&blob->bytes, &blob->size));
}

static inline void blob_close(FILE *out)
{
	if (ferror(out) || fclose(out))
		die("out of memory");
}

static inline void put_u32(FILE *out, uint32_t value)
{
	fwrite(&value, sizeof(value), 1, out);
}

static inline void put_u64(FILE *out, uint64_t value)
{
	fwrite(&value, sizeof(value), 1, out);
}

static inline void put_zeros(FILE *out, size_t count)
{
	while (count--)
		fputc(0, out);
}

static inline size_t padding_to_word(size_t size)
{
	return -size % sizeof(uint64_t);
}

static inline void put_string(FILE *out, const char *text)
{
	size_t length = strlen(text), padding = STRING_ALIGN - length % STRING_ALIGN;

	put_u32(out, length + padding);
	fputs(text, out);
	put_zeros(out, padding);
}

#endif
