// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * perf finds a mapping's symbols by the name and the build id in its record. So the record gets:
 *
 * - the file's build id, if it has one;
 * - the path of a copy in the cache, if it has none;
 * - " (deleted)" after its name, if the file can't be read. perf then shows no symbols.
 */
#include <asm/perf_regs.h>
#include <sys/mman.h>
#include <unistd.h>

#include "binaries.h"
#include "kernel_images.h"
#include "mapped_file.h"
#include "text.h"
#include "versions.h"

#define DELETED " (deleted)"

/* Sampled addresses are kept as one bit for each block. A collision only costs a needless copy. */
#define BLOCK_SHIFT 14
#define NR_BLOCK_BITS (1U << 22)
#define USER_ADDRESS_BITS 47

/* Code that was mapped before the recording began, and is cached when it has a sample. */
struct idle_code {
	struct mapping_record mapping;
	struct path *path;
	struct binary *binary;
};

struct binaries {
	struct cache *cache;
	struct binaries_options options;
	struct versions versions;
	struct kernel_images images;

	struct idle_code *idle;
	size_t nr_idle;
	uint8_t *sampled_blocks;

	struct named_record record;
};

struct binaries *binaries_new(struct cache *cache, const struct binaries_options *options)
{
	struct binaries *binaries = must(calloc(1, sizeof(*binaries)));

	binaries->cache = cache;
	binaries->options = *options;
	binaries->sampled_blocks = must(calloc(NR_BLOCK_BITS / 8, 1));
	return binaries;
}

/* Takes over `fd`. */
static void start_caching(struct binaries *binaries, const char *path, struct binary *binary,
			  int fd)
{
	binary->cache_wanted = true;
	binary->cache_started = true;
	if (!binaries->cache)
		close(fd);
	else if (binary->identity.id.size)
		cache_add(binaries->cache, fd, path, &binary->identity, CACHE_ELF, &binary->cached);
	else
		cache_add_at(binaries->cache, fd, binary->name, &binary->cached);
}

static void reopen_and_cache(struct binaries *binaries, const struct mapping_record *mapping,
			     const char *path, struct binary *binary)
{
	struct mapped_file file;

	if (binary->cache_started)
		return;
	binary->cache_wanted = true;
	if (!mapped_file_open(&file, mapping, path) || file.fd < 0)
		return;
	if (same_file_version(&file.status, &binary->status))
		start_caching(binaries, path, binary, file.fd);
	else
		close(file.fd);
}

static bool is_code(const struct mapping_record *mapping)
{
	return mapping->prot & PROT_EXEC;
}

static bool waits_for_a_sample(const struct binaries *binaries,
			       const struct mapping_record *mapping)
{
	return binaries->options.await_samples && !record_trailer(&mapping->header)->time;
}

enum finding {
	FOUND_BINARY,
	FOUND_OTHER, /* a file that has no symbols: a device, data, a JIT's code */
	FOUND_NOTHING,
};

static enum finding examine_file(struct binaries *binaries, const struct mapping_record *mapping,
				 uint64_t mapped_ns, const struct mapped_file *file,
				 struct binary **binary)
{
	struct elf_identity identity;
	bool is_elf;

	*binary = find_version_by_status(find_path(&binaries->versions, mapping_name(mapping)),
					 &file->status);
	if (*binary && (*binary)->first_ns <= mapped_ns)
		return FOUND_BINARY;

	is_elf = *binary || read_elf_identity(file->fd, &identity);
	if (!is_elf && !is_code(mapping))
		return FOUND_OTHER;
	if (!mapped_file_is_unchanged(file, mapping, mapped_ns))
		return FOUND_NOTHING;
	if (!is_elf)
		return FOUND_OTHER;
	if (!*binary)
		*binary = add_version(&binaries->versions, binaries->cache, mapping, mapped_ns,
				      file, &identity);
	return FOUND_BINARY;
}

/* When the mapping was made, on CLOCK_MONOTONIC. */
static uint64_t time_of_mapping(const struct binaries *binaries,
				const struct mapping_record *mapping, uint64_t now)
{
	uint64_t time = record_trailer(&mapping->header)->time;

	if (time && binaries->options.clock != CLOCK_MONOTONIC)
		return time - clock_now(binaries->options.clock) + now;
	return time ?: now;
}

static enum finding find_binary(struct binaries *binaries, const struct mapping_record *mapping,
				struct binary **binary)
{
	uint64_t now = now_ns(), mapped_ns = time_of_mapping(binaries, mapping, now);
	bool cache_now = is_code(mapping) && !waits_for_a_sample(binaries, mapping);
	const char *path = mapping_name(mapping);
	struct mapped_file file;
	enum finding finding;

	*binary = find_version_by_time(find_path(&binaries->versions, path), mapping, mapped_ns);
	if (*binary) {
		if (cache_now)
			reopen_and_cache(binaries, mapping, path, *binary);
		return FOUND_BINARY;
	}

	if (!mapped_file_open(&file, mapping, path))
		return FOUND_NOTHING;
	if (file.fd < 0)
		return FOUND_OTHER;
	finding = examine_file(binaries, mapping, mapped_ns, &file, binary);
	if (finding == FOUND_BINARY)
		(*binary)->last_ns = now;
	if (finding == FOUND_BINARY && cache_now && !(*binary)->cache_started)
		start_caching(binaries, path, *binary, file.fd);
	else
		close(file.fd);
	return finding;
}

static const struct perf_event_header *rewrite_record(struct binaries *binaries,
						      const struct mapping_record *mapping,
						      const char *name, const struct build_id *id)
{
	struct named_record *record = &binaries->record;

	record->fields = *mapping;
	if (id && id->size && binaries->options.ids_in_mappings) {
		record->fields.header.misc |= MISC_MMAP_BUILD_ID;
		record->fields.build_id = *id;
	}
	finish_named_record(record, sizeof(*mapping), name, record_trailer(&mapping->header));
	return &record->fields.header;
}

static const struct perf_event_header *without_symbols(struct binaries *binaries,
						       const struct mapping_record *mapping,
						       const char *name)
{
	char marked[PATH_MAX];

	snprintf(marked, sizeof(marked), "%.*s%s", (int)(PATH_MAX - sizeof(DELETED)), name,
		 ends_with(name, DELETED) ? "" : DELETED);
	return rewrite_record(binaries, mapping, marked, NULL);
}

static const struct perf_event_header *identify_vdso(struct binaries *binaries,
						     const struct mapping_record *mapping)
{
	const struct vdso *vdso = find_vdso(&binaries->images, binaries->cache, mapping);

	return rewrite_record(binaries, mapping, vdso->name, &vdso->identity.id);
}

/* perf inject --jit knows a JIT's log by this name, so the name must stay. */
static bool is_jit_log(const char *path)
{
	return starts_with(basename(path), "jit-") && ends_with(path, ".dump");
}

/* The kernel names anonymous memory like a file, and perf knows these names. */
static bool is_anonymous(const char *name)
{
	return name[0] != '/' || starts_with(name, "//") || starts_with(name, "/dev/zero") ||
	       starts_with(name, "/anon_hugepage") || starts_with(name, "/SYSV");
}

static void add_idle_code(struct binaries *binaries, const struct mapping_record *mapping,
			  struct binary *binary)
{
	binaries->idle =
		must(reallocarray(binaries->idle, binaries->nr_idle + 1, sizeof(*binaries->idle)));
	binaries->idle[binaries->nr_idle++] = (struct idle_code){
		*mapping, find_path(&binaries->versions, mapping_name(mapping)), binary
	};
}

const struct perf_event_header *binaries_identify(struct binaries *binaries,
						  const struct mapping_record *mapping)
{
	const char *name = mapping_name(mapping);
	struct binary *binary;

	if (!strcmp(name, "[vdso]"))
		return identify_vdso(binaries, mapping);
	/* perf tells shared data apart by its inode, which a build id would displace. */
	if (is_anonymous(name) || is_jit_log(name) ||
	    (mapping->flags & MAP_SHARED && !is_code(mapping)))
		return &mapping->header;

	switch (find_binary(binaries, mapping, &binary)) {
	case FOUND_BINARY:
		if (is_code(mapping) && !binary->cache_wanted)
			add_idle_code(binaries, mapping, binary);
		return rewrite_record(binaries, mapping, binary->name, &binary->identity.id);
	case FOUND_NOTHING:
		if (is_code(mapping) && !starts_with(name, "/memfd:"))
			find_or_add_path(&binaries->versions, name)->unreadable = true;
		return without_symbols(binaries, mapping, name);
	default:
		return &mapping->header;
	}
}

bool binaries_await_samples(const struct binaries *binaries)
{
	return binaries->nr_idle;
}

static void note_address(struct binaries *binaries, uint64_t address)
{
	unsigned int bit = (address >> BLOCK_SHIFT) % NR_BLOCK_BITS;

	binaries->sampled_blocks[bit / 8] |= 1 << bit % 8;
}

/* perf will unwind the stack through whatever code its words point to. */
static void note_stack(struct binaries *binaries, const struct perfctr_sample *sample)
{
	const uint32_t *short_words = sample->stack;
	const uint64_t *words = sample->stack;

	note_address(binaries, sample->regs[PERF_REG_X86_IP]);
	if (sample->regs_abi == PERF_SAMPLE_REGS_ABI_32) {
		for (size_t i = 0; i < sample->stack_size / sizeof(*short_words); i++)
			note_address(binaries, short_words[i]);
		return;
	}
	for (size_t i = 0; i < sample->stack_size / sizeof(*words); i++)
		if (!(words[i] >> USER_ADDRESS_BITS))
			note_address(binaries, words[i]);
}

void binaries_note_sample(struct binaries *binaries, const struct perfctr_sample *sample)
{
	note_address(binaries, sample->ip);
	for (unsigned int i = 0; i < sample->nr_frames; i++)
		note_address(binaries, sample->frames[i]);
	if (sample->regs)
		note_stack(binaries, sample);
}

static bool has_a_sample(const struct binaries *binaries, const struct mapping_record *mapping)
{
	uint64_t last = (mapping->start + mapping->length - 1) >> BLOCK_SHIFT;

	for (uint64_t block = mapping->start >> BLOCK_SHIFT; block <= last; block++)
		if (binaries->sampled_blocks[block % NR_BLOCK_BITS / 8] & 1 << block % 8)
			return true;
	return false;
}

void binaries_cache_sampled(struct binaries *binaries)
{
	size_t kept = 0;

	for (size_t i = 0; i < binaries->nr_idle; i++) {
		struct idle_code *code = &binaries->idle[i];

		if (has_a_sample(binaries, &code->mapping))
			reopen_and_cache(binaries, &code->mapping, code->path->text, code->binary);
		else if (!code->binary->cache_started)
			binaries->idle[kept++] = *code;
	}
	binaries->nr_idle = kept;
}

bool binaries_copy_piece(struct binaries *binaries)
{
	return binaries->cache && cache_copy_piece(binaries->cache);
}

void binaries_forget_idle(struct binaries *binaries)
{
	binaries_cache_sampled(binaries);
	binaries->nr_idle = 0;
}

void binaries_put_ids(const struct binaries *binaries, FILE *out)
{
	put_vdso_build_ids(out, &binaries->images);
	for (const struct path *path = binaries->versions.paths; path; path = path->next)
		for (const struct binary *binary = path->versions; binary; binary = binary->next)
			if (!binary->shares_name)
				put_user_build_id(out, binary->name, &binary->identity.id);
}

struct binaries_result binaries_finish(struct binaries *binaries, bool with_kernel)
{
	struct binaries_result result = { 0 };

	binaries_cache_sampled(binaries);
	if (binaries->cache && with_kernel)
		cache_kernel_symbols(&binaries->images, binaries->cache);
	if (binaries->cache)
		cache_close(binaries->cache);
	binaries->cache = NULL;

	for (const struct path *path = binaries->versions.paths; path; path = path->next) {
		result.unreadable += path->unreadable;
		for (const struct binary *binary = path->versions; binary; binary = binary->next)
			result.uncached += binary->needs_cache && binary->cache_wanted &&
					   !binary->cached;
	}
	return result;
}

void binaries_free(struct binaries *binaries)
{
	if (!binaries)
		return;
	versions_free(&binaries->versions);
	free(binaries->idle);
	free(binaries->sampled_blocks);
	free(binaries);
}
