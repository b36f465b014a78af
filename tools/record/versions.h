/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The versions of the file at each mapped path, and the names that the recording gives them. */
#ifndef VERSIONS_H
#define VERSIONS_H

#include "cache.h"
#include "mapped_file.h"

/* One version of the file at a path. */
struct binary {
	struct binary *next;
	struct stat status;
	struct elf_identity identity;
	char *name;	    /* what the records call it */
	bool shares_name;   /* with an earlier version that has the same id */
	bool needs_cache;   /* perf won't find it at its own path */
	bool cache_wanted;  /* its code ran, or may have */
	bool cache_started; /* it was handed to the cache */
	bool cached;

	/* A mapping of this inode that was made between these two times is of this version. */
	struct mapping_record first_mapping;
	uint64_t first_ns, last_ns;
};

struct path {
	char *text;
	struct path *next;
	struct binary *versions;
	unsigned int nr_names; /* the spellings of the path that are in use */
	bool unreadable;       /* some version of it could not be read */
};

/* Start it zeroed. */
struct versions {
	void *tree; /* of the paths, for tsearch() */
	struct path *paths;
};

struct path *find_path(struct versions *versions, const char *text);
struct path *find_or_add_path(struct versions *versions, const char *text);

/* These return NULL if there is no such version. `path` may be NULL. */
struct binary *find_version_by_time(const struct path *path, const struct mapping_record *mapping,
				    uint64_t mapped_ns);
struct binary *find_version_by_status(const struct path *path, const struct stat *status);

/* `cache` may be NULL. */
struct binary *add_version(struct versions *versions, const struct cache *cache,
			   const struct mapping_record *mapping, uint64_t mapped_ns,
			   const struct mapped_file *file, const struct elf_identity *identity);

void versions_free(struct versions *versions);

#endif
