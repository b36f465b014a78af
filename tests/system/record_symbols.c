// SPDX-License-Identifier: GPL-2.0
/* A recording names the functions that really ran, or none, whatever becomes of their files. */
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "recording.h"

/* Each run of a twin gives 100 samples. */
#define RECORD_COMMAND "$perfctr record -e instructions:u -c 100000 "

/* Shell code that waits until the recorder has cached this many builds of `app`. */
#define AWAIT_CACHED(n)                                                     \
	"until [ $(find ~/.debug -path \"*/app/*/elf\" 2>&- | wc -l) = " #n \
	" ]; do sleep 0.05; done"

/* perf may complain of a file that it can't find. */
static const char *symbols(void)
{
	need_program("perf");
	return RUN_OK("perf", "script", "-F", "comm,ip,sym,dso", "-i", RECORDING_PATH).out;
}

static void assert_samples(size_t old, size_t new)
{
	const char *script = symbols();

	assert_between(count_lines(script, " old_build "), old * 98 / 100, old * 102 / 100);
	assert_between(count_lines(script, " the_new_build "), new * 98 / 100, new * 102 / 100);
}

TEST_LOOP(a_program_keeps_its_symbols_after_a_rebuild, "", 4)
{
	static const char *const rebuilds[] = {
		"rm app; cp $w/twin_new app",
		"cat $w/twin_new >app",
	};

	need_pmu();
	become_member();
	SHELL(_i < 2 ? "cp $w/twin_old app" : "objcopy -R .note.gnu.build-id $w/twin_old app");
	SHELL(RECORD_COMMAND "./app");
	SHELL(rebuilds[_i % 2]);
	assert_samples(100, 0);
	assert_share(REPORT("dso"), " app *$", 99, 100);
}

TEST(with_no_cache_a_rebuilt_program_has_no_symbols, "")
{
	need_pmu();
	SHELL("cp $w/twin_old app; " RECORD_COMMAND "-N ./app; ! test -e .debug");
	assert_samples(100, 0);
	SHELL("cp $w/twin_new app");
	assert_samples(0, 0);
}

TEST(a_program_that_needs_the_cache_and_cannot_have_it_is_marked, "")
{
	need_pmu();
	assert_contains(
		recorded(
			SHELL("touch .debug; objcopy -R .note.gnu.build-id $w/twin_old app\n" RECORD_COMMAND
			      "./app"))
			.last_line,
		"; 1 file without symbols;");
	SHELL("cp $w/twin_new app");
	assert_samples(0, 0);
}

TEST(a_function_that_was_only_renamed_has_its_new_name, "")
{
	need_pmu();
	SHELL("cp $w/twin_old app; " RECORD_COMMAND "./app\n"
	      "objcopy --redefine-sym old_build=the_new_build app; " RECORD_COMMAND "./app");
	assert_samples(0, 100);
}

/* The sleeps let the clock tick, so that each file's timestamp is older than its run. */
TEST(two_builds_at_one_path_each_keep_their_symbols, "")
{
	need_pmu();
	become_member();
	SHELL(RECORD_COMMAND "sh -c \"$1; $2; $3; $4; rm app\"",
	      "cp $w/twin_old app; sleep 0.02; ./app", AWAIT_CACHED(1),
	      "cp $w/twin_new app; sleep 0.02; ./app; ./app", AWAIT_CACHED(2));
	assert_samples(100, 200);
}

/* The recorder is stopped, so that it finds only the second build. */
TEST_LOOP(a_build_that_is_gone_before_the_recorder_sees_it_has_no_symbols, "", 3)
{
	static const char *const rebuilds[] = {
		"rm app; cp $w/twin_new app",
		"cp $w/twin_new app",
		"cp -p $w/twin_new app",
	};
	struct recording recording;

	need_pmu();
	recording = recorded(SHELL("cp $w/twin_old app; " RECORD_COMMAND
				   "sh -c \"kill -STOP \\$PPID; ./app; $1; kill -CONT \\$PPID\"",
				   rebuilds[_i]));
	assert_contains(recording.last_line, "; 1 file without symbols;");
	assert_samples(0, 0);
	assert_between(count_lines(symbols(), "/app \\(deleted\\)"), 98, 102);
}

TEST(a_running_program_that_was_deleted_keeps_its_symbols, "")
{
	struct command workload, record;

	need_pmu();
	become_member();
	SHELL("cp $w/hotspots app");
	workload = start_command(ARGV(temp_path("app"), "await", format("%d", SIGUSR1), "split",
				      "8000000"),
				 NULL);
	await_ready(&workload);
	SHELL("rm app; cp $w/arrays app");
	record = start_command(ARGV(tool_path(), "record", "-o", RECORDING_PATH, "-e",
				    "instructions:u", "-c", "100000", "-p",
				    format("%d", workload.pid)),
			       NULL);
	await_recording(1);
	kill(workload.pid, SIGUSR1);
	finish_command(&workload);
	finish_command(&record);
	assert_status(record, 0);
	assert_between(count_lines(symbols(), " heavy "), 58, 62);
}

TEST(the_root_of_a_user_namespace_keeps_its_symbols, "")
{
	need_pmu();
	become_member();
	if (RUN("unshare", "-Ur", "true").status)
		skip("needs user namespaces");
	SHELL(RECORD_COMMAND "unshare -Ur $w/twin_old");
	assert_samples(100, 0);
}

TEST(a_container_with_another_file_at_the_same_path_keeps_its_symbols, "")
{
	need_pmu();
	become_member();
	if (RUN("unshare", "-Urm", "true").status)
		skip("needs user namespaces");
	SHELL("mkdir bin; cp $w/twin_new bin/app; " RECORD_COMMAND
	      "unshare -Urm sh -c 'mount -t tmpfs none bin; cp $w/twin_old bin/app; sleep 0.02; bin/app\n" AWAIT_CACHED(
		      1) "'");
	assert_samples(100, 0);
}

TEST(a_program_in_a_chroot_keeps_its_symbols, "")
{
	need_pmu();
	need_root();
	need_program("busybox");
	/* The jail's shell waits for a line, which comes once the program is cached. */
	SHELL("mkdir jail; cp $w/twin_old jail/app; cp $(command -v busybox) jail/sh\n"
	      "{ " AWAIT_CACHED(1) "; echo; } | " RECORD_COMMAND
				   "chroot jail /sh -c '/app; read x'");
	assert_samples(100, 0);
}

TEST(perf_finds_the_ids_and_files_of_programs_the_vdso_and_the_kernel, "")
{
	const char *ids;

	need_root();
	SHELL("printf '[buildid]\\r\\n\\tdir = \"%s\" # elsewhere\\r\\n' ~/cache >.perfconfig\n"
	      "$perfctr record -e cpu-clock $w/twin_old; ! test -e .debug");
	ids = PERF("buildid-list");
	assert_contains(ids, format("%.40s [kernel.kallsyms]\n",
				    RUN_OK("perf", "buildid-list", "-k").out));
	assert_contains(ids, " [perfctr]\n");
	assert_contains(ids, " [vdso]\n");
	SHELL("set -e; entry() { sed -En \"s|^(..)(.*) .*$1.*|cache/.build-id/\\1/\\2|p\" <<<$ids; }\n"
	      "ids=$1; cmp $(entry twin_old)/elf $w/twin_old\n"
	      "grep -q ' _text$' $(entry kallsyms)/kallsyms\n"
	      "readelf --dyn-syms -W $(entry vdso)/vdso | grep -q clock_gettime",
	      ids);
}

TEST(of_the_programs_that_already_run_only_those_with_samples_are_cached, "")
{
	need_root();
	SHELL("cp $w/hotspots busy\n"
	      "cp $(command -v busybox) sleep; ./sleep 1000 & ./busy split 1000000000000000 &\n"
	      "trap 'kill $(jobs -p)' EXIT\n"
	      "for job in $(jobs -p); do until grep -q ~ /proc/$job/maps; do sleep 0.05; done; done\n"
	      "until grep -q nanosleep /proc/$(jobs -p %1)/wchan; do sleep 0.05; done\n"
	      "$perfctr record -e cpu-clock:u -a -- sh -c 'until [ -e .debug/$PWD/busy/*/elf ]; do sleep 0.1; done'\n"
	      "! test -e .debug/$PWD/sleep");
}

TEST(a_program_that_starts_on_another_cpu_than_the_sampled_one_has_its_names, "")
{
	need_pmu();
	need_root();
	need_cpus(2);
	pin_to_cpu(0);
	RECORD("-e", "instructions:u", "-c", "100000", "-C", "1", HOTSPOTS, "cpu", "1", "split",
	       "4000000");
	assert_between(count_lines(SCRIPT("comm,ip,sym"), "hotspots .* heavy$"), 29, 31);
}
