// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * The cache keeps a file as FOLDER/its/own/path/ID/KIND. perf finds it through the link
 * FOLDER/.build-id/xx/REST, where xx and REST together are the id.
 */
#include <errno.h>
#include <fcntl.h>
#include <sys/queue.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include "cache.h"
#include "perf_config.h"
#include "text.h"

#define PIECE_SIZE (512 * 1024)

/* A larger file is hard-linked if possible. A copy is safer, since it survives an overwrite. */
#define MAX_COPIED_SIZE (64 * 1024 * 1024)

struct copy {
	STAILQ_ENTRY(copy) queue;
	int from, to;
	off_t offset;
	struct stat source;
	char *temporary, *path;
	char *link, *link_target; /* NULL for a file with no build id */
	bool *stored;
};

STAILQ_HEAD(copy_queue, copy);

struct cache {
	char *folder;
	struct copy_queue copies;
};

struct cache *cache_open(void)
{
	char *configured = perf_cache_folder(), *here;
	struct cache *cache;

	if (!configured)
		return NULL;
	/* A recording names some copies by their paths, and may be read from another folder. */
	here = configured[0] == '/' ? NULL : getcwd(NULL, 0);
	cache = must(calloc(1, sizeof(*cache)));
	cache->folder = format_text("%s%s%s", here ?: "", here ? "/" : "", configured);
	STAILQ_INIT(&cache->copies);
	free(configured);
	free(here);
	return cache;
}

/* A failure shows when the file itself is created. */
static void make_folders_above(char *path)
{
	for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
		*slash = '\0';
		mkdir(path, 0755);
		*slash = '/';
	}
}

static char *link_path(const struct cache *cache, const struct build_id *id)
{
	char text[BUILD_ID_TEXT_SIZE];

	format_build_id(id, text);
	return format_text("%s/.build-id/%.2s/%s", cache->folder, text, text + 2);
}

static int open_cached(const struct cache *cache, const struct build_id *id, const char *kind)
{
	char *link = link_path(cache, id), *path = format_text("%s/%s", link, kind);
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);

	free(link);
	free(path);
	return fd;
}

bool cache_has(const struct cache *cache, const struct build_id *id, const char *kind)
{
	int fd = open_cached(cache, id, kind);

	if (fd >= 0)
		close(fd);
	return fd >= 0;
}

static bool same_size_and_mtime(const struct stat *a, const struct stat *b)
{
	return a->st_size == b->st_size && a->st_mtim.tv_sec == b->st_mtim.tv_sec &&
	       a->st_mtim.tv_nsec == b->st_mtim.tv_nsec;
}

/*
 * An equal id is not enough. The linker's hash leaves out the symbols' names, so renaming a function
 * can keep the id. And an entry that is a hard link changes when its original is overwritten.
 */
static bool has_usable_elf(const struct cache *cache, int fd, const struct elf_identity *identity)
{
	int cached_fd = open_cached(cache, &identity->id, CACHE_ELF);
	struct stat source, copy;
	struct elf_identity cached;
	bool usable;

	if (cached_fd < 0)
		return false;
	usable = read_elf_identity(cached_fd, &cached) &&
		 !memcmp(&cached.id, &identity->id, sizeof(cached.id)) &&
		 (!identity->has_symbol_table || (!fstat(fd, &source) && !fstat(cached_fd, &copy) &&
						  same_size_and_mtime(&source, &copy)));
	close(cached_fd);
	return usable;
}

/* Gives the temporary file its name, and points the id's link at it. */
static bool publish_copy(const struct copy *copy)
{
	if (rename(copy->temporary, copy->path))
		return false;
	if (!copy->link)
		return true;
	make_folders_above(copy->link);
	unlink(copy->link);
	return !symlink(copy->link_target, copy->link) || errno == EEXIST;
}

static void end_copy(struct copy *copy, bool complete)
{
	if (copy->to >= 0) {
		complete &= !close(copy->to);
		*copy->stored = complete && publish_copy(copy);
		unlink(copy->temporary);
	}
	close(copy->from);
	free(copy->temporary);
	free(copy->path);
	free(copy->link);
	free(copy->link_target);
	free(copy);
}

/* Replaces the empty temporary file with a hard link to the source. */
static bool link_source(const struct copy *copy)
{
	char *source = format_text("/proc/self/fd/%d", copy->from);
	char *link = format_text("%s.link", copy->temporary);
	bool linked = !linkat(AT_FDCWD, source, AT_FDCWD, link, AT_SYMLINK_FOLLOW) &&
		      !rename(link, copy->temporary);

	free(source);
	free(link);
	return linked;
}

static void start_copy(struct cache *cache, struct copy *copy)
{
	make_folders_above(copy->path);
	copy->temporary = format_text("%.*s.XXXXXX", folder_length(copy->path), copy->path);
	copy->to = mkostemp(copy->temporary, O_CLOEXEC);

	if (copy->to < 0 || fstat(copy->from, &copy->source))
		end_copy(copy, false);
	else if (copy->link && copy->source.st_size > MAX_COPIED_SIZE && link_source(copy))
		end_copy(copy, true);
	else
		STAILQ_INSERT_TAIL(&cache->copies, copy, queue);
}

static struct copy *new_copy(int fd, char *path, bool *stored)
{
	struct copy *copy = must(calloc(1, sizeof(*copy)));

	copy->from = fd;
	copy->path = path;
	copy->stored = stored;
	return copy;
}

void cache_add(struct cache *cache, int fd, const char *name, const struct elf_identity *identity,
	       const char *kind, bool *stored)
{
	char id[BUILD_ID_TEXT_SIZE];
	struct copy *copy;

	*stored = strcmp(kind, CACHE_ELF) ? cache_has(cache, &identity->id, kind) :
					    has_usable_elf(cache, fd, identity);
	if (*stored) {
		close(fd);
		return;
	}
	name += name[0] == '/';
	format_build_id(&identity->id, id);
	copy = new_copy(fd, format_text("%s/%s/%s/%s", cache->folder, name, id, kind), stored);
	copy->link = link_path(cache, &identity->id);
	copy->link_target = format_text("../../%s/%s", name, id);
	start_copy(cache, copy);
}

/* It ends in the file's own name, which is what perf report shows. */
char *cache_path_of_version(const struct cache *cache, const char *name, const struct stat *status)
{
	return format_text("%s%s/%llx-%llx.%lx/%s", cache->folder, name,
			   (unsigned long long)status->st_ino, (long long)status->st_ctim.tv_sec,
			   status->st_ctim.tv_nsec, basename(name));
}

void cache_add_at(struct cache *cache, int fd, const char *path, bool *stored)
{
	*stored = !access(path, R_OK);
	if (*stored)
		close(fd);
	else
		start_copy(cache, new_copy(fd, must(strdup(path)), stored));
}

/* The copy gets the source's mtime, by which has_usable_elf() knows it again. */
static bool copy_matches_source(const struct copy *copy)
{
	const struct timespec times[] = { { .tv_nsec = UTIME_OMIT }, copy->source.st_mtim };
	struct stat now;

	futimens(copy->to, times);
	return copy->offset == copy->source.st_size && !fstat(copy->from, &now) &&
	       same_size_and_mtime(&now, &copy->source);
}

bool cache_copy_piece(struct cache *cache)
{
	struct copy *copy = STAILQ_FIRST(&cache->copies);

	if (copy && (sendfile(copy->to, copy->from, &copy->offset, PIECE_SIZE) <= 0 ||
		     copy->offset >= copy->source.st_size)) {
		STAILQ_REMOVE_HEAD(&cache->copies, queue);
		end_copy(copy, copy_matches_source(copy));
	}
	return !STAILQ_EMPTY(&cache->copies);
}

void cache_close(struct cache *cache)
{
	while (cache_copy_piece(cache))
		continue;
	free(cache->folder);
	free(cache);
}
