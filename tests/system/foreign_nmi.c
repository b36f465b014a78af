// SPDX-License-Identifier: GPL-2.0
/*
 * NMIs that no counter raised, such as a hardware error's, must reach the kernel's handler for
 * unknown NMIs. QEMU's monitor sends them to CPU 0, and that handler logs a line for each.
 *
 * The kernel logs ten such lines in five seconds at most, so these tests cause seven in all.
 */
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "probes.h"
#include "sampler.h"

#define NMI_PORT "/dev/vport0p3"
#define LONG_PERIOD 5000000UL

static int port, kernel_log_fd;

/* The marks tell tests/vm/run that the kernel's complaints between them are no failure. */
static void begin_nmi_requests(void)
{
	need_root();
	need_direct("say in which NMIs perf's handler claims");
	if (raw_info(0).features & PERFCTR_HAS_GUARD)
		skip("under the guard perf's handler is live, and with PEBS but no BTS it claims every NMI");
	need_rig("QEMU's monitor sends the NMIs");
	pin_to_cpu(0);
	port = open(NMI_PORT, O_RDWR | O_NONBLOCK);
	kernel_log_fd = open("/dev/kmsg", O_RDONLY | O_NONBLOCK);
	ck_assert(port >= 0 && kernel_log_fd >= 0);
	lseek(kernel_log_fd, 0, SEEK_END);
	undo_with("echo '<0>rig: NMI requests end' >/dev/kmsg");
	write_file("/dev/kmsg", "<0>rig: NMI requests begin\n");
}

/* The monitor echoes the command, and shows its next prompt when it has sent the NMI. */
static void send_nmi(void (*meanwhile)(void))
{
	char answer[1024] = "";
	const char *echo;
	size_t length = 0;

	ck_assert_int_eq(write(port, "\n", 1), 1);
	do {
		ssize_t got;

		meanwhile();
		got = read(port, answer + length, sizeof(answer) - 1 - length);
		length += got > 0 ? got : 0;
		echo = strstr(answer, "nmi");
	} while (!echo || !strstr(echo, "(qemu)"));
}

/* Since the last call. */
static int unknown_nmis(void)
{
	char line[2048];
	ssize_t length;
	int nr = 0;

	while ((length = read(kernel_log_fd, line, sizeof(line) - 1)) > 0) {
		line[length] = 0;
		nr += !!strstr(line, "NMI received for unknown reason");
	}
	return nr;
}

static void spin_a_period(void)
{
	spin_here(LONG_PERIOD);
}

static void nap(void)
{
	usleep(10000);
}

/* An NMI that comes with an overflow can't be told from it, so a few may be claimed. */
TEST(a_foreign_nmi_reaches_the_kernel_while_a_thread_is_sampled, "cpu")
{
	struct sampler sampler;
	int sent, unknown = 0;

	begin_nmi_requests();
	sampler = sampler_open(SAMPLING(every(LONG_PERIOD, USER_INSTRUCTIONS)), RING_PAGES);
	raw_start(sampler.fd);
	for (sent = 0; sent < 8 && unknown < 3; sent++) {
		spin_here(2 * LONG_PERIOD);
		send_nmi(spin_a_period);
		unknown += unknown_nmis();
	}
	sampler_finish(&sampler);
	ck_assert_int_eq(unknown + unknown_nmis(), 3);
	ck_assert_uint_ge(sampler.nr_samples, 2 * sent);
	assert_accounted(&sampler, 0, LONG_PERIOD);
}

/* The naps take too few instructions to end a period, so no overflow can hide an NMI. */
TEST_LOOP(every_foreign_nmi_soon_after_a_sample_reaches_the_kernel, "cpu", 2)
{
	struct sampler sampler;

	begin_nmi_requests();
	sampler = sampler_open(on_cpus(1, SAMPLING(every(LONG_PERIOD, USER_INSTRUCTIONS))),
			       RING_PAGES);
	raw_start(sampler.fd);
	spin_here(3 * LONG_PERIOD);
	if (_i)
		raw_stop(sampler.fd);
	nap();
	for (int i = 0; i < 2; i++) {
		send_nmi(nap);
		ck_assert_int_eq(unknown_nmis(), 1);
	}
	sampler_finish(&sampler);
	ck_assert_uint_eq(sampler.nr_samples, 3);
}
