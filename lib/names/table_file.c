// SPDX-License-Identifier: LGPL-2.1-or-later
/* Finds and reads the file of an imported table. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "data_folder.h"
#include "error.h"
#include "table_file.h"

#define MAX_FILE_MB 32
#define IMPORT_AGAIN "run 'perfctr import' again"

struct loaded {
	struct loaded *next;
	struct stat file;
	enum table_kind kind;
	struct table table;
	char text[];
};

/*
 * The files read so far. An element is never changed or freed once it is here, so readers need no
 * lock. A new import makes a new file, and so a new element.
 */
static struct loaded *loaded_files;

static bool is_unchanged(const struct stat *then, const struct stat *now)
{
	return then->st_dev == now->st_dev && then->st_ino == now->st_ino &&
	       then->st_size == now->st_size && then->st_ctim.tv_sec == now->st_ctim.tv_sec &&
	       then->st_ctim.tv_nsec == now->st_ctim.tv_nsec;
}

static const struct table *find_loaded(const struct stat *file, enum table_kind kind)
{
	/* This pairs with the release in remember(). */
	const struct loaded *loaded = __atomic_load_n(&loaded_files, __ATOMIC_ACQUIRE);

	for (; loaded; loaded = loaded->next)
		if (loaded->kind == kind && is_unchanged(&loaded->file, file))
			return &loaded->table;
	return NULL;
}

static void remember(struct loaded *loaded)
{
	loaded->next = __atomic_load_n(&loaded_files, __ATOMIC_RELAXED);
	while (!__atomic_compare_exchange_n(&loaded_files, &loaded->next, loaded, false,
					    __ATOMIC_ACQ_REL, __ATOMIC_RELAXED))
		continue;
}

/* Returns NULL, with errno set, on failure. */
static struct loaded *read_whole(FILE *stream, size_t *size)
{
	struct loaded *loaded;
	struct stat file;

	if (fstat(fileno(stream), &file))
		return NULL;
	if (file.st_size > MAX_FILE_MB << 20) {
		errno = EFBIG;
		return NULL;
	}
	loaded = malloc(sizeof(*loaded) + file.st_size + 1);
	if (!loaded)
		return NULL;
	loaded->file = file;
	*size = fread(loaded->text, 1, file.st_size, stream);
	loaded->text[*size] = '\0';
	if (!ferror(stream))
		return loaded;
	free(loaded);
	return NULL;
}

static int load_table(const char *path, enum table_kind kind, const struct table **table,
		      struct perfctr_error *error)
{
	FILE *stream = fopen(path, "re");
	struct loaded *loaded;
	unsigned int line;
	size_t size;
	int err;

	loaded = stream ? read_whole(stream, &size) : NULL;
	err = errno;
	if (stream)
		fclose(stream);
	if (!loaded)
		return pfc_fail(error, err == ENOENT ? ESTALE : err, "cannot read %s: %m", path);

	loaded->kind = kind;
	err = pfc_table_parse(&loaded->table, kind, loaded->text, size, &line);
	if (!err) {
		remember(loaded);
		*table = &loaded->table;
		return 0;
	}
	free(loaded);
	if (err == -EPROTO)
		return pfc_fail(error, EPROTO,
				"%s was written by another version of perfctr: " IMPORT_AGAIN,
				path);
	if (err == -EBADMSG)
		return pfc_fail(error, EBADMSG,
				"%s is damaged or cut short at line %u: " IMPORT_AGAIN, path, line);
	return pfc_fail(error, -err, "cannot read %s: %m", path);
}

/* Leaves *table NULL if there is no such file, or the caller may not look into its folder. */
static int find_table(const char *path, enum table_kind kind, const struct table **table,
		      struct perfctr_error *error)
{
	struct stat file;

	*table = NULL;
	if (stat(path, &file))
		return 0;
	if (!S_ISREG(file.st_mode))
		return pfc_fail(error, EBADMSG, "%s is not a plain file: remove it", path);
	*table = find_loaded(&file, kind);
	return *table ? 0 : load_table(path, kind, table, error);
}

static const struct list *choose_list(const struct table *table, const struct cpu_type *type)
{
	unsigned int model, stepping;

	if (type != pfc_cpu_type(NULL, NULL))
		return table->lists;
	pfc_cpu_model(&model, &stepping);
	for (unsigned int i = 0; i < table->nr_lists; i++)
		if (table->lists[i].steppings[model] >> stepping & 1)
			return &table->lists[i];
	return NULL;
}

int pfc_imported_list(const struct cpu_type *type, unsigned int core, enum table_kind kind,
		      struct imported *imported, struct perfctr_error *error)
{
	bool hybrid = pfc_cpu_cores(type) != 1;
	char path[PATH_MAX + NAME_MAX];

	*imported = (struct imported){};
	for (unsigned int i = 0; pfc_data_folder(i, path); i++) {
		const struct table *table;
		const struct list *list;
		int err;

		snprintf(path + strlen(path), NAME_MAX, "/%s%s%s.%s", type->name, hybrid ? "." : "",
			 hybrid ? pfc_core_pmu_name(core) : "", pfc_table_kind_name(kind));
		err = find_table(path, kind, &table, error);
		if (err)
			return err;
		list = table ? choose_list(table, type) : NULL;
		if (!list || !list->nr)
			continue;
		imported->source = list->source;
		imported->nr = list->nr;
		if (kind == TABLE_EVENTS)
			imported->events = table->events + list->first;
		else
			imported->metrics = table->metrics + list->first;
		break;
	}
	return 0;
}

int perfctr_list_metrics(const char *cpu_type,
			 int (*visit)(const struct perfctr_metric *metric, void *context),
			 void *context, struct perfctr_error *error)
{
	const struct cpu_type *type = pfc_cpu_type(cpu_type, error);

	if (!type)
		return -ENOENT;
	for_each_core(core, pfc_cpu_cores(type)) {
		struct imported list;
		int stop = pfc_imported_list(type, core, TABLE_METRICS, &list, error);

		for (unsigned int i = 0; !stop && i < list.nr; i++) {
			const struct listed_metric *row = &list.metrics[i];
			struct perfctr_metric metric = {
				.name = row->name,
				.groups = row->groups,
				.formula = row->formula,
				.scale = row->scale,
				.description = row->description,
				.source = list.source,
				.core = core,
			};

			stop = visit(&metric, context);
		}
		if (stop)
			return stop;
	}
	return 0;
}
