// SPDX-License-Identifier: GPL-2.0
/* Removing the module, and loading it again. */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "actors.h"
#include "probes.h"

/* Whatever the test leaves, the next finds the module as modprobe loads it. */
static void need_reload(void)
{
	need_root();
	need_pmu();
	if (RUN("modinfo", "-n", "perfctr").status)
		skip("modprobe could not load the module again");
	undo_with("test -e /sys/module/perfctr || { " LOAD_MODULE "; }");
}

static int unload(void)
{
	return syscall(SYS_delete_module, "perfctr", O_NONBLOCK) ? -errno : 0;
}

static void sample_with_a_ring(void *unused)
{
	struct perfctr_event event = USER_INSTRUCTIONS;
	struct perfctr_config config = raw_config(&event, 1);
	int fd;

	event.period = LOOP;
	config.sample_type = PERFCTR_SAMPLE_IP;
	fd = raw_create(config);
	ck_assert_ptr_ne(mmap(unused, 2 * getpagesize(), PROT_READ | PROT_WRITE, MAP_SHARED, fd,
			      PERFCTR_RING_OFFSET(0)),
			 MAP_FAILED);
	raw_map_state(fd);
	raw_start(fd);
}

TEST(a_descriptor_or_a_mapping_holds_the_module, "")
{
	int fd = raw_open();

	need_root();
	ck_assert_int_eq(unload(), -EWOULDBLOCK);
	close(fd);
	fd = RAW_SELF(TICKS);
	raw_map_state(fd);
	close(fd);
	ck_assert_int_eq(unload(), -EWOULDBLOCK);
}

static void kill_a_client(void)
{
	struct puppet *client = puppet_process();

	puppet_call(client, sample_with_a_ring, NULL);
	puppet_run(client, 10 * LOOP);
	puppet_kill(client);
}

TEST(a_killed_client_frees_the_pmu_and_the_module_at_once, "")
{
	need_pmu();
	kill_a_client();
	ck_assert_str_eq(read_file("/sys/module/perfctr/refcnt"), "0\n");
	ck_assert(!(raw_info(0).features & PERFCTR_HAS_LEASE));
	assert_module_counts();
}

TEST(the_module_goes_while_once_monitored_tasks_sleep, "")
{
	struct puppet *family = new_puppets(4);
	int fd;

	need_reload();
	start_puppet_process(&family[0]);
	fd = raw_create(
		on_process(family[0].tid, PERFCTR_SET_INHERIT,
			   RAW_CONFIG(USER_INSTRUCTIONS, SOFTWARE_EVENT(PERFCTR_PAGE_FAULTS))));
	raw_start(fd);
	puppet_call(&family[0], start_puppet_thread, &family[1]);
	puppet_call(&family[0], start_puppet_process, &family[2]);
	close(fd);
	kill_a_client();
	assert_module_counts();
	ck_assert_int_eq(unload(), 0);
	assert_perf_counts();

	/* They switch, fork and exit with the module's code gone, and meet its successor. */
	for (int i = 0; i < 3; i++)
		puppet_run(&family[i], LOOP);
	puppet_call(&family[2], start_puppet_process, &family[3]);
	puppet_exit(&family[1]);
	RUN_OK("sh", "-c", LOAD_MODULE);
	fd = raw_create(on_thread(family[2].tid, 0, RAW_CONFIG(USER_INSTRUCTIONS)));
	raw_start(fd);
	puppet_run(&family[2], LOOP);
	assert_count(raw_value(fd, 0), LOOP);
}

TEST(perf_and_the_watchdog_work_after_a_contested_lease_and_an_unload, "")
{
	int fd;

	need_reload();
	need_program("perf");
	need_direct("lease");
	set_watchdog(true);
	fd = RAW_SELF(USER_INSTRUCTIONS);
	raw_count_loop(fd, LOOP);
	write_file(WATCHDOG, "1");
	RUN("perf", "stat", "-e", "instructions:u", workload_path("loop"));
	raw_count_loop(fd, LOOP);
	assert_count(raw_value(fd, 0), 2 * LOOP);
	close(fd);

	ck_assert_int_eq(unload(), 0);
	ck_assert_str_eq(read_file(WATCHDOG), "1\n");
	assert_perf_counts();
	/* A module that may not pause the watchdog finds that it really has a counter. */
	RUN_OK("modprobe", "perfctr", "lease=idle");
	undo_with("rmmod perfctr");
	assert_refused(direct(RAW_CONFIG(USER_INSTRUCTIONS)), EBUSY, PERFCTR_PMU_BUSY);
}

static void cycle(int file, struct puppet *sleeper, int cycles)
{
	for (int i = 0; i < cycles; i++) {
		ck_assert_int_eq(syscall(SYS_finit_module, file, "", 0), 0);
		assert_module_counts();
		close(raw_create(on_thread(sleeper->tid, 0, RAW_CONFIG(USER_INSTRUCTIONS))));
		ck_assert_int_eq(unload(), 0);
	}
	RUN_OK("udevadm", "settle");
}

TEST(a_thousand_cycles_of_load_count_and_unload_leak_nothing, "slow")
{
	const long noise_kib = 512;
	struct puppet *sleeper = puppet_process();
	long memory;
	char *path;
	int file;

	need_reload();
	path = strtok(RUN_OK("modinfo", "-n", "perfctr").out, "\n");
	if (strcmp(strrchr(path, '.'), ".ko"))
		skip("the module is compressed");
	file = open(path, O_RDONLY | O_CLOEXEC);
	ck_assert_int_eq(unload(), 0);
	undo_with("! test -e /sys/module/perfctr || rmmod perfctr");
	cycle(file, sleeper, 50);
	memory = kernel_kib();
	cycle(file, sleeper, 1000);
	assert_perf_counts();
	assert_kernel_kib_falls_to(memory + noise_kib);
}

/* A reader may move to the first E-core that comes online, with a P-core's index in hand. */
TEST(loaded_with_the_e_cores_offline_the_page_keeps_to_their_counters, "cpu")
{
	const volatile struct perfctr_state *state;
	unsigned int nr;
	int fd;

	need_direct("RDPMC");
	need_rig("its second CPU is the only E-core");
	need_reload();
	if (raw_info(0).core_types == 1U << PERFCTR_CORE_MAIN || online_cpus() != 2)
		skip("needs one P-core and one E-core");
	nr = general_counters() + 1;
	set_cpu_online(1, false);
	ck_assert_int_eq(unload(), 0);
	RUN_OK("sh", "-c", LOAD_MODULE);
	fd = raw_create(copies_of(USER_BRANCHES, nr));
	state = raw_map_state(fd);
	raw_start(fd);
	raw_read(fd);
	ck_assert_uint_eq(state->mode, PERFCTR_MODE_IOCTL);
}
