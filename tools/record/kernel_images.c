// SPDX-License-Identifier: LGPL-2.1-or-later
/* Each image is copied into a file in memory, which libelf and the cache then read like any other. */
#include <elf.h>
#include <fcntl.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

#include "kernel_images.h"
#include "text.h"

static int file_with(const void *bytes, size_t size)
{
	int fd = memfd_create("image", MFD_CLOEXEC);

	if (fd >= 0 && write(fd, bytes, size) != (ssize_t)size) {
		close(fd);
		return -1;
	}
	return fd;
}

static int open_own_vdso(void)
{
	const Elf64_Ehdr *vdso = (const void *)getauxval(AT_SYSINFO_EHDR);

	/* The section headers are the last thing in it. */
	return vdso ? file_with(vdso, vdso->e_shoff + vdso->e_shnum * vdso->e_shentsize) : -1;
}

static int open_32_bit_vdso(const struct mapping_record *mapping)
{
	char *path = format_text("/proc/%u/mem", mapping->tid);
	int memory = open(path, O_RDONLY | O_CLOEXEC), fd = -1;
	Elf32_Ehdr *vdso = must(malloc(mapping->length));

	if (pread(memory, vdso, mapping->length, mapping->start) == (ssize_t)mapping->length &&
	    vdso->e_machine == EM_386 && vdso->e_type == ET_DYN)
		fd = file_with(vdso, mapping->length);
	if (memory >= 0)
		close(memory);
	free(vdso);
	free(path);
	return fd;
}

/* Leaves out the modules' symbols, whose addresses hold only for this boot. */
static int open_kernel_symbols(void)
{
	FILE *in = fopen("/proc/kallsyms", "re"), *out;
	char *text, *line = NULL;
	size_t size, room = 0;
	int fd;

	if (!in)
		return -1;
	out = must(open_memstream(&text, &size));
	/* The modules come last, and a tab separates each of their symbols from the module's name. */
	while (getline(&line, &room, in) > 0 && !strchr(line, '\t'))
		fputs(line, out);
	fd = fclose(out) ? -1 : file_with(text, size);
	fclose(in);
	free(line);
	free(text);
	return fd;
}

const struct vdso *find_vdso(struct kernel_images *images, struct cache *cache,
			     const struct mapping_record *mapping)
{
	bool is_32_bit = mapping->start <= UINT32_MAX;
	struct vdso *vdso = is_32_bit ? &images->vdso32 : &images->vdso;
	int fd;

	/* For the name [vdso] perf falls back to its own 64-bit vdso, so the other needs its own name. */
	vdso->name = is_32_bit ? "[vdso32]" : "[vdso]";
	if (vdso->identity.id.size)
		return vdso;
	fd = is_32_bit ? open_32_bit_vdso(mapping) : open_own_vdso();
	if (fd < 0)
		return vdso;
	if (read_elf_identity(fd, &vdso->identity) && vdso->identity.id.size && cache)
		cache_add(cache, fd, vdso->name, &vdso->identity, CACHE_VDSO, &vdso->cached);
	else
		close(fd);
	return vdso;
}

void cache_kernel_symbols(struct kernel_images *images, struct cache *cache)
{
	const struct elf_identity kernel = { .id = kernel_build_id() };
	int fd;

	if (!kernel.id.size || cache_has(cache, &kernel.id, CACHE_KALLSYMS))
		return;
	fd = open_kernel_symbols();
	if (fd >= 0)
		cache_add(cache, fd, "[kernel.kallsyms]", &kernel, CACHE_KALLSYMS,
			  &images->symbols_cached);
}

/* Once a vdso is listed, perf looks for it only in the cache. So an uncached one is not listed. */
void put_vdso_build_ids(FILE *out, const struct kernel_images *images)
{
	if (images->vdso.cached)
		put_user_build_id(out, images->vdso.name, &images->vdso.identity.id);
	if (images->vdso32.cached)
		put_user_build_id(out, images->vdso32.name, &images->vdso32.identity.id);
}
