// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * Records for the tasks and mappings that existed before a recording began, made from /proc.
 * A task may exit at any moment, or hide its mappings from this user: it is then left out.
 */
#include <dirent.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "existing.h"

struct module {
	uint64_t start, size;
	char name[72];
};

/* The trailer is all zeros: perf applies a record with time 0 at once, to the first event. */
static void send_record(const struct record_sink *sink, const struct mapping_record *fields,
			size_t fields_size, const char *name)
{
	static const struct record_trailer zeros;
	struct named_record record;

	record.fields = *fields;
	finish_named_record(&record, fields_size, name, &zeros);
	sink->take(sink->context, &record.fields.header);
}

static FILE *open_task_file(pid_t pid, pid_t tid, const char *name)
{
	char path[64];

	snprintf(path, sizeof(path), "/proc/%d/task/%d/%s", pid, tid, name);
	return fopen(path, "re");
}

static void describe_name(const struct record_sink *sink, pid_t pid, pid_t tid)
{
	const struct mapping_record fields = { .header.type = PERF_RECORD_COMM,
					       .pid = pid,
					       .tid = tid };
	FILE *in = open_task_file(pid, tid, "comm");
	char name[17];
	size_t length;

	if (!in)
		return;
	/* A name may hold newlines, so only the last byte is cut: the final newline, or a 16th letter. */
	length = fread(name, 1, sizeof(name) - 1, in);
	fclose(in);
	if (!length)
		return;
	name[length - 1] = '\0';
	send_record(sink, &fields, offsetof(struct mapping_record, start), name);
}

static void describe_mapping(const struct record_sink *sink, pid_t pid, pid_t tid, char *line)
{
	struct mapping_record fields = {
		.header = { PERF_RECORD_MMAP2, PERF_RECORD_MISC_USER, 0 },
		.pid = pid,
		.tid = tid,
	};
	int name_at = 0;
	char mode[4];
	uint64_t end;

	line[strcspn(line, "\n")] = '\0';
	if (sscanf(line, "%" SCNx64 "-%" SCNx64 " %4c %" SCNx64 " %x:%x %" SCNu64 " %n",
		   &fields.start, &end, mode, &fields.offset, &fields.major, &fields.minor,
		   &fields.inode, &name_at) != 7)
		return;
	if (mode[2] != 'x') {
		if (!sink->data_maps)
			return;
		fields.header.misc |= PERF_RECORD_MISC_MMAP_DATA;
	}
	fields.length = end - fields.start;
	fields.prot = (mode[0] == 'r' ? PROT_READ : 0) | (mode[1] == 'w' ? PROT_WRITE : 0) |
		      (mode[2] == 'x' ? PROT_EXEC : 0);
	fields.flags = mode[3] == 's' ? MAP_SHARED : MAP_PRIVATE;
	send_record(sink, &fields, sizeof(fields), line[name_at] ? line + name_at : "//anon");
}

/* Returns false if this thread shows no mappings. A first thread that has exited shows none. */
static bool describe_mappings(const struct record_sink *sink, pid_t pid, pid_t tid)
{
	FILE *in = open_task_file(pid, tid, "maps");
	char *line = NULL;
	bool any = false;
	size_t room = 0;

	if (!in)
		return false;
	while (getline(&line, &room, in) > 0) {
		describe_mapping(sink, pid, tid, line);
		any = true;
	}
	free(line);
	fclose(in);
	return any;
}

/* The next process or thread id in a folder of /proc, or 0 at the end. */
static pid_t next_task_id(DIR *directory)
{
	const struct dirent *entry;

	while ((entry = readdir(directory)))
		if (atoi(entry->d_name) > 0)
			return atoi(entry->d_name);
	return 0;
}

static void describe_threads(const struct record_sink *sink, pid_t pid)
{
	bool mapped = false;
	char path[64];
	DIR *threads;
	pid_t tid;

	snprintf(path, sizeof(path), "/proc/%d/task", pid);
	threads = opendir(path);
	if (!threads)
		return;
	while ((tid = next_task_id(threads))) {
		describe_name(sink, pid, tid);
		mapped = mapped || describe_mappings(sink, pid, tid);
	}
	closedir(threads);
}

void describe_process(const struct record_sink *sink, pid_t pid)
{
	FILE *in = open_task_file(pid, pid, "status");
	char line[256];

	if (!in)
		return;
	while (fgets(line, sizeof(line), in))
		if (sscanf(line, "Tgid: %d", &pid) == 1)
			break;
	fclose(in);
	describe_threads(sink, pid);
}

void describe_all_processes(const struct record_sink *sink)
{
	DIR *processes = opendir("/proc");
	pid_t pid;

	if (!processes)
		return;
	while ((pid = next_task_id(processes)))
		describe_threads(sink, pid);
	closedir(processes);
}

static void describe_kernel_range(const struct record_sink *sink, uint64_t start, uint64_t end,
				  uint64_t offset, const char *name)
{
	const struct mapping_record fields = {
		.header = { PERF_RECORD_MMAP, PERF_RECORD_MISC_KERNEL, 0 },
		.pid = -1,
		.start = start,
		.length = end - start,
		.offset = offset,
	};

	send_record(sink, &fields, offsetof(struct mapping_record, major), name);
}

static int compare_module_starts(const void *left, const void *right)
{
	const struct module *a = left, *b = right;

	return (a->start > b->start) - (a->start < b->start);
}

static size_t read_modules(struct module **modules)
{
	FILE *in = fopen("/proc/modules", "re");
	char *line = NULL, name[64];
	size_t room = 0, nr = 0;
	struct module module;

	if (!in)
		return 0;
	while (getline(&line, &room, in) > 0) {
		struct module *more;

		if (sscanf(line, "%63s %" SCNu64 " %*s %*s %*s %" SCNx64, name, &module.size,
			   &module.start) != 3 ||
		    !module.start)
			continue;
		more = reallocarray(*modules, nr + 1, sizeof(module));
		if (!more)
			break;
		snprintf(module.name, sizeof(module.name), "[%s]", name);
		more[nr++] = module;
		*modules = more;
	}
	free(line);
	fclose(in);
	return nr;
}

static void describe_modules(const struct record_sink *sink)
{
	struct module *modules = NULL;
	size_t nr = read_modules(&modules);

	if (!nr)
		return;
	qsort(modules, nr, sizeof(*modules), compare_module_starts);
	for (size_t i = 0; i < nr; i++) {
		uint64_t end = modules[i].start + modules[i].size;

		/* The size includes data, which since Linux 6.4 lies apart from the code. */
		if (i + 1 < nr && end > modules[i + 1].start)
			end = modules[i + 1].start;
		describe_kernel_range(sink, modules[i].start, end, 0, modules[i].name);
	}
	free(modules);
}

bool describe_kernel(const struct record_sink *sink)
{
	FILE *in = fopen("/proc/kallsyms", "re");
	uint64_t start = 0, end = 0;
	char line[1024], *rest;

	if (!in)
		return false;
	while (!end && fgets(line, sizeof(line), in)) {
		uint64_t address = strtoull(line, &rest, 16);

		if (!strcasecmp(rest, " T _text\n")) {
			start = address;
			if (!start)
				break;
		} else if (!strcasecmp(rest, " T _etext\n")) {
			end = address;
		}
	}
	fclose(in);
	if (!start || !end)
		return false;

	/* The offset holds the address of _text in this boot, from which perf undoes KASLR. */
	describe_kernel_range(sink, start, end, start, "[kernel.kallsyms]_text");
	describe_modules(sink);
	return true;
}
