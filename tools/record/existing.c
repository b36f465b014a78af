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
#include <sys/stat.h>

#include "existing.h"

static FILE *open_task_file(pid_t pid, pid_t tid, const char *name)
{
	char path[64];

	snprintf(path, sizeof(path), "/proc/%d/task/%d/%s", pid, tid, name);
	return fopen(path, "re");
}

static void describe_name(const struct task_sink *sink, pid_t pid, pid_t tid)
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
	send_named_record(&sink->to, &fields, offsetof(struct mapping_record, start), name, 0);
}

static void describe_namespaces(const struct task_sink *sink, pid_t pid, pid_t tid)
{
	static const char *const names[NR_NAMESPACES] = {
		[NET_NS_INDEX] = "net",	      [UTS_NS_INDEX] = "uts",	[IPC_NS_INDEX] = "ipc",
		[PID_NS_INDEX] = "pid",	      [USER_NS_INDEX] = "user", [MNT_NS_INDEX] = "mnt",
		[CGROUP_NS_INDEX] = "cgroup",
	};
	struct {
		struct perf_event_header header;
		uint32_t pid, tid;
		uint64_t nr;
		struct perf_ns_link_info links[NR_NAMESPACES];
		struct record_trailer trailer;
	} record = { .header = { PERF_RECORD_NAMESPACES, 0, sizeof(record) },
		     .pid = pid,
		     .tid = tid,
		     .nr = NR_NAMESPACES };

	for (unsigned int i = 0; i < NR_NAMESPACES; i++) {
		struct stat link;
		char path[64];

		snprintf(path, sizeof(path), "/proc/%d/task/%d/ns/%s", pid, tid, names[i]);
		if (!stat(path, &link))
			record.links[i] = (struct perf_ns_link_info){ link.st_dev, link.st_ino };
	}
	sink_take(&sink->to, &record);
}

static void describe_mapping(const struct task_sink *sink, pid_t pid, pid_t tid, char *line)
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
	send_named_record(&sink->to, &fields, sizeof(fields),
			  line[name_at] ? line + name_at : "//anon", 0);
}

/* Returns false if this thread shows no mappings. A first thread that has exited shows none. */
static bool describe_mappings(const struct task_sink *sink, pid_t pid, pid_t tid)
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

static void describe_threads(const struct task_sink *sink, pid_t pid)
{
	bool mapped = !sink->code_maps;
	char path[64];
	DIR *threads;
	pid_t tid;

	snprintf(path, sizeof(path), "/proc/%d/task", pid);
	threads = opendir(path);
	if (!threads)
		return;
	while ((tid = next_task_id(threads))) {
		describe_name(sink, pid, tid);
		if (sink->namespaces)
			describe_namespaces(sink, pid, tid);
		mapped = mapped || describe_mappings(sink, pid, tid);
	}
	closedir(threads);
}

void describe_process(const struct task_sink *sink, pid_t pid)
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

void describe_all_processes(const struct task_sink *sink)
{
	DIR *processes = opendir("/proc");
	pid_t pid;

	if (!processes)
		return;
	while ((pid = next_task_id(processes)))
		describe_threads(sink, pid);
	closedir(processes);
}
