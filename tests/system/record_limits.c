// SPDX-License-Identifier: GPL-2.0
/* `perfctr record` at the limits: the marks on its last line, and its rings. */
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/fanotify.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "recording.h"

#define CLOCK "-e", "cpu-clock:u"

TEST(the_last_line_says_when_tasks_were_missed, "")
{
	need_root();
	set_setting("/sys/module/perfctr/parameters/max_tasks", "2");
	ck_assert_ptr_null(strstr(RECORD(CLOCK, HOTSPOTS, "split", "4").last_line, "partial"));
	assert_contains(RECORD(CLOCK, HOTSPOTS, "child", "4").last_line,
			"; partial: tasks or CPUs were missed;");
}

TEST(the_last_line_says_when_a_child_outlives_the_command, "")
{
	static const char script[] = "mkfifo gate; exec 5<>gate; $perfctr record -e cpu-clock:u $1 "
				     "sh -c 'read x <&5 &'; echo >&5; rm gate";

	assert_contains(recorded(SHELL(script)).last_line,
			"; partial: a child outlived the command;");
	ck_assert_ptr_null(strstr(recorded(SHELL(script, "-i")).last_line, "partial"));
}

TEST(the_last_line_says_when_records_of_mappings_were_lost, "")
{
	assert_contains(
		RECORD(CLOCK, "-m", "1", "sh", "-c",
		       "kill -STOP $PPID; for i in 1 2 3 4 5 6 7 8 9 10 11 12; do \"$0\"; done; kill -CONT $PPID",
		       HOTSPOTS)
			.last_line,
		"records of tasks and mappings lost;");
}

/* The processes die with the test. */
static const char *start_idle_processes(unsigned int nr)
{
	const char *pids = "";

	while (nr--) {
		pid_t pid = fork();

		ck_assert_int_ge(pid, 0);
		while (!pid)
			pause();
		pids = format("%s %d", pids, pid);
	}
	return pids;
}

static void limit_locked_pages(rlim_t pages)
{
	ck_assert_int_eq(setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){ pages * 4096, pages * 4096 }),
			 0);
}

/* In the second round another recording has taken three quarters of the limit. */
TEST_LOOP(the_default_rings_fit_a_dozen_processes, "", 2)
{
	unsigned int cpus = raw_info(0).cpus_available;
	const char *pids;

	limit_locked_pages(cpus * 172);
	become_member();
	prctl(PR_SET_DUMPABLE, 1);
	pids = start_idle_processes(12);
	if (_i)
		SHELL("$perfctr record -e cpu-clock:u -B -i -m 128 -o outer -p $PPID -- "
		      "$perfctr record -e cpu-clock:u -p \"$1\" true",
		      pids);
	else
		RECORD(CLOCK, "-p", pids, "true");
}

TEST(rings_that_cannot_fit_are_refused_with_the_remedy, "")
{
	struct command command;

	limit_locked_pages(4);
	become_member();
	prctl(PR_SET_DUMPABLE, 1);
	command = RUN_TOOL("record", "-o", RECORDING_PATH, CLOCK, "-p", start_idle_processes(3),
			   "true");
	assert_contains(assert_status(command, 125).err, "name fewer tasks");
	ck_assert_str_eq(RUN_OK("ls", temp_path("")).out, "");
}

#define SLOW_FILES 20
#define FAULTS_PER_FILE 100

/* From now on, each open of the file waits for an answer from `gate`. */
static int open_slow_file(int gate, int number)
{
	const char *path = temp_path(format("slow%d", number));
	int fd;

	write_file(path, "code");
	fd = open(path, O_RDONLY | O_CLOEXEC);
	ck_assert_int_eq(fanotify_mark(gate, FAN_MARK_ADD, FAN_OPEN_PERM, AT_FDCWD, path), 0);
	return fd;
}

static void fault_while_an_open_waits(int gate, volatile char *page)
{
	struct fanotify_event_metadata event;
	struct fanotify_response answer = { .response = FAN_ALLOW };

	ck_assert_int_eq(read(gate, &event, sizeof(event)), sizeof(event));
	for (int i = 0; i < FAULTS_PER_FILE; i++) {
		*page = 1;
		madvise((void *)page, 1, MADV_DONTNEED);
	}
	usleep(5000);
	answer.fd = event.fd;
	ck_assert_int_eq(write(gate, &answer, sizeof(answer)), sizeof(answer));
	close(event.fd);
}

/* The ring has room for the samples that come during three opens, but not during all of them. */
TEST(no_sample_is_lost_behind_mappings_whose_files_are_slow_to_open, "")
{
	char *page = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	struct recording recording;
	int gate, files[SLOW_FILES];
	struct command command;

	need_root();
	gate = fanotify_init(FAN_CLASS_CONTENT | FAN_CLOEXEC, O_RDONLY);
	if (gate < 0)
		skip("this kernel's fanotify can't hold up an open");
	for (int i = 0; i < SLOW_FILES; i++)
		files[i] = open_slow_file(gate, i);
	command = START_RECORD("-e", "page-faults:u", "-c", "1", "-N", "-m", "4", "-t",
			       format("%d", getpid()));
	await_recording(1);

	kill(command.pid, SIGSTOP);
	waitpid(command.pid, NULL, WUNTRACED);
	for (int i = 0; i < SLOW_FILES; i++)
		ck_assert_ptr_ne(mmap(NULL, 1, PROT_READ | PROT_EXEC, MAP_PRIVATE, files[i], 0),
				 MAP_FAILED);
	kill(command.pid, SIGCONT);
	for (int i = 0; i < SLOW_FILES; i++)
		fault_while_an_open_waits(gate, page);

	kill(command.pid, SIGINT);
	finish_command(&command);
	recording = recorded(command);
	ck_assert_uint_eq(recording.lost, 0);
	ck_assert_uint_ge(recording.samples, SLOW_FILES * FAULTS_PER_FILE);
	ck_assert_uint_eq(count_lines(PERF("script", "--show-mmap-events"), "MMAP2.*/slow[0-9]+$"),
			  SLOW_FILES);
}
