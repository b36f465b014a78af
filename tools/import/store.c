// SPDX-License-Identifier: LGPL-2.1-or-later
/* The new tables, which stay in memory until every list has been read. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cores.h"
#include "store.h"

struct new_table {
	struct new_table *next;
	char *name, *draft; /* the file's, and that under which it is written */
	FILE *stream;
	char *text;
	size_t size;
};

FILE *store_table(struct store *store, const char *cpu_type, unsigned int core, const char *kind)
{
	char *name = is_hybrid(cpu_type) ?
			     format_text("%s.%s.%s", cpu_type, core_pmu_name(true, core), kind) :
			     format_text("%s.%s", cpu_type, kind);
	struct new_table *table;

	for (table = store->tables; table; table = table->next) {
		if (!strcmp(table->name, name)) {
			free(name);
			return table->stream;
		}
	}
	table = must(calloc(1, sizeof(*table)));
	table->name = name;
	table->draft = format_text(".%s.new", name);
	table->stream = must(open_memstream(&table->text, &table->size));
	table->next = store->tables;
	store->tables = table;
	fprintf(table->stream, "perfctr\t%s\t%d\n", kind, PERFCTR_TABLE_VERSION);
	return table->stream;
}

/* Makes the folder and its parents if need be. The lock makes two imports take turns. */
static int open_folder(const char *folder)
{
	char *path = format_text("%s/", folder);
	int fd;

	for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
		*slash = '\0';
		if (mkdir(path, 0777) && errno != EEXIST && access(path, F_OK))
			die_errno("cannot make the folder %s", path);
		*slash = '/';
	}
	free(path);
	fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (fd < 0)
		die_errno("cannot open the folder %s", folder);
	flock(fd, LOCK_EX);
	return fd;
}

/* Returns false, with errno set, on failure. */
static bool write_draft(int folder, const struct new_table *table)
{
	struct stat old;
	FILE *file;
	bool written;
	int fd;

	/* This is the one thing that would let the draft be written but not renamed. */
	if (!fstatat(folder, table->name, &old, AT_SYMLINK_NOFOLLOW) && S_ISDIR(old.st_mode)) {
		errno = EISDIR;
		return false;
	}
	unlinkat(folder, table->draft, 0);
	fd = openat(folder, table->draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
	if (fd < 0)
		return false;
	file = must(fdopen(fd, "w"));
	written = fwrite(table->text, table->size, 1, file) == 1 && !fflush(file) && !fsync(fd);
	return !fclose(file) && written;
}

static _Noreturn void give_up(const struct store *store, int fd, const char *folder,
			      const struct new_table *failed)
{
	warn("cannot write %s/%s", folder, failed->name);
	for (const struct new_table *table = store->tables; table; table = table->next)
		unlinkat(fd, table->draft, 0);
	exit(EXIT_PERFCTR);
}

void store_save(struct store *store, const char *folder)
{
	struct new_table *table;
	sigset_t all, before;
	int fd;

	for (table = store->tables; table; table = table->next)
		if (fputs("end\n", table->stream) < 0 || ferror(table->stream) ||
		    fclose(table->stream))
			die("out of memory");
	/* Every user reads the system's tables, whatever root's umask is. */
	if (!strcmp(folder, PERFCTR_SYSTEM_DATA))
		umask(022);
	fd = open_folder(folder);

	/* Ctrl-C waits, so that it leaves neither drafts nor half an import. */
	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, &before);
	for (table = store->tables; table; table = table->next)
		if (!write_draft(fd, table))
			give_up(store, fd, folder, table);
	while ((table = store->tables)) {
		if (renameat(fd, table->draft, fd, table->name))
			give_up(store, fd, folder, table);
		store->tables = table->next;
		free(table->name);
		free(table->draft);
		free(table->text);
		free(table);
	}
	close(fd);
	sigprocmask(SIG_SETMASK, &before, NULL);
}
