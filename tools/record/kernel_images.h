/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The vdso and the kernel's symbols, which perf needs although no file holds them. */
#ifndef KERNEL_IMAGES_H
#define KERNEL_IMAGES_H

#include "cache.h"

struct vdso {
	const char *name;
	struct elf_identity identity; /* its id has size 0 until the vdso could be read */
	bool cached;
};

/* Start it zeroed. */
struct kernel_images {
	struct vdso vdso, vdso32;
	bool symbols_cached;
};

/* The vdso that a mapping holds. The first call for each kind hands it to `cache`, if there is one. */
const struct vdso *find_vdso(struct kernel_images *images, struct cache *cache,
			     const struct mapping_record *mapping);

void cache_kernel_symbols(struct kernel_images *images, struct cache *cache);

/* Writes entries of FEATURE_BUILD_ID. */
void put_vdso_build_ids(FILE *out, const struct kernel_images *images);

#endif
