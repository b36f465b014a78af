// SPDX-License-Identifier: GPL-2.0
/*
 * Pausing PEBS while a KVM guest runs. KVM switches only the registers that perf knows of, and an
 * armed PEBS would write its records to guest memory. KVM may be built in, loaded, or yet to load.
 */
#include <linux/module.h>
#include <linux/tracepoint.h>

#include "target/guests.h"
#include "x86/pmu.h"

/* Both run with interrupts off. KVM's further arguments are of no interest. */
static void guest_enters(void *data)
{
	pmu_enter_guest();
}

static void guest_exited(void *data)
{
	pmu_leave_guest();
}

static struct {
	const char *name;
	void *probe;
	bool registered;
} probes[] = { { "kvm_entry", guest_enters }, { "kvm_exit", guest_exited } };

struct change {
	bool on;
	int err;
};

static void change_tracepoint(struct tracepoint *tracepoint, void *data)
{
	struct change *change = data;

	for (unsigned int i = 0; i < ARRAY_SIZE(probes); i++) {
		int err = 0;

		if (probes[i].registered == change->on || strcmp(tracepoint->name, probes[i].name))
			continue;
		if (change->on)
			err = tracepoint_probe_register(tracepoint, probes[i].probe, NULL);
		else
			tracepoint_probe_unregister(tracepoint, probes[i].probe, NULL);
		probes[i].registered = change->on && !err;
		change->err = change->err ?: err;
	}
}

static int module_error; /* the kernel serialises the notifier's calls */

static int module_changed(struct notifier_block *block, unsigned long action, void *data)
{
	struct module *module = ((struct tp_module *)data)->mod;
	struct change change = { .on = action == MODULE_STATE_COMING };

	for (unsigned int i = 0; i < module->num_tracepoints; i++)
		change_tracepoint(tracepoint_ptr_deref(&module->tracepoints_ptrs[i]), &change);
	if (change.err) {
		module_error = change.err;
		pr_err("perfctr: can't hook %s: run no guest while PEBS is in use\n", module->name);
	}
	return NOTIFY_OK;
}

static struct notifier_block module_notifier = { .notifier_call = module_changed };

/* Registering the notifier reports the modules that are there, and so does unregistering. */
int guests_watch(void)
{
	struct change change = { .on = true };

	/* The probes' true types are in no header, and a wrong one would be fatal there. */
	if (KERNEL_CHECKS_CALL_TYPES && IS_ENABLED(CONFIG_KVM_INTEL))
		return -EOPNOTSUPP;
	module_error = 0;
	change.err = register_tracepoint_module_notifier(&module_notifier);
	if (change.err)
		return change.err;
	for_each_kernel_tracepoint(change_tracepoint, &change);
	change.err = change.err ?: module_error;
	if (change.err)
		guests_unwatch();
	return change.err;
}

void guests_unwatch(void)
{
	struct change change = { .on = false };

	for_each_kernel_tracepoint(change_tracepoint, &change);
	unregister_tracepoint_module_notifier(&module_notifier);
}
