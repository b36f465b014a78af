// SPDX-License-Identifier: LGPL-2.1-or-later
/* perfctr info: this machine's counters, and whatever is in the way of using them. */
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "cores.h"

#define LABEL "%-18s"
#define KERNEL_PMUS "/sys/bus/event_source/devices/cpu*"

#define print_field(label, format, ...) printf(LABEL format "\n", label ":", ##__VA_ARGS__)

static size_t count_paths(const char *pattern)
{
	glob_t paths = {};
	size_t count = glob(pattern, GLOB_NOSORT, NULL, &paths) ? 0 : paths.gl_pathc;

	globfree(&paths);
	return count;
}

/* The digit in the first file that matches, or -1 if there is none that we may read. */
static int read_setting(const char *pattern)
{
	glob_t paths = {};
	FILE *file = glob(pattern, 0, NULL, &paths) ? NULL : fopen(paths.gl_pathv[0], "re");
	int digit = file ? fgetc(file) : EOF;

	if (file)
		fclose(file);
	globfree(&paths);
	return digit == EOF ? -1 : digit - '0';
}

static const char *explain_reason(enum perfctr_reason reason, struct perfctr_error *error)
{
	perfctr_explain(&(struct perfctr_refusal){ .reason = reason, .event = -1 }, error);
	return error->message;
}

static void print_cpu(void)
{
	static const char *const keys[] = { "model name", "cpu family", "model", "stepping" };
	char values[ARRAY_SIZE(keys)][64] = {}, *line = NULL;
	FILE *file = fopen("/proc/cpuinfo", "re");
	size_t size;

	if (!file)
		return;
	while (getline(&line, &size, file) > 1)
		for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
			if (!strncmp(line, keys[i], strlen(keys[i])))
				sscanf(line + strlen(keys[i]), " : %63[^\n]", values[i]);
	print_field("CPU", "%s (family %s, model %s, stepping %s)", values[0], values[1], values[2],
		    values[3]);
	free(line);
	fclose(file);
}

static void print_cpu_type(const char *type)
{
	if (strstr(type, "unlisted"))
		print_field("CPU type", "%s (no table matches this model, so %s)", type,
			    "it has the architectural events and raw ones");
	else
		print_field("CPU type", "%s", type);
}

static void print_tables(const char *type, unsigned int core)
{
	printf(LABEL, "Event tables:");
	if (is_hybrid(type))
		printf("%s: ", core_pmu_name(true, core));
	print_table_chain(type, core);
	putchar('\n');
}

static void print_counters(const char *label, uint32_t mask, unsigned int width)
{
	char text[COUNTERS_TEXT_SIZE];

	printf(LABEL, label);
	if (mask)
		printf("%d of %u bits (%s)\n", __builtin_popcount(mask), width,
		       format_counters(mask, text));
	else
		puts("none");
}

static void print_core(const struct perfctr_info *info, unsigned int core)
{
	static const char *const titles[PERFCTR_MAX_CORE_TYPES] = {
		[PERFCTR_CORE_MAIN] = "P-cores",
		[PERFCTR_CORE_EFFICIENT] = "E-cores",
		[PERFCTR_CORE_LOW_POWER] = "low-power E-cores",
	};
	const struct perfctr_core_info *pmu = &info->core[core];

	putchar('\n');
	if (info->features & PERFCTR_HAS_HYBRID)
		print_field("Core type", "%s, %u online", titles[core] ?: "other", pmu->nr_cpus);
	if (perfctr_event_table(info->cpu_type, core, 0))
		print_tables(info->cpu_type, core);
	else
		print_field("Event tables", "%s", pmu->table);
	if (pmu->version)
		print_field("PMU version", "%u", pmu->version);
	print_counters("General counters:", pmu->general, pmu->general_width);
	print_counters("Fixed counters:", pmu->fixed, pmu->fixed_width);
	if (pmu->pebs_format)
		print_field("PEBS", "format %u%s", pmu->pebs_format,
			    info->features & PERFCTR_HAS_GUARD ? ", in shared mode" : "");
	else
		print_field("PEBS", "none");
	if (info->features & PERFCTR_HAS_IBS)
		print_field("IBS", "available, for precise and memory samples");
}

static bool watchdog_is_on(void)
{
	return read_setting("/proc/sys/kernel/nmi_watchdog") > 0;
}

/* `was_on` is from before our own probes, which may have made the module pause the watchdog. */
static void print_watchdog(bool was_on)
{
	if (watchdog_is_on())
		print_field("NMI watchdog", "on");
	else if (was_on)
		print_field("NMI watchdog", "on; the module pauses it during a lease");
	else
		print_field("NMI watchdog", "off, or paused for a lease");
}

static void print_mode(const struct perfctr_info *info)
{
	if (info->lease.reason)
		print_field("Mode", "none: only software events can be counted");
	else if (info->features & PERFCTR_HAS_SHARED)
		print_field("Mode", "shared: without the lease, sets count through perf");
	else
		print_field("Mode", "direct");
}

static void print_lease(const struct perfctr_info *info)
{
	bool shared = info->features & PERFCTR_HAS_SHARED;
	struct perfctr_error error;

	if (info->lease.reason) {
		perfctr_explain(&info->lease, &error);
		print_field("Lease", "not available: %s", error.message);
	} else if (shared && info->lease.detail == PERFCTR_MODE_TAKEN) {
		print_field("Lease", "not available until the open shared sets are closed");
	} else if (shared && info->lease.detail == PERFCTR_LEASE_FORBIDDEN) {
		print_field("Lease", "not available: the module's parameter lease is 'never'");
	} else if (shared) {
		print_field("Lease", "not available: %s",
			    explain_reason(info->lease.detail, &error));
	} else if (info->features & PERFCTR_HAS_LEASE) {
		print_field("Lease", "available; other sets hold it now, and share the counters");
	} else {
		print_field("Lease", "available");
	}
	if (info->features & PERFCTR_HAS_GUARD)
		print_field("Guard", "%s: %s",
			    "perf ignores the reservation on this CPU, so a guard takes a counter",
			    "during a lease perf's events open but don't count");
}

/* Tries a read, since only root can see the kernel's setting, and other obstacles exist too. */
static bool can_rdpmc(struct perfctr *set)
{
	size_t size = sysconf(_SC_PAGESIZE);
	struct perfctr_snapshot snapshot;
	struct perfctr_state *state;
	bool usable;

	state = mmap(NULL, size, PROT_READ, MAP_SHARED, perfctr_fd(set), 0);
	if (state == MAP_FAILED)
		return false;
	usable = !perfctr_start(set) && !perfctr_read(set, &snapshot) &&
		 state->mode != PERFCTR_MODE_IOCTL;
	munmap(state, size);
	return usable;
}

#define NO_RDPMC "not available, so reads are system calls: "
#define TURN_RDPMC_ON "turn it on with 'echo 1 | sudo tee " KERNEL_PMUS "/rdpmc'"

static void print_why_no_rdpmc(const struct perfctr_info *info)
{
	int setting = read_setting(KERNEL_PMUS "/rdpmc");
	bool may_be_withheld = info->features & PERFCTR_HAS_LEASE &&
			       !(info->features & PERFCTR_HAS_PRIVILEGE);

	if (!setting)
		print_field("RDPMC", NO_RDPMC "the kernel's rdpmc setting is 0; " TURN_RDPMC_ON);
	else if (may_be_withheld)
		print_field("RDPMC", NO_RDPMC "%s; %s",
			    "it is withheld from you while another set counts CPUs or kernel mode",
			    "try again when the other sets are closed");
	else if (setting < 0 && count_paths(KERNEL_PMUS "/rdpmc"))
		print_field("RDPMC",
			    NO_RDPMC "the kernel's rdpmc setting may be 0; " TURN_RDPMC_ON);
	else
		print_field("RDPMC", NO_RDPMC "the module can't turn it on in this kernel");
}

static void print_rdpmc(const struct perfctr_info *info)
{
	struct perfctr_error error;
	struct perfctr *set;

	if (info->lease.reason || info->features & PERFCTR_HAS_SHARED) {
		print_field("RDPMC", "not available without the lease");
		return;
	}
	if (info->features & PERFCTR_LACKS_RDPMC) {
		print_field("RDPMC", NO_RDPMC "this CPU lacks it, or it isn't safe here");
		return;
	}
	set = perfctr_open("instructions:u", NULL, &error);
	if (!set)
		print_field("RDPMC", "not tried: %s", error.message);
	else if (can_rdpmc(set))
		print_field("RDPMC", "available");
	else
		print_why_no_rdpmc(info);
	perfctr_close(set);
}

static void print_what_counters_lack(const struct perfctr_info *info)
{
	if (info->features & PERFCTR_LACKS_INTERRUPT)
		print_field("Sampling", "by cpu-clock, but not by hardware events: %s",
			    "their counters raise no interrupt here");
	if (info->features & PERFCTR_LACKS_MODES)
		print_field("Mode filter", "none: hardware events count both modes, %s",
			    "and so need CAP_PERFMON");
}

static void print_with_module(const struct perfctr_info *info, bool watchdog_was_on)
{
	print_field("Module", "%s, ABI %u%s", info->version, info->abi_version,
		    strcmp(info->version, perfctr_version()) ? "; reload it after an upgrade" : "");
	print_cpu();
	print_cpu_type(info->cpu_type);
	print_field("CPUs online", "%u", info->cpus_online);
	print_field("CPUs available", "%u", info->cpus_available);
	print_field("SMT", "%s", info->features & PERFCTR_HAS_SMT ? "yes" : "no");
	print_field("Hypervisor", "%s", info->features & PERFCTR_HAS_HYPERVISOR ? "yes" : "no");
	for (unsigned int core = 0; core < PERFCTR_MAX_CORE_TYPES; core++)
		if (info->core_types & 1U << core)
			print_core(info, core);

	putchar('\n');
	print_mode(info);
	print_lease(info);
	print_rdpmc(info);
	print_what_counters_lack(info);
	print_watchdog(watchdog_was_on);
	print_field("Access", "%s",
		    info->features & PERFCTR_HAS_PRIVILEGE ?
			    "user and kernel mode, in any task or CPU" :
			    "user mode in your own tasks; the rest needs CAP_PERFMON");
	print_field("Limits", "%d events and %u tasks in a set, %u samples a second on a CPU",
		    PERFCTR_MAX_EVENTS, info->max_tasks, info->max_sample_rate);
}

/* On these CPUs the kernel finds no counters, though there are some. */
static bool perf_lacks_a_driver(const char *type)
{
	static const char *const types[] = { "p5", "p5mmx", "mii", "winchip", "winchip2", "c3" };

	for (size_t i = 0; i < ARRAY_SIZE(types); i++)
		if (!strcmp(type, types[i]))
			return true;
	return false;
}

/* Prints what CPUID and the kernel can tell, with the obstacles that would come after the module. */
static void print_without_module(const char *why)
{
	const char *type = perfctr_find_cpu_type(NULL, NULL);
	struct perfctr_error error;

	print_field("Module", "not available: %s", why);
	print_cpu();
	print_cpu_type(type);
	print_field("CPUs online", "%ld", sysconf(_SC_NPROCESSORS_ONLN));
	print_field("CPUs available", "%zu", count_paths("/sys/devices/system/cpu/cpu[0-9]*"));
	for (unsigned int core = 0; core < PERFCTR_MAX_CORE_TYPES; core++)
		if (perfctr_event_table(type, core, 0))
			print_tables(type, core);

	if (!strcmp(perfctr_event_table(type, PERFCTR_CORE_MAIN, 0), "generic"))
		print_field("Counters", "%s", explain_reason(PERFCTR_UNSUPPORTED_PMU, &error));
	else if (!count_paths(KERNEL_PMUS) && !perf_lacks_a_driver(type))
		print_field("Counters", "the kernel found none, so it seems that %s",
			    explain_reason(PERFCTR_NO_PMU, &error));
	print_field("NMI watchdog", "%s", watchdog_is_on() ? "on" : "off");
}

int cmd_info(int argc, char **argv)
{
	static const struct option options[] = { { "help", no_argument, NULL, 'h' }, {} };
	struct perfctr_info info = { .size = sizeof(info), .flags = PERFCTR_INFO_PROBE };
	int option = getopt_long(argc, argv, "h", options, NULL);
	bool watchdog_was_on = watchdog_is_on();
	struct perfctr_error error;

	if (option == 'h') {
		puts("Usage: perfctr info\n"
		     "Shows this machine's counters, and what is in the way of using them.\n"
		     "The exit status is 1 if the module can't be reached.");
		return 0;
	}
	if (option == -1 && optind < argc)
		warnx("info takes no arguments");
	if (option != -1 || optind < argc)
		bad_usage(argv[0]);

	print_field("Library", "%s", perfctr_version());
	if (perfctr_get_info(&info, &error)) {
		print_without_module(error.message);
		return EXIT_FAILURE;
	}
	print_with_module(&info, watchdog_was_on);
	return 0;
}
