// SPDX-License-Identifier: LGPL-2.1-or-later
/* Opening /dev/perfctr, and finding out why it won't open. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "internal.h"

char *pfc_read_line(const char *path, char *line, size_t size)
{
	FILE *file = fopen(path, "re");

	if (!file || !fgets(line, size, file))
		line[0] = '\0';
	if (file)
		fclose(file);
	line[strcspn(line, "\n")] = '\0';
	return line;
}

/* Whether modprobe would find the module for the running kernel. */
static bool module_is_installed(void)
{
	char path[PATH_MAX], *line = NULL;
	struct utsname kernel;
	bool found = false;
	size_t size;
	FILE *file;

	uname(&kernel);
	snprintf(path, sizeof(path), "/lib/modules/%s/modules.dep", kernel.release);
	file = fopen(path, "re");
	if (!file)
		return false;
	while (!found && getline(&line, &size, file) > 0)
		found = strstr(line, "/perfctr.ko");
	free(line);
	fclose(file);
	return found;
}

/* Secure Boot turns on sig_enforce or lockdown, depending on the distribution. */
static bool modules_need_signatures(void)
{
	char line[64];

	if (*pfc_read_line("/sys/module/module/parameters/sig_enforce", line, sizeof(line)) == 'Y')
		return true;
	pfc_read_line("/sys/kernel/security/lockdown", line, sizeof(line));
	return line[0] && !strstr(line, "[none]");
}

static struct device_facts gather_facts(void)
{
	struct stat node;

	return (struct device_facts){
		.loaded = !access("/sys/module/perfctr", F_OK),
		.installed = module_is_installed(),
		.needs_signature = modules_need_signatures(),
		.open_to_a_group = !stat(PERFCTR_DEVICE, &node) && node.st_gid &&
				   (node.st_mode & 0060) == 0060,
	};
}

static const char *why_absent(const struct device_facts *facts)
{
	if (facts->loaded)
		return "the perfctr module is loaded, but " PERFCTR_DEVICE " is missing: "
		       "in a container, pass the device in (--device " PERFCTR_DEVICE ")";
	if (!facts->installed)
		return "the perfctr module is not loaded, nor installed for this kernel: "
		       "install the kernel's headers and perfctr-dkms (or 'sudo make install'), "
		       "then run 'sudo modprobe perfctr'";
	if (facts->needs_signature)
		return "the perfctr module is not loaded, and this kernel refuses a module without a "
		       "trusted signature (Secure Boot): if 'sudo modprobe perfctr' says that the key "
		       "was rejected, run 'sudo mokutil --import /var/lib/dkms/mok.pub' and reboot";
	return "the perfctr module is not loaded: run 'sudo modprobe perfctr'";
}

static const char *why_denied(const struct device_facts *facts)
{
	if (facts->open_to_a_group)
		return "join its group with 'sudo usermod -aG perfctr $USER', then log in again";
	return "it is open to no group; run as root, or install perfctr's udev rule and group "
	       "('sudo make install') and reload the module";
}

int pfc_explain_device(int code, const struct device_facts *facts, struct perfctr_error *error)
{
	switch (code) {
	case ENOENT:
	case ENODEV:
	case ENXIO:
		return pfc_fail(error, code, "%s", why_absent(facts));
	case EACCES:
		return pfc_fail(error, code, "no permission to open " PERFCTR_DEVICE ": %s",
				why_denied(facts));
	case EPERM:
		return pfc_fail(error, code,
				"a container or sandbox forbids " PERFCTR_DEVICE ": %s",
				"allow the device there (--device, or systemd's DeviceAllow=)");
	case EMFILE:
		return pfc_fail(error, code, "cannot open " PERFCTR_DEVICE ": %s",
				"too many open files; close some, or raise 'ulimit -n'");
	default:
		return pfc_fail(error, code, "cannot open " PERFCTR_DEVICE ": %s", strerror(code));
	}
}

int pfc_open_device(struct perfctr_error *error)
{
	int fd = open(PERFCTR_DEVICE, O_RDWR | O_CLOEXEC), code = errno;
	struct device_facts facts;

	if (fd >= 0)
		return fd;
	facts = gather_facts();
	return pfc_explain_device(code, &facts, error);
}

int perfctr_get_info(struct perfctr_info *info, struct perfctr_error *error)
{
	int fd = pfc_open_device(error), ret;

	if (fd < 0)
		return fd;
	ret = pfc_ioctl(fd, PERFCTR_INFO, info);
	close(fd);
	if (ret)
		return pfc_fail(error, -ret,
				"PERFCTR_INFO failed (%s): check info.size and info.flags",
				strerror(-ret));
	return 0;
}
