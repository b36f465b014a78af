// SPDX-License-Identifier: LGPL-2.1-or-later
/* The versions of the file at each mapped path, and the names that the recording gives them. */
#include <search.h>

#include "text.h"
#include "versions.h"

static int compare_paths(const void *a, const void *b)
{
	return strcmp(((const struct path *)a)->text, ((const struct path *)b)->text);
}

struct path *find_path(struct versions *versions, const char *text)
{
	const struct path key = { .text = (char *)text };
	struct path **found = tfind(&key, &versions->tree, compare_paths);

	return found ? *found : NULL;
}

struct path *find_or_add_path(struct versions *versions, const char *text)
{
	struct path *path = find_path(versions, text);

	if (path)
		return path;
	path = must(calloc(1, sizeof(*path)));
	path->text = must(strdup(text));
	path->next = versions->paths;
	versions->paths = path;
	must(tsearch(path, &versions->tree, compare_paths));
	return path;
}

/*
 * perf keeps one build id for each name, so each version of a path needs another spelling of it.
 * The binary digits of `number` become "./" and "/": /bin/sh, /bin/./sh, /bin/.//sh, /bin/././sh.
 */
static char *spell_path(const char *path, unsigned int number)
{
	char padding[2 * 32 + 1], *end = padding;

	for (int bit = 31; bit >= 0; bit--)
		if (number >> bit)
			end = stpcpy(end, number >> bit & 1 ? "./" : "/");
	*end = '\0';
	return format_text("%.*s%s%s", folder_length(path), path, padding, basename(path));
}

static void name_binary(const struct cache *cache, struct path *path, struct binary *binary)
{
	const struct build_id *id = &binary->identity.id;

	if (!id->size && cache) {
		binary->name = cache_path_of_version(cache, path->text, &binary->status);
		binary->needs_cache = true;
		return;
	}
	for (const struct binary *other = path->versions; other; other = other->next) {
		if (id->size && !memcmp(&other->identity.id, id, sizeof(*id))) {
			binary->name = must(strdup(other->name));
			binary->shares_name = true;
			return;
		}
	}
	binary->name = spell_path(path->text, path->nr_names++);
}

struct binary *find_version_by_time(const struct path *path, const struct mapping_record *mapping,
				    uint64_t mapped_ns)
{
	for (struct binary *binary = path ? path->versions : NULL; binary; binary = binary->next) {
		const struct mapping_record *first = &binary->first_mapping;

		if (first->inode == mapping->inode && first->major == mapping->major &&
		    first->minor == mapping->minor && binary->first_ns <= mapped_ns &&
		    mapped_ns <= binary->last_ns)
			return binary;
	}
	return NULL;
}

struct binary *find_version_by_status(const struct path *path, const struct stat *status)
{
	for (struct binary *binary = path ? path->versions : NULL; binary; binary = binary->next)
		if (same_file_version(&binary->status, status))
			return binary;
	return NULL;
}

struct binary *add_version(struct versions *versions, const struct cache *cache,
			   const struct mapping_record *mapping, uint64_t mapped_ns,
			   const struct mapped_file *file, const struct elf_identity *identity)
{
	struct path *path = find_or_add_path(versions, mapping_name(mapping));
	struct binary *binary = must(calloc(1, sizeof(*binary)));
	struct stat at_path;

	binary->status = file->status;
	binary->identity = *identity;
	binary->first_mapping = *mapping;
	binary->first_ns = mapped_ns;
	binary->needs_cache = stat(path->text, &at_path) ||
			      !same_file_version(&at_path, &file->status);
	name_binary(cache, path, binary);
	binary->next = path->versions;
	path->versions = binary;
	return binary;
}

static void free_path(void *node)
{
	struct path *path = node;

	for (struct binary *binary = path->versions, *next; binary; binary = next) {
		next = binary->next;
		free(binary->name);
		free(binary);
	}
	free(path->text);
	free(path);
}

void versions_free(struct versions *versions)
{
	tdestroy(versions->tree, free_path);
}
