/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * perf's build-id cache, in which perf report finds a file that has since been rebuilt or removed.
 * Files are copied a piece at a time, so that the rings can be drained in between.
 */
#ifndef CACHE_H
#define CACHE_H

#include <sys/stat.h>

#include "build_id.h"

struct cache;

/* What a cached file is. perf looks for each kind under another name. */
#define CACHE_ELF "elf"
#define CACHE_VDSO "vdso"
#define CACHE_KALLSYMS "kallsyms"

/* Returns NULL if the user has no cache. */
struct cache *cache_open(void);

bool cache_has(const struct cache *cache, const struct build_id *id, const char *kind);

/* Takes over `fd`, and sets `*stored` once the cache holds the file. */
void cache_add(struct cache *cache, int fd, const char *name, const struct elf_identity *identity,
	       const char *kind, bool *stored);

/* For a file with no build id: a path in the cache that only this version of it will ever have. */
char *cache_path_of_version(const struct cache *cache, const char *name, const struct stat *status);

/* As cache_add(), to such a path. */
void cache_add_at(struct cache *cache, int fd, const char *path, bool *stored);

/* Copies the next piece. Returns whether more remains. */
bool cache_copy_piece(struct cache *cache);

/* Finishes the copies and frees the cache. */
void cache_close(struct cache *cache);

#endif
